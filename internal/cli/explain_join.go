package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/evidence/input"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// settingOf completes what the flags gave by what a stored result knows, and
// names whichever of the two gave way.
func (s site) settingOf(own *stack.Host, file *input.Measurement, setting explain.Setting, flags settingFlags) (explain.Setting, []explain.Unused, error) {
	var unused []explain.Unused
	giveWay := func(reason measure.Reason, name, format string, values ...any) {
		unused = append(unused, explain.Unused{Reason: reason, Names: []string{name}, Text: fmt.Sprintf(format, values...)})
	}
	if own != nil {
		recorded := explain.Setting{Model: limits.New(own, s.catalog), Recorded: true}
		switch {
		case setting.Model == nil:
			setting = recorded
		case setting.Described:
			giveWay(explain.Overridden, own.Name, "The result's own recording of %s is not used: the flags that describe the disks and the VM replace all of it.", own.Name)
		case !sameMachine(own, setting.Model.Host):
			other := setting.Model.Host.Name
			giveWay(explain.OtherMachine, other, "The result is from %s, and --host is another machine, %s. The result's own recording is used instead.", own.Name, other)
			setting = recorded
		case slices.ContainsFunc(file.Runs, func(run measure.Run) bool { return run.Tool.Observes() }) && renamedDisks(own, setting.Model.Host):
			giveWay(explain.IdleFlag, "--host", "--host is not used: the disks of %s have other names there than in the result's own recording.", own.Name)
			setting = recorded
		default:
			giveWay(explain.Overridden, own.Name, "The result's own recording of %s is not used: --host replaces it.", own.Name)
			setting.Recorded = true
		}
	}
	switch {
	case setting.Volume != nil || setting.Described:
	case flags.mount != "" && setting.Model == nil:
		return setting, nil, errors.New("--mount needs --host for this input")
	case flags.mount != "":
		mounted, err := onMount(setting.Model, flags.mount)
		if err != nil {
			return setting, nil, err
		}
		setting.Volume = mounted.Volume
	case file.Mount != "" && setting.Model != nil:
		setting.Volume = setting.Model.Host.Volume(file.Mount)
	}
	if file.Mount != "" && setting.Volume != nil && setting.Volume.Mount != file.Mount {
		giveWay(explain.Overridden, file.Mount, "The result was measured on %s, but is held against %s, as --mount says.", file.Mount, setting.Volume.Mount)
	}
	return setting, unused, nil
}

// sameMachine lets the platform's ID decide where both have one, since hosts are renamed and names reused.
func sameMachine(a, b *stack.Host) bool {
	differ := func(x, y string) bool { return x != "" && y != "" && !strings.EqualFold(x, y) }
	if a.Identity.VMID != "" && b.Identity.VMID != "" {
		return !differ(a.Identity.VMID, b.Identity.VMID)
	}
	return explain.SameName(a.Name, b.Name) && !differ(a.Identity.BIOSUUID, b.Identity.BIOSUUID)
}

// renamedDisks reports whether a name such as sdc stands for another disk in each recording.
func renamedDisks(a, b *stack.Host) bool {
	return slices.ContainsFunc(a.Disks, func(disk stack.Disk) bool {
		other := b.Disk(disk.Name)
		return other == nil || other.Kind != disk.Kind || other.LUN.Value != disk.LUN.Value
	})
}

// idleFlags names the flags that have no bearing on a run.
func (f *settingFlags) idleFlags(run *measure.Run, setting explain.Setting) []explain.Unused {
	switch {
	case len(f.devices) > 0 && !run.Tool.Observes():
		return []explain.Unused{idleFlag("--devices", "the run is held against the described disks as a whole")}
	case f.stripe == "":
	case run.Tool.Observes():
		return []explain.Unused{idleFlag("--stripe", "the input counts requests at the disks, after any split")}
	case len(setting.Model.Host.Disks) == 1:
		return []explain.Unused{idleFlag("--stripe", "it takes --disks with two or more")}
	}
	return nil
}

func idleFlag(flag, why string) explain.Unused {
	return explain.Unused{Reason: explain.IdleFlag, Names: []string{flag}, Text: flag + " is not used: " + why + "."}
}
