// Package azurevm holds what only Azure says of a VM and its disks.
package azurevm

import (
	"strconv"
	"strings"

	"sapwood/internal/model/stack"
)

// Platform names Azure in JSON.
const Platform stack.Platform = "azure"

// Facts are Azure's part of a stack.VM. Copies of the VM share them.
type Facts struct {
	ResourceGroup, Subscription string
	AcceleratedNetworking       stack.Fact[[]Interface]
	// SomeDisks is true if the VM may have more data disks than are listed.
	SomeDisks bool
	// ExportedGeneration is what Azure says. GenerationOf also asks the guest.
	ExportedGeneration stack.Fact[Generation]
	// InSet is true for a VM in an availability set. The metadata service does not tell.
	InSet  stack.Fact[bool]
	Traits Traits
}

// Of returns a VM's facts. Those of another cloud's VM, or of none, are all unknown.
func Of(vm *stack.VM) *Facts {
	if vm != nil {
		if facts, ok := vm.Own.(*Facts); ok {
			return facts
		}
	}
	return &Facts{}
}

// Is includes a host that may be an Azure VM, and whose metadata service was silent.
func Is(host *stack.Host) bool { return host.VM != nil && host.VM.Own == Of(host.VM) }

// Interface is a synthetic network interface.
type Interface struct {
	Name, MAC   string
	Accelerated bool
}

// Generation is a VM's Hyper-V generation, which no resize changes.
type Generation int

// The generations: 1 boots through BIOS, and 2 through UEFI.
const (
	Generation1 Generation = 1
	Generation2 Generation = 2
)

// GenerationOf is the Hyper-V generation of an Azure VM.
func GenerationOf(h *stack.Host) stack.Fact[Generation] {
	switch {
	case !Is(h):
		return stack.Missing[Generation]("this is no Azure VM")
	case h.Tuning != nil && stack.Is(h.Tuning.Boot.UEFI, true):
		return stack.Seen(Generation2, "a boot through UEFI")
	case h.Tuning != nil && stack.Is(h.Tuning.Boot.UEFI, false):
		return stack.Seen(Generation1, "a boot without UEFI")
	case Of(h.VM).ExportedGeneration.Known:
		return Of(h.VM).ExportedGeneration
	case h.VM.NVMe:
		return stack.Seen(Generation2, "its NVMe controller")
	default:
		return stack.Missing[Generation](`no input shows the VM's generation: add the output of "az disk list"`)
	}
}

// FirstDataNamespace is the NVMe namespace of LUN 0 on Azure. Namespace 1 is the OS disk.
const FirstDataNamespace = 2

// LinkForLUN is the link that udev will make for a data disk at the LUN, by the
// pattern of the links that the host's data disks have. Azure's own go first.
func LinkForLUN(h *stack.Host, lun int) stack.Fact[string] {
	stem := func(link string) string { return strings.TrimRight(link, "0123456789") }
	found := stack.Missing[string]("no data disk of the host has a link that shows its LUN")
	for _, disk := range h.Disks {
		switch {
		case !disk.LUN.Known:
		case strings.HasPrefix(disk.Link, "/dev/disk/azure/"):
			return stack.Seen(stem(disk.Link)+strconv.Itoa(lun), disk.Link)
		case disk.PathLink != "" && disk.NVMe:
			found = stack.Seen(stem(disk.PathLink)+strconv.Itoa(lun+FirstDataNamespace), disk.PathLink)
		case disk.PathLink != "":
			found = stack.Seen(stem(disk.PathLink)+strconv.Itoa(lun), disk.PathLink)
		}
	}
	return found
}
