package emit

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"sapwood/internal/fix"
	"sapwood/internal/stack"
	"sapwood/internal/units"
)

// Names that the evidence lacks become placeholders, which Azure refuses.
func groupOf(vm *stack.VM) string  { return cmp.Or(vm.ResourceGroup, "<resource group>") }
func nameOf(vm *stack.VM) string   { return cmp.Or(vm.Name, "<VM name>") }
func regionOf(vm *stack.VM) string { return cmp.Or(vm.Location, "<region>") }

func diskName(disk stack.Attachment) string { return cmp.Or(disk.Name, "<disk name>") }

// diskGroup is the disk's own resource group, which need not be the VM's.
func diskGroup(vm *stack.VM, disk stack.Attachment) string {
	parts := strings.Split(disk.ID, "/")
	if len(parts) > 4 && strings.EqualFold(parts[3], "resourceGroups") && !strings.EqualFold(parts[4], vm.ResourceGroup) {
		return parts[4]
	}
	return groupOf(vm)
}

// azCommand keeps each option on a line with its value. It names the
// subscription, since the default one may hold a VM of the same name.
func azCommand(vm *stack.VM, verb string, optionsAndValues ...string) Command {
	if vm.Subscription != "" {
		optionsAndValues = append(optionsAndValues, "--subscription", vm.Subscription)
	}
	command := Command{"az " + verb}
	for i := 0; i < len(optionsAndValues); i += 2 {
		command = append(command, words(optionsAndValues[i:i+2]...).String())
	}
	return command
}

func azVM(vm *stack.VM, verb string, options ...string) Command {
	return azCommand(vm, "vm "+verb, append([]string{"-g", groupOf(vm), "-n", nameOf(vm)}, options...)...)
}

func azDisk(vm *stack.VM, disk stack.Attachment, verb string, options ...string) Command {
	return azCommand(vm, "disk "+verb, append([]string{"-g", diskGroup(vm, disk), "-n", diskName(disk)}, options...)...)
}

func az(action fix.Action) []Command {
	switch a := action.(type) {
	case fix.ShowDisks:
		return []Command{azVM(a.VM, "show", "-o", "tsv", "--query", "storageProfile.dataDisks[].[lun,name,caching]")}
	case fix.Reattach:
		// "az vm update --disk-caching" rejects valid LUNs in some versions.
		return []Command{azDetach(a.VM, a.Disk), azAttach(a.VM, a.Disk)}
	case fix.AddDisk:
		return []Command{azCreate(a.VM, a.Disk), azAttach(a.VM, a.Disk)}
	case fix.Detach:
		return []Command{azDetach(a.VM, a.Disk)}
	case fix.Attach:
		return []Command{azAttach(a.VM, a.Disk)}
	case fix.SetDiskType:
		return []Command{azDisk(a.VM, a.Disk, "update", "--sku", string(a.Disk.SKU))}
	case fix.SetPerformance:
		if a.Disk.SKU.Provisioned() {
			return []Command{azDisk(a.VM, a.Disk, "update", "--disk-iops-read-write", wholeIOPS(a.Disk), "--disk-mbps-read-write", wholeMBps(a.Disk))}
		}
		return []Command{azDisk(a.VM, a.Disk, "update", "--set", "tier="+a.Disk.Tier)}
	case fix.SetOSDiskCaching:
		return []Command{azVM(a.VM, "update", "--set", "storageProfile.osDisk.caching="+string(a.Caching))}
	case fix.AccelerateNetworking:
		list := azVM(a.VM, "show", "-o", "tsv", "--query", "networkProfile.networkInterfaces[].id")
		return []Command{append(list, "| az network nic update", "--ids @-", "--accelerated-networking true")}
	case fix.ListSizes:
		return []Command{azCommand(a.VM, "vm list-skus", "-l", regionOf(a.VM), "--size", a.Size, "-o", "table")}
	case fix.Resize:
		return azResize(a)
	case fix.Power:
		if a.On {
			return []Command{azVM(a.VM, "start")}
		}
		return []Command{azVM(a.VM, "deallocate")}
	default:
		return nil
	}
}

func azDetach(vm *stack.VM, disk stack.Attachment) Command {
	return azCommand(vm, "vm disk detach", "-g", groupOf(vm), "--vm-name", nameOf(vm), "--name", diskName(disk))
}

func azAttach(vm *stack.VM, disk stack.Attachment) Command {
	name := diskName(disk)
	if diskGroup(vm, disk) != groupOf(vm) {
		name = disk.ID
	}
	command := azCommand(vm, "vm disk attach", "-g", groupOf(vm), "--vm-name", nameOf(vm), "--name", name,
		"--lun", strconv.Itoa(disk.LUN), "--caching", string(cmp.Or(disk.Caching, stack.CacheNone)))
	if disk.WriteAccelerator.Value {
		command = append(command, "--enable-write-accelerator")
	}
	return command
}

func azCreate(vm *stack.VM, disk stack.Attachment) Command {
	options := []string{"-l", regionOf(vm), "--size-gb", fmt.Sprint(disk.Size.CeilIn(units.GiB)), "--sku", string(disk.SKU)}
	if vm.Zone != "" {
		options = append(options, "--zone", vm.Zone)
	}
	if disk.SKU.Provisioned() {
		options = append(options, "--disk-iops-read-write", wholeIOPS(disk), "--disk-mbps-read-write", wholeMBps(disk),
			"--logical-sector-size", sectorSize(disk))
	}
	if disk.Tier != "" {
		options = append(options, "--tier", disk.Tier)
	}
	if disk.PerformancePlus {
		options = append(options, "--performance-plus", "true")
	}
	return azDisk(vm, disk, "create", options...)
}

// sectorSize defaults to 512, which every database takes, and not to Azure's 4,096.
func sectorSize(disk stack.Attachment) string {
	return fmt.Sprint(int64(cmp.Or(disk.SectorSize, units.Sector)))
}

func wholeIOPS(disk stack.Attachment) string {
	return fmt.Sprintf("%.0f", float64(disk.Provisioned.IOPS))
}

func wholeMBps(disk stack.Attachment) string {
	return fmt.Sprintf("%.0f", disk.Provisioned.Throughput.In(units.MBps))
}

const bothControllers = "SCSI, NVMe"

func azResize(resize fix.Resize) []Command {
	if resize.Controller == "" {
		return []Command{azVM(resize.VM, "resize", "--size", resize.Size)}
	}
	return []Command{
		azDisk(resize.VM, resize.VM.OSDisk.Value, "update", "--set", "supportedCapabilities.diskControllerTypes="+bothControllers),
		azVM(resize.VM, "update", "--size", resize.Size, "--disk-controller-type", resize.Controller),
	}
}
