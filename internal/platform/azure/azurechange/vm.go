package azurechange

import (
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

// OSDiskCaching gives the OS disk a cache mode.
func OSDiskCaching(host *stack.Host, mode azurevm.Caching) *change.Change {
	vm, disk := host.VM, azurevm.DiskOf(host.VM.OSDisk.Value)
	text := "Set caching " + string(mode) + " on the OS disk."
	return change.New(change.Target{Kind: change.OfMachine, Name: "OS disk"}, text, change.Machine, func() change.Work {
		work := change.Work{Power: power(vm), Notes: []string{"The OS disk then counts against the VM's cached limit, with every other cached disk."}}
		work.Offline = []fix.Step{fix.Do(text, azurefix.SetOSDiskCaching{VM: vm, Caching: mode})}
		work.Back.Offline = []fix.Step{fix.Do("Set caching "+string(disk.Caching)+" on the OS disk again.", azurefix.SetOSDiskCaching{VM: vm, Caching: disk.Caching})}
		if slices.ContainsFunc(host.DatabaseVolumes(stack.Data, stack.Log, stack.Queue, stack.System), func(v *stack.Volume) bool { return host.Lies(v, stack.OSDisk) }) {
			work.First = "apply the fix of os-disk: no database file may lie under a write cache"
		}
		work.Apply = func(host *stack.Host) {
			wanted := disk
			wanted.Caching = mode
			host.VM.OSDisk.Value = wanted.Listed()
			for i := range host.Disks {
				if own := &host.Disks[i]; own.Kind == stack.OSDisk && own.Attachment.Known {
					own.Attachment.Value = wanted.Listed()
				}
			}
		}
		return work
	})
}

// AcceleratedNetworking switches it on for all the VM's interfaces.
func AcceleratedNetworking(vm *stack.VM, slow string) *change.Change {
	const text = "Switch accelerated networking on."
	return change.New(change.Target{Kind: change.OfMachine, Name: "network"}, text, change.Machine, func() change.Work {
		work := change.Work{Power: power(vm), Apply: func(host *stack.Host) {
			own := *azurevm.Of(host.VM)
			interfaces := slices.Clone(own.AcceleratedNetworking.Value)
			for i := range interfaces {
				interfaces[i].Accelerated = true
			}
			own.AcceleratedNetworking, host.VM.Own = change.Will(interfaces), &own
		}}
		work.Confirm = []fix.Step{fix.ByHand("Check accelerated networking again in ten minutes: Azure takes it away while it services the server.")}
		work.Offline = []fix.Step{fix.Do(text, azurefix.AccelerateNetworking{VM: vm})}
		work.Back.Offline = []fix.Step{fix.Do("If accelerated networking is at fault, set it to false for " + slow + " with az network nic update.")}
		return work
	})
}

const nvmePrerequisites = "On a size marked NVMe only, the host will not boot unless it first has: a generation 2 VM without Azure Disk Encryption, " +
	"the nvme driver in the initial RAM disk, nvme_core.io_timeout=240 on the kernel's command line, " +
	"and no /dev/sdX or /dev/disk/azure/scsi name in fstab, LVM filters or the cluster."

// Resize gives the VM the size of a what-if, which whatif.Resize made.
func Resize(m *limits.Model, resize whatif.Trial) *change.Change {
	vm, was := m.Host.VM, m.Host.VM.Size.Value
	text := "Resize the VM from " + was + " to " + resize.Size + "."
	return change.New(change.Target{Kind: change.OfSize}, text, change.Machine, func() change.Work {
		outcome := whatif.Try(m, resize)
		work := change.Work{Power: power(vm), Lowers: limits.Losses(outcome.Lowered)}
		work.Notes = append([]string{strings.TrimSuffix(text, ".") + ": " + limits.SizePriceText(vm, outcome.PerMonth) + "."}, resize.Cautions()...)
		forth, back := azurefix.Resize{VM: vm, Size: resize.Size}, azurefix.Resize{VM: vm, Size: was}
		work.Confirm = confirmResize(m, resize)
		var gone []stack.FstabEntry
		if resize.TempDisk != whatif.TempDiskKept {
			gone = leaveTempDisk(m.Host, resize.TempDisk, &work)
		}
		if resize.ToNVMe {
			forth.Controller, back.Controller, work.Notes = "NVMe", "SCSI", append(work.Notes, nvmePrerequisites)
			settleRecovery(&work, vm, azurevm.RecoveryOnNVMe)
			work.Online = append(work.Online, fix.ByHand("Make the host ready for NVMe, as listed above, and prove it with a reboot."))
		}
		work.Offline, work.Back.Offline = []fix.Step{fix.Do(text, forth)}, []fix.Step{fix.Do("Resize the VM to "+was+" again.", back)}
		work.Apply = func(host *stack.Host) {
			for view := host; view != nil; view = view.Outside {
				view.VM.Size, view.VM.NVMe = change.Will(resize.Size), outcome.After.Host.VM.NVMe
			}
			if resize.TempDisk != whatif.TempDiskKept {
				host.Volumes = slices.DeleteFunc(host.Volumes, func(volume stack.Volume) bool { return host.Lies(&volume, stack.TempDisk) })
				host.Disks = slices.DeleteFunc(host.Disks, func(disk stack.Disk) bool { return disk.Kind == stack.TempDisk })
				host.Fstab.Value = slices.DeleteFunc(host.Fstab.Value, func(entry stack.FstabEntry) bool {
					return slices.ContainsFunc(gone, func(other stack.FstabEntry) bool { return other.Line == entry.Line })
				})
			}
		}
		return work
	})
}

// confirmResize checks what could bar the new size.
func confirmResize(m *limits.Model, resize whatif.Trial) []fix.Step {
	vm := m.Host.VM
	steps := []fix.Step{fix.Do("Confirm that the VM still has the size "+vm.Size.Value+".", azurefix.ExpectSize{VM: vm})}
	if resize.UnsureGeneration2 {
		const say = "Go on only if the VM is of generation 2: its OS disk's hyperVGeneration is V2, and it boots through UEFI."
		step := fix.ByHand(say)
		if m.Host.OS.Family == stack.Linux && !vm.Deallocated {
			step = fix.Do(say, fix.Run("ls", "-d", "/sys/firmware/efi"))
		}
		steps = append(steps, step)
	}
	offered := "Confirm that the size is on offer in this zone, and within the quota."
	if size, _ := catalog.Of(m).VM(resize.Size); size.Generation1 == catalog.SupportUnknown {
		offered = "Confirm that the size is on offer in this zone, and suits the VM's generation and quota."
	}
	steps = append(steps, fix.Step{Say: offered, Do: []fix.Action{azurefix.ListSizes{VM: vm, Size: resize.Size}}, Review: true})
	if resize.TempDisk == whatif.TempDiskTurnsRaw {
		steps = append(steps, fix.ByHand("Ask Microsoft whether this VM can be resized in place: from a SCSI temp disk, it names the preview feature VMTempDiskResizePreview or a new VM."))
	}
	return steps
}

// leaveTempDisk adds its steps to the work, and returns the lines of fstab that go.
func leaveTempDisk(host *stack.Host, fate whatif.TempDiskFate, work *change.Work) []stack.FstabEntry {
	work.Online = append(work.Online, fix.ByHand(fate.Caution()+" Have neither waagent (ResourceDisk.Format, ResourceDisk.EnableSwap) nor cloud-init set it up."))
	if swap := prose.List(whatif.SwapOnTempDisk(host)); swap != "" {
		work.Notes = append(work.Notes, "The swap in "+swap+" goes with the temp disk, and needs a replacement.")
		work.Online = append(work.Online, fix.ByHand("Replace the swap in "+swap+": make as much on a managed disk with mkswap, enter it in fstab, and run swapon -a. "+
			"swapon --show must list it. The old swap needs no swapoff, since the VM stops."))
	}
	work.Back.Afterwards = []fix.Step{fix.Do("Put the temp disk in use as it was.")}
	entries, comment := whatif.FstabOnTempDisk(host), fix.Do("Comment out the temp disk's lines in fstab.")
	for _, entry := range entries {
		// An edit goes by the target, and for swap by the source too.
		if entry.FSType == "swap" || !slices.ContainsFunc(host.Fstab.Value, func(other stack.FstabEntry) bool { return other.Target == entry.Target && other.Line != entry.Line }) {
			comment.Do = append(comment.Do, fix.EditFstabLine{Entry: entry, CommentOut: true})
		}
	}
	if work.EditsFstab = len(comment.Do) > 0; work.EditsFstab {
		work.Online = append(work.Online, comment)
	}
	return entries
}
