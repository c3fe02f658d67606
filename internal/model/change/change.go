// Package change says what should hold on a host, and puts any number of such
// changes into one sequence with one stop and one start.
package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// Change is one thing that should hold. It costs nothing until Plan is called.
type Change struct {
	Target Target
	// Text says in one sentence what is done.
	Text string
	// Outage is the least that it takes. The host may make it more, but never more than None.
	Outage Outage
	// Plan works out the steps, for the host that was judged. An error names what is in the way, and what would work.
	Plan func() (Work, error)
}

// Outline is the change, which may be nil, without its Plan.
func (c *Change) Outline() *Change {
	if c == nil {
		return nil
	}
	return &Change{Target: c.Target, Text: c.Text, Outage: c.Outage}
}

// New makes a change that nothing can be in the way of.
func New(target Target, text string, outage Outage, plan func() Work) *Change {
	return &Change{target, text, outage, func() (Work, error) { return plan(), nil }}
}

// Outage is what has to stop. Each includes those before it.
type Outage int

// The outages.
const (
	None Outage = iota
	Unmount
	Database
	Machine
)

func (o Outage) String() string { return [...]string{"none", "unmount", "database", "machine"}[o] }

// Target is what a change is made to. A runbook changes each once.
type Target struct {
	Kind Kind
	Name string
}

// Kind is a kind of target.
type Kind int

// The kinds, in the order in which they are planned: each can make a later one needless.
const (
	OfFstab Kind = iota
	// OfDirectory moves a part of a volume, and OfVolume all of it.
	OfDirectory
	OfVolume
	OfSize
	OfDiskType
	OfDisks
	OfMachine
	OfSystem
	OfDatabase
)

// Compare gives the order of planning. A directory goes before the one that holds it, so that no file is copied twice.
func (t Target) Compare(other Target) int {
	return cmp.Or(cmp.Compare(t.Kind, other.Kind), strings.Count(other.Name, "/")-strings.Count(t.Name, "/"), cmp.Compare(t.Name, other.Name))
}

// Steps are a change's own, by when they run. None stops or starts anything.
type Steps struct {
	// Confirm changes nothing.
	Confirm []fix.Step
	// Online runs while all still does.
	Online []fix.Step
	// Stopped runs while the databases are down and the host is up.
	Stopped []fix.Step
	// Offline runs while the host has let go of Work.Disks, or is off.
	Offline []fix.Step
	// Afterwards runs once all is up again.
	Afterwards []fix.Step
}

// Work is a planned change.
type Work struct {
	Steps
	// Back undoes it, however far it came.
	Back  Steps
	Notes []string
	// Accepted are the drawbacks that it takes for a lower bill.
	Accepted []string
	// Lowers names the ceilings that the change lowers by itself. A runbook compares its own ends instead.
	Lowers string
	// OneWay says why Back is no simple undoing, if it is not.
	OneWay string
	// Apply makes the change to a Copy of the host. It replaces what it finds in an Own field, and never writes to it.
	Apply func(*stack.Host)

	// Window is what must stop or let go for it.
	fix.Window
	// Power is set if Offline can, or must, be done with the machine off.
	Power *Power
	// Released takes the place of Offline in Steps and Back where the machine stays on.
	Released, ReleasedBack []fix.Step
	// EditsFstab has the file backed up before, and verified after.
	EditsFstab bool
	// First is what has to be done before this change is safe. No runbook takes it until then.
	First string
	// Copies is the most that is copied while the database is down, or zero.
	Copies units.Bytes
	// Retires names the disks that hold only old copies afterwards.
	Retires []string
}

// Power is a platform's way to stop and start a machine. Without actions, a person does it.
type Power struct{ Off, On, StillOff []fix.Action }

// Planned is the origin of what a change has put into a host.
const Planned = "planned"

// Will makes the fact that a change brings about.
func Will[T any](value T) stack.Fact[T] { return stack.Given(stack.OriginPlanned, value, Planned) }

// Copy returns a host to which changes can be applied. It shares its devices, and what lies in Own fields.
func Copy(host *stack.Host) *stack.Host {
	c := *host
	c.Rivals, c.Gaps = nil, slices.Clip(c.Gaps)
	c.Disks, c.Volumes, c.Fstab.Value, c.Instances = slices.Clone(c.Disks), slices.Clone(c.Volumes), slices.Clone(c.Fstab.Value), slices.Clone(c.Instances)
	for i, instance := range c.Instances {
		copied := *instance
		c.Instances[i] = &copied
	}
	if host.VM != nil {
		vm := *host.VM
		vm.DataDisks.Value, c.VM = slices.Clone(vm.DataDisks.Value), &vm
	}
	if host.Tuning != nil {
		t := *host.Tuning
		t.Settings, t.Schedulers, t.NVMeTimeouts, c.Tuning = cloned(t.Settings), cloned(t.Schedulers), cloned(t.NVMeTimeouts), &t
	}
	if host.Outside != nil {
		c.Outside = Copy(host.Outside)
	}
	return &c
}

// cloned is never nil.
func cloned[K comparable, V any](m map[K]V) map[K]V {
	c := make(map[K]V, len(m))
	maps.Copy(c, m)
	return c
}
