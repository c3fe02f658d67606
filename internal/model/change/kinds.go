package change

import (
	"slices"

	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// Fstab edits /etc/fstab, and touches no mount.
func Fstab(name, text string, apply func(*stack.Host), edits ...fix.Action) *Change {
	return New(Target{OfFstab, name}, text, None, func() Work {
		return Work{EditsFstab: true, Apply: apply, Steps: Steps{Online: []fix.Step{fix.Do(text, edits...)}},
			Back: Steps{Afterwards: []fix.Step{fix.Do("The lines of fstab that were mended can stay. " + fix.FstabBackup + " has them as they were.")}}}
	})
}

// Setting changes the system or a database before any outage. With one, that makes it take effect.
func Setting(target Target, text string, outage Outage, steps []fix.Step, back fix.Step, apply func(*stack.Host), notes ...string) *Change {
	return New(target, text, outage, func() Work {
		return Work{Steps: Steps{Online: steps}, Back: Steps{Online: []fix.Step{back}}, Apply: apply, Notes: notes}
	})
}

// With adds to a change's work, once that is planned.
func (c *Change) With(add func(*Work)) *Change {
	return &Change{c.Target, c.Text, c.Outage, func() (Work, error) {
		work, err := c.Plan()
		add(&work)
		return work, err
	}}
}

// Restarting names the database that a change's outage is for.
func (c *Change) Restarting(instance *stack.Instance, afterwards ...fix.Step) *Change {
	return c.With(func(work *Work) {
		work.Databases, work.Afterwards = []stack.Directory{{Role: stack.RoleOf(instance.Kind, stack.Data), SID: instance.Name}}, afterwards
	})
}

// OnInstance makes the Apply that edits a copy of what a database said of itself.
func OnInstance[Own any](instance *stack.Instance, edit func(*Own)) func(*stack.Host) {
	return func(host *stack.Host) {
		for _, same := range host.InstancesOf(instance.Kind) {
			if own, ok := same.Own.(*Own); ok && same.Name == instance.Name {
				copied := *own
				edit(&copied)
				same.Own = &copied
			}
		}
	}
}

// Remount mounts a volume afresh, after an edit that gives it some options in place of others.
func Remount(volume *stack.Volume, text string, edit, back fix.Step, drop, add []string) *Change {
	return New(Target{OfSystem, volume.Mount}, text, Unmount, func() Work {
		return Work{Steps: Steps{Online: []fix.Step{edit}}, Back: Steps{Online: []fix.Step{back}}, Window: fix.Window{Remounts: []string{volume.Mount}},
			Apply: func(host *stack.Host) { SetOptions(host, volume.Mount, drop, add) }}
	})
}

// SetOptions gives a mount and its lines of fstab some options in place of others.
func SetOptions(host *stack.Host, mount string, drop, add []string) {
	set := func(options []string) []string {
		return append(slices.DeleteFunc(slices.Clone(options), func(option string) bool { return slices.Contains(drop, option) }), add...)
	}
	if volume := host.Volume(mount); volume != nil {
		volume.Options = set(volume.Options)
	}
	for i := range host.Fstab.Value {
		if entry := &host.Fstab.Value[i]; entry.Mount == mount {
			entry.Options = set(entry.Options)
		}
	}
}
