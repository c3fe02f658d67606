package azureterraform

import (
	"fmt"
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// Edits lists the attributes that turn a declared VM into a changed copy of it.
func Edits(before, after *stack.Host) (edits []rules.Edit) {
	declared, own := before.Declared(), MachineOf(before.Declared())
	set := func(changed bool, place stack.Resource, attribute string, value any) {
		if changed {
			edits = append(edits, rules.Assign(place, attribute, value))
		}
	}
	set(before.VM.Size.Value != after.VM.Size.Value, own.place(declared), own.SizeAttribute(), after.VM.Size.Value)
	set(!before.VM.NVMe && after.VM.NVMe, own.place(declared), "disk_controller_type", "NVMe")
	caching := azurevm.DiskOf(after.VM.OSDisk.Value).Caching
	osDisk := own.place(declared)
	if osDisk.Block = "os_disk"; own.Legacy {
		osDisk.Block = "storage_os_disk"
	}
	set(azurevm.DiskOf(before.VM.OSDisk.Value).Caching != caching, osDisk, "caching", caching)
	for _, nic := range azurevm.Of(after.VM).AcceleratedNetworking.Value {
		set(!slices.Contains(azurevm.Of(before.VM).AcceleratedNetworking.Value, nic), own.Interfaces[nic.Name], "accelerated_networking_enabled", nic.Accelerated)
	}
	had, has := azurevm.DataDisks(before.VM), azurevm.DataDisks(after.VM)
	for _, is := range has {
		at := slices.IndexFunc(had, func(was azurevm.Attachment) bool { return was.LUN == is.LUN })
		if at < 0 {
			edits = append(edits, rules.Edit{In: own.place(declared), Do: "attach a new " + managedDisk + " with " + newDisk(is)})
			continue
		}
		was, places, typeAttribute := had[at], declared.Disks[is.LUN], "storage_account_type"
		if places.Disk.Block != "" {
			typeAttribute = "managed_disk_type"
		}
		set(was.Caching != is.Caching, places.Attachment, "caching", is.Caching)
		set(was.WriteAccelerator.Value != is.WriteAccelerator.Value, places.Attachment, "write_accelerator_enabled", is.WriteAccelerator.Value)
		set(was.SKU != is.SKU, places.Disk, typeAttribute, is.SKU)
		set(was.Size != is.Size, places.Disk, "disk_size_gb", is.Size.CeilIn(units.GiB))
		if is.SKU.Provisioned() {
			set(was.Provisioned.IOPS != is.Provisioned.IOPS, places.Disk, "disk_iops_read_write", int64(is.Provisioned.IOPS))
			set(was.Provisioned.Throughput != is.Provisioned.Throughput, places.Disk, "disk_mbps_read_write", WholeMBps(is.Provisioned))
		} else {
			set(was.Tier != is.Tier && is.Tier != "", places.Disk, "tier", is.Tier)
		}
	}
	for _, was := range had {
		if !slices.ContainsFunc(has, func(is azurevm.Attachment) bool { return was.LUN == is.LUN }) {
			edits = append(edits, rules.Edit{In: declared.Disks[was.LUN].Attachment, Do: "remove the block, which detaches the disk and keeps it"})
		}
	}
	return edits
}

// place is zero for a VM that another configuration declares.
func (m Machine) place(declared *stack.Declared) stack.Resource {
	if m.Elsewhere {
		return stack.Resource{}
	}
	return declared.Machine
}

// SizeAttribute is the one that holds the VM's size.
func (m Machine) SizeAttribute() string {
	if m.Legacy {
		return "vm_size"
	}
	return "size"
}

// WholeMBps is a throughput as the provider takes it.
func WholeMBps(rate units.Rate) int64 { return int64(rate.Throughput.In(units.MBps) + 1e-6) }

func newDisk(disk azurevm.Attachment) string {
	text := fmt.Sprintf("storage_account_type = %q, disk_size_gb = %d", disk.SKU, disk.Size.CeilIn(units.GiB))
	if disk.SKU.Provisioned() {
		text += fmt.Sprintf(", disk_iops_read_write = %d, disk_mbps_read_write = %d", int64(disk.Provisioned.IOPS), WholeMBps(disk.Provisioned))
	}
	return text + fmt.Sprintf(", at lun = %d with caching = %q and write_accelerator_enabled = %t", disk.LUN, disk.Caching, disk.WriteAccelerator.Value)
}
