package emit

import (
	"cmp"
	"fmt"
	"strings"

	"sapwood/internal/fix"
	"sapwood/internal/stack"
	"sapwood/internal/term"
	"sapwood/internal/units"
)

// PowerShell ends a string at typographic quotes too.
var doubledQuotes = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")

func literal(text string) string { return "'" + doubledQuotes.Replace(term.Clean(text)) + "'" }

func parameter(name, value string) string { return "-" + name + " " + literal(value) }

// SelectSubscription opens each step, so that a step can be run alone.
const SelectSubscription = "Set-AzContext"

// psScript gathers one step's changes to a VM, to send them in one update.
type psScript struct {
	vm       *stack.VM
	commands []Command
	editing  bool
}

func powerShell(actions []fix.Action) []Command {
	var script psScript
	for _, action := range actions {
		script.add(action)
	}
	if script.editing {
		script.run(script.vm, "Update-AzVM", parameter("ResourceGroupName", groupOf(script.vm)), "-VM $vm")
	}
	return script.commands
}

func (s *psScript) run(vm *stack.VM, command ...string) {
	if s.vm == nil && vm.Subscription != "" {
		s.commands = append(s.commands, Command{SelectSubscription, parameter("Subscription", vm.Subscription)})
	}
	s.vm, s.commands = vm, append(s.commands, command)
}

func (s *psScript) onVM(vm *stack.VM, cmdlet string) {
	s.run(vm, cmdlet, parameter("ResourceGroupName", groupOf(vm)), parameter("Name", nameOf(vm)))
}

func (s *psScript) onDisk(vm *stack.VM, disk stack.Attachment, cmdlet string, rest ...string) {
	s.run(vm, append([]string{cmdlet, parameter("ResourceGroupName", diskGroup(vm, disk)), parameter("DiskName", diskName(disk))}, rest...)...)
}

func (s *psScript) edit(vm *stack.VM, command ...string) {
	if !s.editing {
		s.onVM(vm, "$vm = Get-AzVM")
	}
	s.editing = true
	s.run(vm, command...)
}

// settings always states Write Accelerator: left out, Set-AzVMDataDisk switches it off.
func settings(disk stack.Attachment) []string {
	parameters := []string{fmt.Sprint("-Lun ", disk.LUN), "-Caching " + string(cmp.Or(disk.Caching, stack.CacheNone))}
	if disk.WriteAccelerator.Value {
		return append(parameters, "-WriteAccelerator")
	}
	return parameters
}

func (s *psScript) attach(vm *stack.VM, disk stack.Attachment) {
	s.edit(vm, append([]string{"$vm = Add-AzVMDataDisk -VM $vm", parameter("Name", diskName(disk)),
		"-CreateOption Attach", "-ManagedDiskId $disk.Id"}, settings(disk)...)...)
}

func (s *psScript) add(action fix.Action) {
	switch a := action.(type) {
	case fix.ShowDisks:
		s.onVM(a.VM, "$vm = Get-AzVM")
		s.run(a.VM, "$vm.StorageProfile.DataDisks | Format-Table Lun,Name,Caching")
	case fix.Reattach:
		s.edit(a.VM, append([]string{"$vm = Set-AzVMDataDisk -VM $vm"}, settings(a.Disk)...)...)
	case fix.AddDisk:
		s.run(a.VM, diskConfig(a.VM, a.Disk)...)
		s.onDisk(a.VM, a.Disk, "$disk = New-AzDisk", "-Disk $config")
		s.attach(a.VM, a.Disk)
	case fix.Attach:
		s.onDisk(a.VM, a.Disk, "$disk = Get-AzDisk")
		s.attach(a.VM, a.Disk)
	case fix.Detach:
		s.edit(a.VM, "$vm = Remove-AzVMDataDisk -VM $vm", parameter("DataDiskNames", diskName(a.Disk)))
	case fix.SetDiskType:
		s.run(a.VM, "$update = New-AzDiskUpdateConfig", parameter("SkuName", string(a.Disk.SKU)))
		s.onDisk(a.VM, a.Disk, "Update-AzDisk", "-DiskUpdate $update")
	case fix.SetPerformance:
		wanted := []string{parameter("Tier", a.Disk.Tier)}
		if a.Disk.SKU.Provisioned() {
			wanted = []string{"-DiskIOPSReadWrite " + wholeIOPS(a.Disk), "-DiskMBpsReadWrite " + wholeMBps(a.Disk)}
		}
		s.run(a.VM, append([]string{"$update = New-AzDiskUpdateConfig"}, wanted...)...)
		s.onDisk(a.VM, a.Disk, "Update-AzDisk", "-DiskUpdate $update")
	case fix.SetOSDiskCaching:
		s.edit(a.VM, "$vm.StorageProfile.OsDisk.Caching =", literal(string(a.Caching)))
	case fix.AccelerateNetworking:
		s.onVM(a.VM, "$vm = Get-AzVM")
		s.run(a.VM, "foreach ($id in $vm.NetworkProfile.NetworkInterfaces.Id) {", "$nic = Get-AzNetworkInterface -ResourceId $id;",
			"$nic.EnableAcceleratedNetworking = $true;", "$nic | Set-AzNetworkInterface }")
	case fix.ListSizes:
		s.run(a.VM, "Get-AzComputeResourceSku", parameter("Location", regionOf(a.VM)), "| Where-Object Name -eq", literal(a.Size))
	case fix.Resize:
		if a.Controller != "" {
			s.onDisk(a.VM, a.VM.OSDisk.Value, "$disk = Get-AzDisk")
			s.run(a.VM, "$disk.SupportedCapabilities =", "@{DiskControllerTypes = "+literal(bothControllers)+"}")
			s.run(a.VM, "$disk | Update-AzDisk")
			s.edit(a.VM, "$vm.StorageProfile.DiskControllerType =", literal(a.Controller))
		}
		s.edit(a.VM, "$vm.HardwareProfile.VmSize =", literal(a.Size))
	case fix.Power:
		if a.On {
			s.onVM(a.VM, "Start-AzVM")
		} else {
			s.onVM(a.VM, "Stop-AzVM")
		}
	}
}

func diskConfig(vm *stack.VM, disk stack.Attachment) Command {
	command := Command{"$config = New-AzDiskConfig", parameter("Location", regionOf(vm)), "-CreateOption Empty",
		fmt.Sprint("-DiskSizeGB ", disk.Size.CeilIn(units.GiB)), parameter("SkuName", string(disk.SKU))}
	if vm.Zone != "" {
		command = append(command, parameter("Zone", vm.Zone))
	}
	if disk.SKU.Provisioned() {
		command = append(command, "-DiskIOPSReadWrite "+wholeIOPS(disk), "-DiskMBpsReadWrite "+wholeMBps(disk), "-LogicalSectorSize "+sectorSize(disk))
	}
	if disk.Tier != "" {
		command = append(command, parameter("Tier", disk.Tier))
	}
	if disk.PerformancePlus {
		command = append(command, "-PerformancePlus $true")
	}
	return command
}
