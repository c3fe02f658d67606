package assemble

import (
	"cmp"
	"slices"
	"time"

	"sapwood/internal/collect"
	"sapwood/internal/stack"
)

// fileTimeSlack is how close to a file's time another date counts as the same:
// files are saved and copied in any order within one sitting.
const fileTimeSlack = 10 * time.Minute

func sameAge(a, b stack.Source) bool {
	if a.FileTime || b.FileTime {
		return a.Collected.Sub(b.Collected).Abs() <= fileTimeSlack
	}
	return a.Collected.Equal(b.Collected)
}

// join makes one host. The newest view from inside is taken whole: filling its
// gaps from an older one would show a layout that may be gone.
func (m *machine) join(azure *resources) *stack.Host {
	slices.SortStableFunc(m.inputs, func(a, b *collect.Facts) int { return b.Source.Collected.Compare(a.Source.Collected) })
	base := m.inputs[0]
	for _, facts := range m.inputs {
		if rank(facts) > rank(base) {
			base = facts
		}
	}
	joined := *base
	joined.Host.Volumes, joined.Host.Instances = slices.Clone(base.Host.Volumes), nil
	joined.Host.Gaps = slices.Concat(base.Host.Gaps, m.gaps)
	for _, facts := range m.inputs {
		joined.Host.Sources = append(joined.Host.Sources, facts.Source)
		joined.Host.Instances = append(joined.Host.Instances, instancesIn(facts)...)
		if facts != base {
			add(&joined, facts)
		}
		if facts != base && rank(facts) == rank(base) && base.View == collect.Inside && sameAge(facts.Source, base.Source) {
			forgetConflicts(&joined, facts)
		}
	}
	joinVM(&joined, m.inputs, azure)
	host := build(joined)
	joinVSphere(host, m.inputs)
	host.Platform = cmp.Or(host.Platform, stack.OtherPlatform)
	joinInstances(host)
	joinOracle(host)
	if base.View == collect.Inside {
		assignDiskRoles(host, base.DiskRoles)
		if m.any(func(facts *collect.Facts) bool { return facts.View == collect.Outside && facts.Host.VM != nil }) {
			host.Outside = outsideView(host, joined)
		}
	}
	if base.View == collect.Inside && len(host.DatabaseVolumes()) == 0 {
		host.Gaps = append(host.Gaps, "No database directory was found under /sybase, /hana or /oracle. "+
			"Name yours under \"roles\" in sapwood.yaml, such as roles: {/db/log: ase-log}.")
	}
	return host
}

// rank is higher for an input that shows more of the stack.
func rank(facts *collect.Facts) int {
	switch {
	case facts.View == collect.Inside && len(facts.Host.Volumes) > 0:
		return 3
	case facts.View == collect.Outside:
		return 2
	case facts.View == collect.Inside:
		return 1
	default:
		return 0
	}
}

// add takes from a further input what the host lacks.
func add(joined, other *collect.Facts) {
	host := &joined.Host
	host.Name = cmp.Or(host.Name, other.Host.Name)
	host.Identity.BIOSUUID = cmp.Or(host.Identity.BIOSUUID, other.Host.Identity.BIOSUUID)
	host.Identity.VMID = cmp.Or(host.Identity.VMID, other.Host.Identity.VMID)
	if host.Platform == "" || host.Platform == stack.OtherPlatform {
		host.Platform = cmp.Or(other.Host.Platform, host.Platform)
	}
	if other.View == collect.Inside {
		return
	}
	for _, gap := range other.Host.Gaps {
		if !slices.Contains(host.Gaps, gap) {
			host.Gaps = append(host.Gaps, gap)
		}
	}
	host.Tuning = cmp.Or(host.Tuning, other.Host.Tuning)
	if other.View == collect.Fragment {
		addVolumes(joined, other)
	}
}

// addVolumes takes the mounts of a listing such as lsfs.
func addVolumes(joined, other *collect.Facts) {
	host := &joined.Host
	newer := other.Source.Collected.After(joined.Source.Collected)
	for _, volume := range other.Host.Volumes {
		switch known := host.Volume(volume.Mount); {
		case known == nil && (newer || joined.View != collect.Inside):
			host.Volumes = append(host.Volumes, volume)
		case known != nil && volume.BlockSize.Known && (newer || !known.BlockSize.Known):
			known.BlockSize = volume.BlockSize
		}
	}
	for _, disk := range other.Host.Disks {
		if host.Disk(disk.Name) == nil && joined.View != collect.Inside {
			host.Disks = append(slices.Clip(host.Disks), disk)
		}
	}
	joined.Found = slices.Concat(joined.Found, other.Found)
	joined.Configured = slices.Concat(joined.Configured, other.Configured)
	joined.Overrides = slices.Concat(joined.Overrides, other.Overrides)
}
