package runbook

import (
	"cmp"
	"slices"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// Copy is one directory's move to another volume.
type Copy struct {
	Dir string
	// Size is what its volume holds, or zero if that was not seen. AtMost is true if other directories share that.
	Size   units.Bytes
	AtMost bool
	// From and To are the volumes' sustained ceilings, or zero.
	From, To units.Throughput
}

// Copying is all the copies of an outage. They follow each other.
type Copying []Copy

// Time is zero if a figure is missing. Each byte passes each volume twice, to be copied and to be compared. cp and cmp
// take turns between the two, and the VM's limit counts both, so their times add up.
func (c Copy) Time() time.Duration {
	if c.Size <= 0 || c.From <= 0 || c.To <= 0 {
		return 0
	}
	return time.Duration(2 * (float64(c.Size)/float64(c.From) + float64(c.Size)/float64(c.To)) * float64(time.Second))
}

// Time is zero unless that of every copy is known.
func (c Copying) Time() (total time.Duration) {
	for _, one := range c {
		if one.Time() == 0 {
			return 0
		}
		total += one.Time()
	}
	return total
}

func copyingOf(r Runbook) (copying Copying) {
	for _, step := range r.Steps {
		for _, action := range step.Do {
			if move, ok := action.(fix.Switch); ok {
				copying = append(copying, copyOf(r, move))
			}
		}
	}
	return copying
}

func copyOf(r Runbook, move fix.Switch) Copy {
	c := Copy{Dir: move.New.Target}
	if from := r.Before.Covering(c.Dir); from != nil {
		c.Size, c.AtMost, c.From = from.Usage.Value.Used, !move.Whole(), r.Before.Ceilings[from].Alone.Throughput
		if r.Before.Ceilings[from].Alone.OnlyBound() {
			c.From = 0
		}
	}
	// The files move before any resize, so the old size's limits hold.
	during := change.Copy(r.After.Host)
	if vm := r.Before.VM; vm != nil {
		during.VM.Size, during.VM.NVMe = vm.Size, vm.NVMe
	}
	if i := slices.IndexFunc(during.Volumes, func(v stack.Volume) bool { return v.Mount == c.Dir }); i >= 0 {
		model := r.After.Model.For(during)
		c.To = cmp.Or(model.WriteCeiling(during.Volumes[i].Device).Throughput, model.VolumeCeiling(&during.Volumes[i]).Throughput)
	}
	return c
}
