package fix

import (
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/stack"
)

// ConfirmDisks shows both sides of the disks, since the evidence may be old.
func ConfirmDisks(host *stack.Host, disks []*stack.Disk) Step {
	list := []string{"lsblk", "--fs"}
	for _, disk := range disks {
		if !host.Inferred {
			list = append(list, disk.StablePath())
		}
	}
	return Do("Confirm that each LUN still holds what this report says.", Run(list...), ShowDisks{VM: host.VM})
}

// WithVMStopped is the runbook for a change that Azure makes to a deallocated
// VM. It starts with the steps of prepare; back names the settings of today.
func WithVMStopped(host *stack.Host, prepare []Step, change Step, back string) *Fix {
	if host.VM.Deallocated {
		return &Fix{Notes: []string{"The VM was deallocated when it was seen. If it runs now, stop its database and it first."},
			Steps: append(slices.Clone(prepare), change), Asides: wayBack(back)}
	}
	o := wholeHost(host)
	stop := "Stop the VM."
	if slices.ContainsFunc(host.Disks, func(disk stack.Disk) bool { return disk.Kind == stack.TempDisk }) {
		stop = "Stop the VM. All that is on its temp disk is lost."
	}
	start := []Step{Do("Start the VM.", Power{VM: host.VM, On: true})}
	var byHand []*stack.Volume
	for _, volume := range host.DatabaseVolumes() {
		if owner := volume.Owner.Value; volume.Mount != "/" && !volume.IsASM() && len(host.FstabEntries(volume.Mount)) == 0 &&
			!host.Lies(volume, stack.TempDisk) && (owner == stack.NoOwner || owner == stack.Pacemaker) {
			byHand = append(byHand, volume)
		}
	}
	if len(byHand) > 0 && !host.Inferred {
		start = append(start, Do("Mount what fstab does not; activate its volume group first if need be.", o.mounts(byHand)...))
	}
	return &Fix{
		Downtime: "The database and the VM must stop.",
		Steps: slices.Concat(prepare, FstabWarning(host), []Step{verifyFstab}, o.begin(),
			[]Step{Do(stop, Power{VM: host.VM}), change}, start, o.end()),
		Asides: wayBack(back),
	}
}

func wayBack(settings string) []Step {
	return []Step{Do("The way back: the same steps, with " + settings + ".")}
}

// SettingsOf puts the disks' cache modes and Write Accelerator in words.
func SettingsOf(disks []*stack.Disk) string {
	var settings []string
	luns := map[string][]string{}
	for _, disk := range disks {
		attachment := disk.Attachment.Value
		setting := "caching " + string(attachment.Caching)
		if attachment.WriteAccelerator.Value {
			setting += " with Write Accelerator"
		}
		if luns[setting] == nil {
			settings = append(settings, setting)
		}
		luns[setting] = append(luns[setting], strconv.Itoa(attachment.LUN))
	}
	for i, setting := range settings {
		settings[i] += " on LUN " + strings.Join(luns[setting], ", ")
	}
	return strings.Join(settings, " and ")
}

var verifyFstab = Do("Make sure that the host will mount everything again.", Run("findmnt", "--verify"))

// Reattachment is the runbook that gives disks the settings of wanted, which
// has one attachment for each.
func Reattachment(host *stack.Host, disks []*stack.Disk, wanted []stack.Attachment) *Fix {
	change := Do("Change the setting.")
	back := SettingsOf(disks)
	stopVM := false
	for i, disk := range disks {
		change.Do = append(change.Do, Reattach{VM: host.VM, Disk: wanted[i]})
		stopVM = stopVM || wanted[i].WriteAccelerator.Value != disk.Attachment.Value.WriteAccelerator.Value
	}
	confirm := []Step{ConfirmDisks(host, disks)}
	o, groups, releasable := releasing(host, disks)
	if stopVM {
		back += " (Write Accelerator only where it is named)"
	}
	if stopVM || !releasable {
		return WithVMStopped(host, confirm, change, back)
	}
	release, regain := unmounts(o.volumes), []Action{Run("udevadm", "settle")}
	if len(groups) > 0 {
		release = append(release, Run(append([]string{"vgchange", "--activate", "n"}, groups...)...))
		regain = append(regain, Run(append([]string{"vgchange", "--activate", "y"}, groups...)...))
	}
	return &Fix{
		Downtime: "The database must stop, since Azure detaches a disk to change it.",
		Steps: slices.Concat(confirm, FstabWarning(host), o.begin(), []Step{
			Do("Unmount, and let go of the disks.", release...),
			change,
			Do("Mount again.", append(regain, o.mounts(o.volumes)...)...),
		}, o.end()),
		Asides: wayBack(back),
	}
}

// releasing finds the mounts and volume groups that hold the disks. It reports
// false where more than those would have to let go.
func releasing(host *stack.Host, disks []*stack.Disk) (o outage, groups []string, ok bool) {
	volumes := host.VolumesOn(disks...)
	for _, volume := range volumes {
		for _, layer := range volume.Device.Layers() {
			if layer.Group != "" && !slices.Contains(groups, layer.Group) {
				groups = append(groups, layer.Group)
			}
		}
	}
	inGroups := func(layer *stack.Device) bool { return slices.Contains(groups, layer.Group) }
	for i := range host.Volumes {
		if slices.ContainsFunc(host.Volumes[i].Device.Layers(), inGroups) {
			volumes = append(volumes, &host.Volumes[i])
		}
	}
	ok = !host.Inferred && !slices.ContainsFunc(disks, func(disk *stack.Disk) bool { return len(host.VolumesOn(disk)) == 0 })
	for _, volume := range volumes {
		ok = ok && volume.Role() != stack.RoleOS && volume.Owner.Value != stack.Autofs &&
			!slices.ContainsFunc(volume.Device.Layers(), func(layer *stack.Device) bool {
				return layer.Kind != stack.WholeDisk && layer.Kind != stack.Partition && layer.Kind != stack.LogicalVolume
			})
	}
	for _, swap := range host.Swap {
		onDisks := slices.ContainsFunc(disks, func(disk *stack.Disk) bool { return slices.Contains(swap.NeededDiskNames(), disk.Name) })
		ok = ok && !onDisks && !slices.ContainsFunc(swap.Layers(), inGroups)
	}
	return newOutage(host, volumes), groups, ok
}
