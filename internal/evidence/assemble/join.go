package assemble

import (
	"cmp"
	"fmt"
	"slices"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
)

// host joins the machine's inputs, and once more for each that may be newer than it seems.
func (m *machine) host(azure *resources) *stack.Host {
	repeats := map[stack.Source]int{}
	for i, facts := range m.inputs {
		if facts.View != collect.Fragment {
			m.inputs[i] = new(*facts)
			m.inputs[i].Source.Repeat = repeats[facts.Source]
			repeats[facts.Source]++
		}
		if source := facts.Source; source.Impossible && !source.FileTime && len(m.inputs) > 1 {
			m.addGap("The date in " + source.Label() + " cannot be right, so it does not show which input is newer: check that machine's clock.")
		}
	}
	r := &referee{}
	host := m.join(azure, r)
	const maxRivals = 50 // each costs a join of all inputs
	for _, source := range r.overruled[:min(len(r.overruled), maxRivals)] {
		host.Rivals = append(host.Rivals, m.join(azure, &referee{favoured: source}))
	}
	if len(r.overruled) > maxRivals {
		addGap(host, fmt.Sprintf("Of %d undated inputs that overlap, only %d are judged by themselves: check the others apart.", len(r.overruled), maxRivals))
	}
	return host
}

// join makes one host. The first view from inside is taken whole: filling its
// gaps from an older one would show a layout that may be gone.
func (m *machine) join(azure *resources, r *referee) *stack.Host {
	inputs := slices.SortedStableFunc(slices.Values(m.inputs), func(a, b *collect.Facts) int { return r.order(a.Source, b.Source) })
	overruleAlike(r, inputs)
	base := inputs[0]
	for _, facts := range inputs {
		if rank(facts) > rank(base) {
			base = facts
		}
	}
	joined := *base
	joined.Host.Volumes, joined.Host.Instances = slices.Clone(base.Host.Volumes), nil
	joined.Host.Gaps = slices.Concat(base.Host.Gaps, m.gaps)
	for _, facts := range inputs {
		if facts.Source.Repeat == 0 {
			joined.Host.Sources = append(joined.Host.Sources, facts.Source)
		}
		joined.Host.Instances = append(joined.Host.Instances, instancesIn(facts)...)
		if facts != base {
			add(&joined, facts, r.order(facts.Source, base.Source) < 0)
		}
		switch {
		case facts == base || facts.View != collect.Inside:
		case rank(facts) == rank(base) && r.ties(base.Source, facts.Source):
			forgetConflicts(&joined, facts)
		default:
			joined.Host.Gaps = append(joined.Host.Gaps, fmt.Sprintf(`The mounts and disks shown are those in %s, not those in %s: "sapwood diff" compares the two.`,
				base.Source.Label(), facts.Source.Label()))
		}
	}
	joinVM(&joined, inputs, azure, r)
	slices.SortStableFunc(joined.Host.Sources, func(a, b stack.Source) int { return b.Collected.Compare(a.Collected) })
	host := build(joined)
	joinVSphere(host, inputs)
	host.Platform = cmp.Or(host.Platform, stack.OtherPlatform)
	joinInstances(host, r)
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

// overruleAlike finds the inputs of which an earlier one hides a whole part.
// Azure's settings are settled one by one instead.
func overruleAlike(r *referee, inputs []*collect.Facts) {
	for _, shows := range []func(*stack.Host) bool{
		func(host *stack.Host) bool { return len(host.Volumes) > 0 },
		func(host *stack.Host) bool { return host.VSphere != nil && host.VSphere.Disks.Known },
		func(host *stack.Host) bool { return len(host.Instances) > 0 },
	} {
		alike := slices.DeleteFunc(slices.Clone(inputs), func(facts *collect.Facts) bool { return !shows(&facts.Host) })
		for i, facts := range alike {
			for _, earlier := range alike[:i] {
				if r.overrule(earlier.Source, facts.Source) {
					break
				}
			}
		}
	}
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
func add(joined, other *collect.Facts, newer bool) {
	host := &joined.Host
	host.Name = cmp.Or(host.Name, other.Host.Name)
	host.OS.Family = cmp.Or(host.OS.Family, other.Host.OS.Family)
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
		addVolumes(joined, other, newer)
	}
}

// addVolumes takes the mounts of a listing such as lsfs.
func addVolumes(joined, other *collect.Facts, newer bool) {
	host := &joined.Host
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
