package change

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// Phase is a part of a sequence. Those from Stop to Start are its outage.
type Phase string

// The phases, in their order.
const (
	Confirm Phase = "confirm"
	Online  Phase = "online"
	// Ready proves that all will come back. It changes nothing, and holds only for the moment.
	Ready      Phase = "ready"
	Stop       Phase = "stop"
	Down       Phase = "down"
	Start      Phase = "start"
	Afterwards Phase = "afterwards"
)

// Step is a step in its phase.
type Step struct {
	fix.Step
	Phase Phase
}

// Sequence is changes that are made together.
type Sequence struct {
	Outage Outage
	// ready is the host as the outage finds it, and after as it leaves it.
	ready, after fix.Site
	// all holds every change's work.
	all Work
	// editsOnline and editsStopped say when fstab is edited.
	editsOnline, editsStopped bool
}

// Job is a change with its work.
type Job struct {
	*Change
	Work Work
}

// Join puts changes together. Each was planned for the host as those before it leave it.
func Join(host fix.Site, jobs ...Job) Sequence {
	s := Sequence{ready: host, after: host}
	for _, job := range jobs {
		work, all := job.Work, &s.all
		s.Outage, all.Power, all.Notes = max(s.Outage, job.Outage), cmp.Or(all.Power, work.Power), lists.AppendNew(all.Notes, work.Notes...)
		all.Join(work.Window)
		all.OneWay = cmp.Or(all.OneWay, work.OneWay)
		all.Steps, all.Back = all.then(work.Steps), work.Back.then(all.Back)
		all.Released, all.ReleasedBack = slices.Concat(all.Released, work.Released), slices.Concat(work.ReleasedBack, all.ReleasedBack)
		s.editsOnline, s.editsStopped = s.editsOnline || work.EditsFstab && len(work.Stopped) == 0, s.editsStopped || work.EditsFstab && len(work.Stopped) > 0
	}
	if s.Outage == None {
		return s
	}
	if s.after.Host = Copy(host.Host); slices.ContainsFunc(jobs, func(job Job) bool { return job.Target.Kind == OfFstab }) {
		s.ready.Host = Copy(host.Host)
	}
	for _, job := range jobs {
		if job.Work.Apply(s.after.Host); job.Target.Kind == OfFstab {
			job.Work.Apply(s.ready.Host)
		}
	}
	s.all.Reboots = s.Outage == Machine || s.staysOff()
	s.all.Settle(s.after)
	if s.all.Reboots {
		s.Outage = Machine
	} else if len(s.all.Databases) > 0 {
		s.Outage = Database
	}
	return s
}

// then puts other steps behind these, less those that are there already. Confirmations in the same words become one.
func (s Steps) then(next Steps) Steps {
	add := func(steps, more []fix.Step) []fix.Step {
		return slices.Concat(steps, lists.Filter(more, func(step fix.Step) bool {
			return !slices.ContainsFunc(steps, func(other fix.Step) bool { return other.Say == step.Say && reflect.DeepEqual(other, step) })
		}))
	}
	confirm := slices.Clone(s.Confirm)
	for _, step := range next.Confirm {
		i := slices.IndexFunc(confirm, func(other fix.Step) bool { return other.Say == step.Say })
		if i < 0 {
			confirm = append(confirm, step)
			continue
		}
		known := confirm[i].Do
		confirm[i].Do = slices.Concat(known, lists.Filter(step.Do, func(action fix.Action) bool {
			return !slices.ContainsFunc(known, func(other fix.Action) bool { return reflect.DeepEqual(other, action) })
		}))
	}
	return Steps{confirm, add(s.Online, next.Online), slices.Concat(s.Stopped, next.Stopped), slices.Concat(s.Offline, next.Offline), add(s.Afterwards, next.Afterwards)}
}

// Notes are to be read before the first step.
func (s Sequence) Notes() []string { return s.all.Notes }

// OneWay says what cannot simply be undone, or is empty.
func (s Sequence) OneWay() string { return s.all.OneWay }

// Renames reports whether a running Linux may find its disks under other names afterwards.
func (s Sequence) Renames() bool { return s.Outage != None && s.all.Power != nil && !s.staysOff() }

// staysOff is true for a machine that was off when it was seen: nothing stops, and nothing is started.
func (s Sequence) staysOff() bool {
	return s.all.Power != nil && s.ready.VM != nil && s.ready.VM.Deallocated
}

func (s Sequence) powersOff() bool { return s.all.Reboots && s.all.Power != nil }

// Wiped returns a database's volume that stopping the machine would destroy, or nil.
func Wiped(host *stack.Host) *stack.Volume {
	for _, volume := range host.DatabaseVolumes() {
		if host.Lies(volume, stack.TempDisk) && slices.ContainsFunc(volume.Directories, func(d stack.Directory) bool { return d.Role.Use() != stack.Temp }) {
			return volume
		}
	}
	return nil
}

// Wipes is Wiped, if the sequence stops the machine.
func (s Sequence) Wipes() *stack.Volume {
	if !s.powersOff() || s.staysOff() {
		return nil
	}
	return Wiped(s.after.Host)
}

func in(phase Phase, steps ...[]fix.Step) []Step {
	return lists.Map(slices.Concat(steps...), func(step fix.Step) Step { return Step{step, phase} })
}

func when(holds bool, steps ...fix.Step) []fix.Step {
	if !holds {
		return nil
	}
	return steps
}

// folded leaves only the last of the Folding actions on one thing, and drops the steps that this empties.
func folded(steps []Step) []Step {
	kept := make([]Step, 0, len(steps))
	for _, step := range steps {
		for i, action := range step.Do {
			later, folds := action.(fix.Folding)
			for j := len(kept) - 1; folds && j >= 0; j-- {
				for k, earlier := range kept[j].Do {
					if both, ok := later.After(earlier); ok {
						step.Do, kept[j].Do = slices.Clone(step.Do), slices.Delete(slices.Clone(kept[j].Do), k, k+1)
						if step.Do[i], folds = both, false; len(kept[j].Do) == 0 {
							kept = slices.Delete(kept, j, j+1)
						}
						break
					}
				}
			}
		}
		kept = append(kept, step)
	}
	return kept
}

// whileOff is the whole sequence on a machine that stays off.
func (s Sequence) whileOff(steps Steps) []Step {
	stillOff := fix.Do("Confirm that the VM is still off. If it runs now, export it and check again for the steps that stop it.", s.all.Power.StillOff...)
	return folded(slices.Concat(in(Confirm, []fix.Step{stillOff}, steps.Confirm), in(Online, steps.Online), in(Down, steps.Offline), in(Afterwards, steps.Afterwards)))
}

// Forward confirms first, then does what needs no downtime, and stops and starts once.
func (s Sequence) Forward() []Step {
	all, verify := s.all, fix.VerifyFstab(s.ready.Host)
	if s.staysOff() {
		return s.whileOff(all.Steps)
	}
	var wipes []fix.Step
	if volume := s.Wipes(); volume != nil {
		wipes = []fix.Step{fix.ByHand("First move " + volume.Mount + " off the temp disk, as temp-disk says: stopping the VM wipes it.")}
	}
	steps := slices.Concat(in(Confirm, wipes, all.Confirm),
		in(Online, when(s.editsOnline || s.editsStopped, fix.BackUpFstab), all.Online, when(s.editsOnline, verify)))
	if s.Outage != None {
		steps = slices.Concat(steps, in(Ready, all.ConfirmBoot(s.ready, all.Power != nil), all.ConfirmMounts(s.ready)), in(Stop, all.Stop(s.ready)),
			in(Down, all.Stopped, when(s.editsStopped, verify), s.offline(all.Offline, all.Released)), in(Start, all.Start(s.after)))
	}
	return folded(append(steps, in(Afterwards, all.Afterwards)...))
}

// Back undoes Forward in one outage, from wherever that stopped.
func (s Sequence) Back() []Step {
	all, back := s.all, s.all.Back
	if s.staysOff() {
		return s.whileOff(back)
	}
	steps := slices.Concat(in(Confirm, back.Confirm), in(Online, back.Online))
	if s.Outage != None {
		steps = slices.Concat(steps, in(Ready, all.ConfirmBoot(s.after, all.Power != nil)), in(Stop, all.Stop(s.ready)),
			in(Down, s.offline(back.Offline, all.ReleasedBack), back.Stopped, when(s.editsStopped, fix.VerifyFstab(s.ready.Host))), in(Start, all.Start(s.ready)))
	}
	return folded(append(steps, in(Afterwards, back.Afterwards)...))
}

// offline takes the machine down for some steps, or else has the host let go of the disks for their counterparts.
func (s Sequence) offline(off, released []fix.Step) []fix.Step {
	release, regain := s.all.Release(s.after)
	switch power := s.all.Power; {
	case !s.all.Reboots:
		return slices.Concat(release, released, regain)
	case power == nil:
		return append([]fix.Step{fix.ByHand("Restart the host.")}, regain...)
	default:
		stop, start := fix.Do("Stop the VM.", power.Off...), fix.Do("Start the VM.", power.On...)
		if slices.ContainsFunc(s.ready.Disks, func(disk stack.Disk) bool { return disk.Kind == stack.TempDisk }) {
			stop.Say += " All that is on its temp disk is lost."
		}
		stop.ByHand, start.ByHand = len(stop.Do) == 0, len(start.Do) == 0
		return slices.Concat([]fix.Step{stop}, off, []fix.Step{start}, regain)
	}
}

// Downtime says what must stop. It is empty if nothing does.
func (s Sequence) Downtime() string {
	switch {
	case s.staysOff():
		return "The VM must be off, as it was when it was seen."
	case s.powersOff():
		return "The database and the VM must stop."
	case s.Outage == Machine:
		return "The database must stop, and the host restart."
	case s.Outage == None:
		return ""
	case s.editsStopped:
		return "The database must stop while its files are copied."
	case len(s.all.Disks) > 0:
		return "The database must stop, since a disk is detached to change it."
	default:
		return "The database must stop."
	}
}

// Alone is the merge of one change. Its way back is in words.
func Alone(host fix.Site, c *Change) *fix.Fix {
	work, err := c.Plan()
	if err != nil {
		return &fix.Fix{Downtime: Sequence{Outage: c.Outage}.Downtime(), Steps: []fix.Step{fix.Do(c.Text + " This cannot be done yet: " + err.Error() + ".")}}
	}
	s := Join(host, Job{c, work})
	steps := lists.Map(s.Forward(), func(step Step) fix.Step { return step.Step })
	alone := &fix.Fix{Downtime: s.Downtime(), Notes: s.Notes(), Steps: steps, Gated: len(steps) > 1}
	alone.Notes = slices.Concat(alone.Notes, lists.Filter([]string{work.Lowers, work.OneWay}, func(note string) bool { return note != "" }))
	if work.First != "" {
		alone.Notes = append(alone.Notes, "First "+work.First+".")
	}
	back := slices.Concat(work.Back.Online, work.Back.Offline, work.Back.Stopped, work.Back.Afterwards)
	if says := strings.Join(lists.Map(back, func(step fix.Step) string { return step.Say }), " "); says != "" {
		says = strings.ToLower(says[:1]) + says[1:]
		if s.Outage != None {
			says = "with the same stop and start, " + says
		}
		alone.Asides = []fix.Step{fix.Aside("The way back", says)}
	}
	return alone
}
