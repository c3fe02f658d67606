package fix

import (
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/stack"
)

// Window is what has to stop, or let go, for some changes.
type Window struct {
	// Databases are directories whose databases stop, beside those on the volumes below.
	Databases []stack.Directory
	// Remounts are mounted afresh, and Cycled are those that a change unmounts and mounts itself.
	Remounts, Cycled []string
	// Disks are let go of.
	Disks   []string
	Reboots bool
}

// Join adds what another change needs.
func (w *Window) Join(other Window) {
	w.Databases, w.Reboots = lists.AppendNew(w.Databases, other.Databases...), w.Reboots || other.Reboots
	w.Remounts, w.Cycled = lists.AppendNew(w.Remounts, other.Remounts...), lists.AppendNew(w.Cycled, other.Cycled...)
	w.Disks = lists.AppendNew(w.Disks, other.Disks...)
}

// Settle widens the window to all that it stops on a host: to a reboot where a running system cannot let go.
func (w *Window) Settle(host Site) {
	if len(w.Disks)+len(w.Remounts) > 0 {
		o, _, ok := w.releasing(host)
		w.Databases, w.Reboots = lists.AppendNew(w.Databases, o.databases...), w.Reboots || !ok
	}
	if w.Reboots {
		w.Databases = lists.AppendNew(w.Databases, wholeHost(host).databases...)
	}
}

func (w Window) on(host Site) outage {
	return outage{host: host, databases: w.Databases, reboots: w.Reboots}
}

func volumesAt(host Site, mounts []string) []*stack.Volume {
	return slices.DeleteFunc(lists.Map(mounts, host.Volume), func(volume *stack.Volume) bool { return volume == nil })
}

// ConfirmBoot proves, while all still runs, that the disks' names do not matter. renames is true if they may change.
func (w Window) ConfirmBoot(host Site, renames bool) (steps []Step) {
	if host.OnWindows() || host.OS.Family == stack.AIX {
		return nil
	}
	if renames {
		steps = FstabWarning(host.Host)
	}
	if w.Reboots || len(w.Remounts) > 0 {
		steps = append(steps, verifyFstab)
	}
	return steps
}

// ConfirmMounts proves, while all still runs, that what is unmounted will be mounted again.
func (w Window) ConfirmMounts(host Site) []Step {
	if host.OnWindows() || host.OS.Family == stack.AIX {
		return nil
	}
	o := w.on(host)
	released, _, _ := w.releasing(host)
	o.volumes = lists.AppendNew(released.volumes, volumesAt(host, w.Cycled)...)
	return o.confirmFstab()
}

// Stop puts any cluster in maintenance, and stops the databases.
// A host whose system was not seen gets the steps for Linux, unless its database rules that out.
func (w Window) Stop(host Site) []Step {
	if host.OnWindows() {
		before, _ := w.on(host).restartWindows()
		return before
	}
	return w.on(host).begin()
}

// Start undoes Stop.
func (w Window) Start(host Site) []Step {
	if host.OnWindows() {
		_, after := w.on(host).restartWindows()
		return after
	}
	return w.on(host).end()
}

// Release has a running Linux let go of the disks and mounts. Regain undoes it, or follows a reboot.
func (w Window) Release(host Site) (release, regain []Step) {
	switch {
	case w.Reboots && !host.OnWindows():
		return nil, w.on(host).mountsAfterBoot()
	case w.Reboots || len(w.Disks)+len(w.Remounts) == 0:
		return nil, nil
	}
	o, groups, _ := w.releasing(host)
	if host.OS.Family == stack.AIX {
		return []Step{ByHand("Unmount " + strings.Join(w.Remounts, " and ") + " with all that is mounted below, and mount them again.")}, nil
	}
	letGo, again := Do("Unmount.", Unmounts(o.volumes)...), Do("Mount again.")
	if len(w.Disks) > 0 {
		letGo.Say, again.Do = "Unmount, let go of the disks, and confirm that nothing else uses them.", []Action{Run("udevadm", "settle")}
	}
	if len(groups) > 0 {
		letGo.Do, again.Do = append(letGo.Do, Run("vgchange", "--activate", "n").And(groups...)), append(again.Do, Run("vgchange", "--activate", "y").And(groups...))
	}
	for _, disk := range host.DisksUnder(w.Disks) {
		letGo.Do = append(letGo.Do, expectIdle(DevicePath(disk))...)
	}
	again.Do = append(again.Do, host.Mounts(o.volumes)...)
	return []Step{letGo}, []Step{again}
}

// releasing finds the mounts and volume groups that hold the disks. It reports
// false where more than those would have to let go.
func (w Window) releasing(host Site) (o outage, groups []string, ok bool) {
	disks := host.DisksUnder(w.Disks)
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
	o = newOutage(host, append(volumesAt(host, w.Remounts), volumes...))
	// Without a link, no command can tell that the disk at a LUN is idle.
	ok = !host.Inferred && !host.OnWindows() && (host.OS.Family == stack.AIX || !slices.ContainsFunc(o.volumes, HeldByServices)) && len(disks) == len(w.Disks) &&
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

// FstabBackup is where a runbook keeps fstab as it found it.
const FstabBackup = "/etc/fstab.sapwood"

// BackUpFstab goes before the first edit.
var BackUpFstab = Do("Back up fstab.", Run("cp", "-p", "--backup=numbered", "/etc/fstab", FstabBackup))

// VerifyFstab follows the last edit.
func VerifyFstab(host *stack.Host) Step {
	verify := Do("Verify fstab. Do not reboot while this reports an error.", Run("findmnt", "--verify"))
	if host.OS.Systemd {
		verify.Do = slices.Insert(verify.Do, 0, Action(Run("systemctl", "daemon-reload")))
	}
	return verify
}
