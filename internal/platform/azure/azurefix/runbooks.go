// Package azurefix holds the changes that Azure makes, with their guards and
// runbooks, and writes them for az, PowerShell and Terraform.
package azurefix

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// ConfirmDisks refuses to go on if a LUN holds another disk than the evidence
// showed. It also lists the settings that the disks have now.
func ConfirmDisks(host *stack.Host, disks []*stack.Disk) fix.Step {
	step := fix.Do("Read the disks' settings, and confirm that each LUN still holds the disk that this report names.", ShowDisks{VM: host.VM})
	for _, disk := range disks {
		step.Do = append(step.Do, expectDisk(host.VM, azurevm.Behind(disk)))
	}
	return step
}

// WithVMStopped is the runbook for a change that Azure makes to a deallocated
// VM. It starts with the steps of prepare; back names the settings of today.
func WithVMStopped(host fix.Site, prepare []fix.Step, change fix.Step, back string) *fix.Fix {
	vm := host.VM
	if vm.Size.Known && slices.ContainsFunc(change.Do, func(a fix.Action) bool { _, resizes := a.(Resize); return resizes }) {
		prepare = slices.Concat([]fix.Step{fix.Do("Confirm that the VM still has the size that this report names.", ExpectSize{VM: vm})}, prepare)
	}
	if vm.Deallocated {
		stillOff := fix.Do("Confirm that the VM is still deallocated. If it runs now, export it and check again for the steps that stop it.", ExpectDeallocated{VM: vm})
		return &fix.Fix{Gated: true, Downtime: "The VM must be off, as it was when it was seen.",
			Steps: slices.Concat([]fix.Step{stillOff}, prepare, []fix.Step{change}), Asides: wayBack(back)}
	}
	stop := "Stop the VM."
	if slices.ContainsFunc(host.Disks, func(disk stack.Disk) bool { return disk.Kind == stack.TempDisk }) {
		stop = "Stop the VM. All that is on its temp disk is lost."
	}
	for _, volume := range host.DatabaseVolumes() {
		if host.Lies(volume, stack.TempDisk) && slices.ContainsFunc(volume.Directories, func(d stack.Directory) bool { return d.Role.Use() != stack.Temp }) {
			prepare = slices.Concat([]fix.Step{fix.ByHand("First move " + volume.Mount + " off the temp disk, as temp-disk says: stopping the VM wipes it.")}, prepare)
		}
	}
	before, after := fix.Restart(host)
	return &fix.Fix{
		Gated:    true,
		Downtime: "The database and the VM must stop.",
		Steps:    slices.Concat(prepare, before, []fix.Step{fix.Do(stop, Power{VM: vm}), change, fix.Do("Start the VM.", Power{VM: vm, On: true})}, after),
		Asides:   wayBack(back),
	}
}

func wayBack(settings string) []fix.Step {
	return []fix.Step{fix.Aside("The way back", "the same steps, with "+settings+".")}
}

// SettingsOf puts the disks' cache modes and Write Accelerator in words.
func SettingsOf(disks []*stack.Disk) string {
	var settings []string
	luns := map[string][]string{}
	for _, disk := range disks {
		attachment := azurevm.Behind(disk)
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

// Reattachment is the runbook that gives disks the settings of wanted, which
// has one attachment for each.
func Reattachment(host fix.Site, disks []*stack.Disk, wanted []azurevm.Attachment) *fix.Fix {
	back := SettingsOf(disks)
	before, after, online := fix.Release(host, disks)
	online = online && !host.VM.Deallocated
	changes := make([]Reattach, len(disks))
	for i, disk := range disks {
		now := azurevm.Behind(disk)
		changes[i] = Reattach{VM: host.VM, Disk: wanted[i], SetAccelerator: wanted[i].WriteAccelerator.Value != now.WriteAccelerator.Value}
		if wanted[i].Caching == now.Caching {
			changes[i].Disk.Caching = ""
		}
		online = online && !changes[i].SetAccelerator
	}
	change := fix.Do("Change the setting. The disks keep all their other settings.")
	for _, one := range changes {
		one.Released = online
		change.Do = append(change.Do, one)
	}
	if slices.ContainsFunc(changes, func(one Reattach) bool { return one.SetAccelerator }) {
		back += " (Write Accelerator only where it is named)"
	}
	confirm := []fix.Step{ConfirmDisks(host.Host, disks)}
	if !online {
		return WithVMStopped(host, confirm, change, back)
	}
	return &fix.Fix{
		Gated:    true,
		Downtime: "The database must stop, since Azure detaches a disk to change it.",
		Steps:    slices.Concat(confirm, before, []fix.Step{change}, after),
		Asides:   wayBack(back),
	}
}
