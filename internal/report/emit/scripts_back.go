package emit

import (
	"slices"

	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
)

// The way back is most needed where the change has failed in the middle of its outage. All
// has then stopped already, and the machine may be off, so its own stop cannot be carried out.

// outage is the note that the change has stopped everything, and started nothing.
const outage = "outage"

// noteOutage goes before the step at an index.
func (s *script) noteOutage(steps []change.Step, i int) {
	if s.Back || !s.OnHost() || i == 0 || s.notedAt == i {
		return
	}
	command := ""
	switch was, is := steps[i-1].Phase, steps[i].Phase; {
	case was == change.Stop && is != was:
		command = s.shell.note
	case is == change.Start && is != was:
		command, s.Uses["forget"] = s.shell.forget, true
	default:
		return
	}
	s.notedAt = i
	s.add(s.shell.command(command, outage))
}

// skipStopIfDown leaves only the steps that look whether a database is stopped already. first is the index of the host's first step.
func (s *script) skipStopIfDown(steps []change.Step, first int) {
	var lines []string
	if s.shell.ending == bash.ending {
		lines = s.local(fix.ExpectNoActiveCluster{})
	}
	lines = append(lines, s.shell.command(s.shell.note, "back"), s.shell.command(s.shell.note, s.ticketFor(first+1, turn)))
	stops := false
	for i, step := range steps {
		looks := slices.ContainsFunc(step.Do, func(action fix.Action) bool { _, ok := action.(fix.Unless); return ok })
		// Windows starts its services at boot, and its last step before the change stops only those that run.
		looks = looks || s.shell.ending == powerShell.ending && i+1 < len(steps) && steps[i+1].Phase == change.Down
		if stops = stops || step.Phase == change.Stop; (step.Phase == change.Ready || step.Phase == change.Stop) && len(step.Do) > 0 && !looks {
			lines = append(lines, s.shell.command(s.shell.note, s.markOf(i+1)))
			if step.Review { // it has printed nothing to judge
				lines = append(lines, s.shell.command(s.shell.note, s.ticketFor(i+1, byHand)))
			}
		}
	}
	if stops {
		s.Uses["forget"] = true
		s.add("", "# If the change stopped in the middle of its outage, all is down already.")
		s.add(s.shell.when(s.shell.command(s.shell.noted, outage), append(lines, s.shell.command(s.shell.forget, outage)))...)
	}
}

// skipHostIfOff grants the ticket for a step, which a host that is off cannot give.
func (s *script) skipHostIfOff(api API, number int) {
	off, module := api.IsOff(s.Host.VM, &s.Inputs)
	if s.shell.ending == powerShell.ending {
		off = module
	}
	s.add("", "# A machine that is off has nothing to stop.")
	s.add(s.shell.when(off.String(), []string{s.shell.command(s.shell.note, s.ticketFor(number, turn))})...)
}
