package fix

import (
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/stack"
)

// releasing finds the mounts and volume groups that hold the disks. It reports
// false where more than those would have to let go.
func releasing(host Site, disks []*stack.Disk) (o outage, groups []string, ok bool) {
	volumes := host.VolumesOn(disks...)
	for _, volume := range volumes {
		for _, layer := range volume.Device.Layers() {
			if layer.Group != "" {
				groups = lists.AppendNew(groups, layer.Group)
			}
		}
	}
	inGroups := func(layer *stack.Device) bool { return slices.Contains(groups, layer.Group) }
	for i := range host.Volumes {
		if slices.ContainsFunc(host.Volumes[i].Device.Layers(), inGroups) {
			volumes = append(volumes, &host.Volumes[i])
		}
	}
	o = newOutage(host, volumes)
	// Without a link, no command can tell that the disk at a LUN is idle.
	ok = !host.Inferred && !host.OnWindows() && !slices.ContainsFunc(o.volumes, heldByServices) &&
		!slices.ContainsFunc(disks, func(disk *stack.Disk) bool {
			return len(host.VolumesOn(disk)) == 0 || lastingLink(disk) == "" || disk.Attachment.Value.Shared
		})
	for _, volume := range volumes {
		ok = ok && volume.Role() != stack.RoleOS && !volume.SelfManaged && volume.Owner.Value != stack.Autofs &&
			!slices.ContainsFunc(volume.Device.Layers(), func(layer *stack.Device) bool {
				return layer.Kind != stack.WholeDisk && layer.Kind != stack.Partition && layer.Kind != stack.LogicalVolume
			})
	}
	for _, swap := range host.Swap {
		onDisks := slices.ContainsFunc(disks, func(disk *stack.Disk) bool { return slices.Contains(swap.NeededDiskNames(), disk.Name) })
		ok = ok && !onDisks && !slices.ContainsFunc(swap.Layers(), inGroups)
	}
	return o, groups, ok
}

// Release gives the steps around a change for which a running Linux lets go of
// disks. It reports false where the host must restart instead.
func Release(host Site, disks []*stack.Disk) (before, after []Step, ok bool) {
	o, groups, ok := releasing(host, disks)
	release, regain := unmounts(o.volumes), []Action{Run("udevadm", "settle")}
	if len(groups) > 0 {
		release = append(release, Run(append([]string{"vgchange", "--activate", "n"}, groups...)...))
		regain = append(regain, Run(append([]string{"vgchange", "--activate", "y"}, groups...)...))
	}
	for _, disk := range disks {
		release = append(release, expectIdle(DevicePath(disk))...)
	}
	before = slices.Concat(FstabWarning(host.Host), o.begin(), []Step{Do("Unmount, let go of the disks, and confirm that nothing else uses them.", release...)})
	return before, append([]Step{Do("Mount again.", append(regain, o.mounts(o.volumes)...)...)}, o.end()...), ok
}

// Restart gives the steps around a change for which the whole host goes down.
// A host whose system was not seen gets those for Linux, unless its database rules that out.
func Restart(host Site) (before, after []Step) {
	o := wholeHost(host)
	if host.OnWindows() {
		return o.restartWindows()
	}
	return slices.Concat(FstabWarning(host.Host), []Step{verifyFstab}, o.begin()), slices.Concat(o.mountsAfterBoot(), o.end())
}
