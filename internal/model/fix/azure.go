package fix

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/model/stack"
)

// ConfirmDisks refuses to go on if a LUN holds another disk than the evidence
// showed. It also lists the settings that the disks have now.
func ConfirmDisks(host *stack.Host, disks []*stack.Disk) Step {
	step := Do("Read the disks' settings, and confirm that each LUN still holds the disk that this report names.", ShowDisks{VM: host.VM})
	for _, disk := range disks {
		step.Do = append(step.Do, expectDisk(host.VM, disk.Attachment.Value))
	}
	return step
}

// WithVMStopped is the runbook for a change that Azure makes to a deallocated
// VM. It starts with the steps of prepare; back names the settings of today.
func WithVMStopped(host *stack.Host, prepare []Step, change Step, back string) *Fix {
	vm := host.VM
	if vm.Size.Known && slices.ContainsFunc(change.Do, func(a Action) bool { _, resizes := a.(Resize); return resizes }) {
		prepare = slices.Concat([]Step{Do("Confirm that the VM still has the size that this report names.", ExpectSize{VM: vm})}, prepare)
	}
	if vm.Deallocated {
		stillOff := Do("Confirm that the VM is still deallocated. If it runs now, export it and check again for the steps that stop it.", ExpectDeallocated{VM: vm})
		return &Fix{Gated: true, Downtime: "The VM must be off, as it was when it was seen.",
			Steps: slices.Concat([]Step{stillOff}, prepare, []Step{change}), Asides: wayBack(back)}
	}
	o := wholeHost(host)
	stop := "Stop the VM."
	if slices.ContainsFunc(host.Disks, func(disk stack.Disk) bool { return disk.Kind == stack.TempDisk }) {
		stop = "Stop the VM. All that is on its temp disk is lost."
	}
	for _, volume := range host.DatabaseVolumes() {
		if host.Lies(volume, stack.TempDisk) && slices.ContainsFunc(volume.Directories, func(d stack.Directory) bool { return d.Role.Use() != stack.Temp }) {
			prepare = slices.Concat([]Step{ByHand("First move " + volume.Mount + " off the temp disk, as temp-disk says: stopping the VM wipes it.")}, prepare)
		}
	}
	before, after := slices.Concat(FstabWarning(host), []Step{verifyFstab}, o.begin()), slices.Concat(o.mountsAfterBoot(), o.end())
	if host.OS.Family == stack.Windows {
		before = []Step{ByHand("Move any cluster roles to another node. Stop the SAP system, then the database.")}
		after = []Step{Do("See that all drives are back. Start the database, then the SAP system.")}
	}
	return &Fix{
		Gated:    true,
		Downtime: "The database and the VM must stop.",
		Steps:    slices.Concat(prepare, before, []Step{Do(stop, Power{VM: vm}), change, Do("Start the VM.", Power{VM: vm, On: true})}, after),
		Asides:   wayBack(back),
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
		setting := "caching " + cmp.Or(string(attachment.Caching), "as it was read")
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
	back := SettingsOf(disks)
	o, groups, online := releasing(host, disks)
	changes := make([]Reattach, len(disks))
	for i, disk := range disks {
		now := disk.Attachment.Value
		changes[i] = Reattach{VM: host.VM, Disk: wanted[i], SetAccelerator: wanted[i].WriteAccelerator.Value != now.WriteAccelerator.Value}
		if wanted[i].Caching == now.Caching {
			changes[i].Disk.Caching = ""
		}
		online = online && !changes[i].SetAccelerator
	}
	change := Do("Change the setting. The disks keep all their other settings.")
	for _, one := range changes {
		one.Released = online
		change.Do = append(change.Do, one)
	}
	if slices.ContainsFunc(changes, func(one Reattach) bool { return one.SetAccelerator }) {
		back += " (Write Accelerator only where it is named)"
	}
	confirm := []Step{ConfirmDisks(host, disks)}
	if !online {
		return WithVMStopped(host, confirm, change, back)
	}
	release, regain := unmounts(o.volumes), []Action{Run("udevadm", "settle")}
	if len(groups) > 0 {
		release = append(release, Run(append([]string{"vgchange", "--activate", "n"}, groups...)...))
		regain = append(regain, Run(append([]string{"vgchange", "--activate", "y"}, groups...)...))
	}
	for _, disk := range disks {
		release = append(release, expectIdle(DevicePath(disk))...)
	}
	return &Fix{
		Gated:    true,
		Downtime: "The database must stop, since Azure detaches a disk to change it.",
		Steps: slices.Concat(confirm, FstabWarning(host), o.begin(), []Step{
			Do("Unmount, let go of the disks, and confirm that nothing else uses them.", release...),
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
	o = newOutage(host, volumes)
	// Without a link, no command can tell that the disk at a LUN is idle.
	ok = !host.Inferred && !host.VM.Deallocated && !slices.ContainsFunc(o.volumes, heldByServices) &&
		!slices.ContainsFunc(disks, func(disk *stack.Disk) bool {
			return len(host.VolumesOn(disk)) == 0 || lastingLink(disk) == "" || disk.Attachment.Value.Shared
		})
	for _, volume := range volumes {
		ok = ok && volume.Role() != stack.RoleOS && !volume.IsASM() && volume.Owner.Value != stack.Autofs &&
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
