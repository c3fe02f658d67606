// Package layout builds a host from a description, such as "an E8s_v3 with a
// volume striped over 3xP40", so that it can be judged like a collected one.
package layout

import (
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

const origin = "described"

// Volume is a file system striped over disks of its own.
type Volume struct {
	Mount string
	// Disks are its members. Add gives them their LUNs.
	Disks []azurevm.Attachment
	// Stripe is the stripe size. At 0 no request is taken to cross a stripe.
	Stripe units.Bytes
	// Group and LV name the logical volume.
	Group, LV   string
	Directories []stack.Directory
}

// Host returns an Azure VM with the volumes. An empty size is unknown.
func Host(size string, volumes ...Volume) *stack.Host {
	vm := &stack.VM{Size: stack.Seen(size, origin), DataDisks: stack.Seen[[]stack.Attachment](nil, origin), Own: &azurevm.Facts{}}
	if size == "" {
		vm.Size = stack.Missing[string]("the VM's size was not given")
	}
	host := &stack.Host{Platform: azurevm.Platform, VM: vm}
	for _, volume := range volumes {
		Add(host, volume)
	}
	return host
}

// Add attaches a volume's disks at the next LUNs, and mounts it.
func Add(host *stack.Host, volume Volume) {
	segment := stack.Segment{Layout: stack.Linear, Type: "linear", Width: len(volume.Disks)}
	if len(volume.Disks) > 1 {
		segment.Layout, segment.Type, segment.Chunk = stack.Striped, "striped", volume.Stripe
	}
	var smallest units.Bytes
	for i, attachment := range volume.Disks {
		attachment.LUN = len(host.VM.DataDisks.Value)
		name := DiskName(attachment.LUN)
		host.VM.DataDisks.Value = append(host.VM.DataDisks.Value, attachment.Listed())
		host.Disks = append(host.Disks, stack.Disk{
			Name: name, Kind: stack.DataDisk, Size: attachment.Size, LUN: stack.Seen(attachment.LUN, origin),
			Attachment: stack.Seen(attachment.Listed(), origin), Claim: stack.Seen(stack.Claim{By: volume.Mount}, origin),
		})
		segment.Members = append(segment.Members, &stack.Device{Name: name, Path: "/dev/" + name, Kind: stack.WholeDisk, Size: attachment.Size})
		if i == 0 || attachment.Size < smallest {
			smallest = attachment.Size
		}
	}
	segment.Length = smallest * units.Bytes(len(volume.Disks))
	name := fmt.Sprintf("dm-%d", len(host.Volumes))
	device := &stack.Device{
		Name: name, Path: "/dev/" + name, Kind: stack.LogicalVolume, Size: segment.Length,
		Group: volume.Group, LV: volume.LV, Content: "xfs", Segments: []stack.Segment{segment}, Origin: origin,
	}
	if volume.Group != "" {
		device.Path = "/dev/" + volume.Group + "/" + volume.LV
	}
	host.Volumes = append(host.Volumes, stack.Volume{
		Mount: volume.Mount, Source: device.Path, FSType: "xfs", FileSystemID: name, Device: device, Directories: volume.Directories,
	})
}

// DiskName stands in for the kernel's name of a disk that is only described.
func DiskName(lun int) string { return fmt.Sprintf("lun%d", lun) }
