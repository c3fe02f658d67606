package azurefix

import (
	"fmt"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

func groupOf(vm *stack.VM) fix.Word {
	return fix.Known(azurevm.Of(vm).ResourceGroup, fix.Input{Name: "RESOURCE_GROUP", Means: "the VM's resource group"})
}

func nameOf(vm *stack.VM) fix.Word {
	return fix.Known(vm.Name, fix.Input{Name: "VM_NAME", Means: "the VM's name in Azure"})
}

func regionOf(vm *stack.VM) fix.Word {
	return fix.Known(vm.Location, fix.Input{Name: "REGION", Means: "the VM's region, such as westeurope"})
}

func diskName(disk azurevm.Attachment) fix.Word {
	if disk.Name != "" {
		return fix.Text(disk.Name)
	}
	return fix.Ask(fmt.Sprint("DISK_AT_LUN_", disk.LUN), fmt.Sprint("Azure's name of the disk at LUN ", disk.LUN))
}

func osDiskName(vm *stack.VM) fix.Word {
	return fix.Known(vm.OSDisk.Value.Name, fix.Input{Name: "OS_DISK", Means: "Azure's name of the OS disk"})
}

func cachingOf(disk azurevm.Attachment) fix.Word {
	return fix.Known(string(disk.Caching), fix.Input{Name: "CACHING", Means: "the cache mode that the disk had"})
}

func zoneOf(vm *stack.VM, disk azurevm.Attachment) string {
	return prose.If(!disk.SKU.ZoneRedundant(), vm.Zone)
}

func isClosed(vm *stack.VM) bool { return azurevm.Of(vm).Traits.Anywhere(azurevm.Closed) }

// keyOf returns the disk encryption set and its type that a new disk needs to be as safe as the others, or nil.
func keyOf(vm *stack.VM) (set fix.Word, kind string) {
	traits := azurevm.Of(vm).Traits
	if !traits.Anywhere(azurevm.CustomerKey) {
		return nil, ""
	}
	return fix.Ask("DISK_ENCRYPTION_SET", "the ID of the disk encryption set for new disks (encryption.diskEncryptionSetId in az disk show of an old one)"),
		prose.IfElse(traits.Anywhere(azurevm.DoubleEncrypted), "EncryptionAtRestWithPlatformAndCustomerKeys", "EncryptionAtRestWithCustomerKey")
}

// inOtherGroup returns the disk's own resource group, or "" if it is the VM's.
func inOtherGroup(vm *stack.VM, disk azurevm.Attachment) string {
	parts := strings.Split(disk.ID, "/")
	if len(parts) > 4 && strings.EqualFold(parts[3], "resourceGroups") && !strings.EqualFold(parts[4], azurevm.Of(vm).ResourceGroup) {
		return parts[4]
	}
	return ""
}

func diskGroup(vm *stack.VM, disk azurevm.Attachment) fix.Word {
	if group := inOtherGroup(vm, disk); group != "" {
		return fix.Text(group)
	}
	return groupOf(vm)
}
