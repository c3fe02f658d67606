package runbook

import (
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
)

// Scheduled is a runbook in its maintenance window.
type Scheduled struct {
	Runbook
	// Group is nil for a host that stands alone, or that does not stop.
	Group *Group
	// Copying is empty unless files are copied while the database is down.
	Copying Copying
}

// Schedule adds what people do at both ends of the outage. So a script does what needs no downtime, and then waits for the window.
func Schedule(r Runbook, group *Group) Scheduled {
	r.Steps, r.WayBack = readyAtOnce(fewerTurns(r.Steps)), readyAtOnce(r.WayBack)
	s := Scheduled{Runbook: r, Copying: copyingOf(r)}
	if !slices.ContainsFunc(r.Steps, in(change.Stop)) {
		return s
	}
	s.Group = group
	ownSteps := r.Steps[slices.IndexFunc(r.Steps, in(change.Stop))].ByHand // as on Windows, whose own steps see to the SAP system
	frame := func(steps []change.Step, back bool) []change.Step {
		open, stop, shut := []string{""}, "Stop the SAP system.", "Start the SAP system."
		if group != nil {
			open, stop = group.leave(r.Before.Host, back), "Stop the SAP system, unless another node serves it."
		}
		if ownSteps || group.Rolling() {
			stop, shut = "", ""
		}
		if group != nil {
			shut = prose.Join(" ", shut, group.rejoin())
		}
		open[0] = prose.Join(" ", "See that a current backup exists.", open[0])
		if len(open) == 1 {
			open[0] = prose.Join(" ", open[0], stop)
		} else if stop != "" {
			open = append(open, stop)
		}
		return framed(steps, open, shut)
	}
	s.Steps, s.WayBack = frame(r.Steps, false), frame(r.WayBack, true)
	return s
}

// fewerTurns spares the walk between two machines: the workstation confirms before the host
// does, and it adds the disks of all new volumes at once. The other steps keep their order.
func fewerTurns(steps []change.Step) []change.Step {
	var first, adding, rest []change.Step
	at := -1
	for i, step := range steps {
		builds := i+1 < len(steps) && slices.ContainsFunc(steps[i+1].Do, func(action fix.Action) bool { _, ok := action.(fix.BuildVolume); return ok })
		switch {
		case step.Place() == fix.OnWorkstation && step.Phase == change.Confirm:
			first = append(first, step)
		case step.Place() == fix.OnWorkstation && builds:
			if adding = append(adding, step); at < 0 {
				at = len(rest)
			}
		default:
			rest = append(rest, step)
		}
	}
	return slices.Concat(first, slices.Insert(rest, max(at, 0), adding...))
}

// readyAtOnce makes one step of the proofs that all will come back.
func readyAtOnce(steps []change.Step) []change.Step {
	first := slices.IndexFunc(steps, in(change.Ready))
	if first < 0 {
		return steps
	}
	ready := change.Step{Step: fix.Do("Confirm that fstab would mount every volume again, whatever names the disks then have."), Phase: change.Ready}
	for _, step := range lists.Filter(steps, in(change.Ready)) {
		ready.Do = append(ready.Do, step.Do...)
	}
	return slices.Insert(slices.DeleteFunc(slices.Clone(steps), in(change.Ready)), first, ready)
}

func in(phase change.Phase) func(change.Step) bool {
	return func(step change.Step) bool { return step.Phase == phase }
}

func framed(steps []change.Step, open []string, shut string) []change.Step {
	first := slices.IndexFunc(steps, in(change.Stop))
	if first < 0 {
		return steps
	}
	end := len(steps)
	for steps[end-1].Phase == change.Afterwards || steps[end-1].Optional {
		end--
	}
	steps = slices.Clone(steps)
	if shut != "" {
		steps = slices.Insert(steps, end, change.Step{Step: fix.ByHand(shut), Phase: change.Start})
	}
	if steps[first].ByHand && len(open) == 1 {
		steps[first].Say = open[0] + " " + steps[first].Say
		return steps
	}
	return slices.Insert(steps, first, lists.Map(open, func(say string) change.Step { return change.Step{Step: fix.ByHand(say), Phase: change.Stop} })...)
}
