package azurefix

import (
	"fmt"

	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/report/emit"
)

func parameter(name, value string) string { return "-" + name + " " + emit.PowerShellLiteral(value) }

// psScript gathers one step's changes to a VM, to send them in one update.
type psScript struct {
	vm       *stack.VM
	commands []emit.Command
	editing  bool
	// read is true once $vm holds the VM.
	read   bool
	inputs *emit.Inputs
}

func powerShell(actions []fix.Action, inputs *emit.Inputs) []emit.Command {
	script := psScript{inputs: inputs}
	for _, action := range actions {
		script.add(action)
	}
	if script.editing {
		script.run(script.vm, "Update-AzVM", script.named("ResourceGroupName", groupOf(script.vm)), "-VM $vm")
	}
	return script.commands
}

func (s *psScript) run(vm *stack.VM, command ...string) {
	if s.vm == nil && azurevm.Of(vm).Subscription != "" {
		s.commands = append(s.commands, emit.Command{"$null = Set-AzContext", parameter("Subscription", azurevm.Of(vm).Subscription)})
	}
	s.vm, s.commands = vm, append(s.commands, command)
}

func (s *psScript) onVM(vm *stack.VM, cmdlet string) {
	s.run(vm, cmdlet, s.named("ResourceGroupName", groupOf(vm)), s.named("Name", nameOf(vm)))
}

func (s *psScript) onDisk(vm *stack.VM, disk azurevm.Attachment, cmdlet string, rest ...string) {
	s.run(vm, append([]string{cmdlet, s.named("ResourceGroupName", diskGroup(vm, disk)), s.named("DiskName", diskName(disk))}, rest...)...)
}

func (s *psScript) update(vm *stack.VM, disk azurevm.Attachment, settings ...string) {
	s.run(vm, append([]string{"$update = New-AzDiskUpdateConfig"}, settings...)...)
	s.onDisk(vm, disk, "Update-AzDisk", "-DiskUpdate $update")
}

func (s *psScript) named(name string, value fix.Word) string {
	return "-" + name + " " + s.inputs.PS(value)
}

func (s *psScript) withVM(vm *stack.VM, command ...string) {
	if !s.read {
		s.onVM(vm, "$vm = Get-AzVM")
	}
	s.read = true
	s.run(vm, command...)
}

func (s *psScript) edit(vm *stack.VM, command ...string) {
	s.editing = true
	s.withVM(vm, command...)
}

// readLUN puts the VM's entry for a LUN in $held.
func (s *psScript) readLUN(vm *stack.VM, lun int) {
	s.withVM(vm, "$held = $vm.StorageProfile.DataDisks", fmt.Sprint("| Where-Object Lun -eq ", lun))
}

// reattach always states Write Accelerator: left out, Set-AzVMDataDisk switches it off.
func (s *psScript) reattach(change Reattach) {
	command := emit.Command{"$vm = Set-AzVMDataDisk -VM $vm", fmt.Sprint("-Lun ", change.Disk.LUN)}
	if change.Disk.Caching != "" {
		command = append(command, "-Caching "+string(change.Disk.Caching))
	}
	accelerator := fmt.Sprint("$", change.Disk.WriteAccelerator.Value)
	if !change.SetAccelerator {
		s.readLUN(change.VM, change.Disk.LUN)
		accelerator = "([bool]$held.WriteAcceleratorEnabled)"
	}
	s.edit(change.VM, append(command, "-WriteAccelerator:"+accelerator)...)
}

func (s *psScript) attach(vm *stack.VM, disk azurevm.Attachment) {
	s.edit(vm, "$vm = Add-AzVMDataDisk -VM $vm", s.named("Name", diskName(disk)), "-CreateOption Attach", "-ManagedDiskId $disk.Id",
		fmt.Sprint("-Lun ", disk.LUN), s.named("Caching", cachingOf(disk)), fmt.Sprint("-WriteAccelerator:$", disk.WriteAccelerator.Value))
}

func (s *psScript) guard(action fix.Action) {
	refuse := func(condition, problem string) {
		s.commands = append(s.commands, emit.ThrowIf(emit.Command{condition}, problem))
	}
	switch a := action.(type) {
	case ExpectDeallocated:
		s.onVM(a.VM, "$now = Get-AzVM -Status")
		refuse("$now.Statuses.Code -notcontains 'PowerState/deallocated'", notDeallocated)
	case expectVM:
		if s.onVM(a.VM, "$now = Get-AzVM"); a.ID != "" {
			refuse("$now.VmId -ne "+emit.PowerShellLiteral(a.ID), otherVM)
		}
	case ExpectSize:
		s.withVM(a.VM, "$now = $vm.HardwareProfile.VmSize")
		refuse("$now -ne "+emit.PowerShellLiteral(a.VM.Size.Value), resized)
	case ExpectPlace:
		s.withVM(a.VM, `$now = "$($vm.Zones)/$($vm.HardwareProfile.VmSize)"`)
		refuse("$vm.Location -ne "+s.inputs.PS(regionOf(a.VM))+" -or $now -ne "+emit.PowerShellLiteral(a.VM.Zone+"/"+a.VM.Size.Value), elsewhere(a.VM))
	case ExpectUltra:
		s.withVM(a.VM, "$now = $vm.AdditionalCapabilities.UltraSSDEnabled")
		refuse("-not $now", noUltra)
	case ExpectDisk:
		s.readLUN(a.VM, a.LUN)
		refuse("$held.Name -ne "+s.inputs.PS(diskName(azurevm.Attachment{LUN: a.LUN, Name: a.Name})), otherDisk(a.LUN))
	case ExpectFreeLUN:
		s.readLUN(a.VM, a.LUN)
		refuse("$held", lunTaken(a.LUN))
	case ExpectFreeName:
		s.run(a.VM, "$now = Get-AzDisk", s.named("ResourceGroupName", groupOf(a.VM)))
		refuse("$now.Name -contains "+emit.PowerShellLiteral(a.Name), nameTaken)
	case ExpectNoFaster:
		s.onDisk(a.VM, a.Disk, "$now = Get-AzDisk")
		if a.Disk.SKU.Provisioned() {
			refuse("$now.DiskIOPSReadWrite -gt "+wholeIOPS(a.Disk)+" -or $now.DiskMBpsReadWrite -gt "+wholeMBps(a.Disk), fasterAlready)
		} else {
			refuse("[int]$now.Tier.Substring(1) -gt "+tierNumber(a.Disk), fasterAlready)
		}
	}
}

func (s *psScript) add(action fix.Action) {
	switch a := action.(type) {
	case ShowDisks:
		s.withVM(a.VM, "$vm.StorageProfile.DataDisks", "| Format-Table Lun,Name,Caching,WriteAcceleratorEnabled,DeleteOption")
	case Reattach:
		s.reattach(a)
	case AddDisk:
		s.add(CreateDisk(a))
		s.attach(a.VM, a.Disk)
	case CreateDisk:
		s.run(a.VM, s.diskConfig(a.VM, a.Disk)...)
		s.onDisk(a.VM, a.Disk, "$disk = New-AzDisk", "-Disk $config")
	case Enlarge:
		s.update(a.VM, a.Disk, "-DiskSizeGB "+gib(a.Disk))
	case SpeedUp:
		if !a.Disk.SKU.Provisioned() {
			s.add(SetPerformance{VM: a.VM, Disk: a.Disk})
			return
		}
		s.onDisk(a.VM, a.Disk, "$now = Get-AzDisk")
		s.update(a.VM, a.Disk, "-DiskIOPSReadWrite ([Math]::Max([long]$now.DiskIOPSReadWrite, [long]"+wholeIOPS(a.Disk)+"))",
			"-DiskMBpsReadWrite ([Math]::Max([long]$now.DiskMBpsReadWrite, [long]"+wholeMBps(a.Disk)+"))")
	case Park:
		s.readLUN(a.VM, a.Disk.LUN)
		s.run(a.VM, "$held | Select-Object WriteAcceleratorEnabled, DeleteOption | ConvertTo-Json | Set-Content", parkedIn(onDisk(a)))
		s.add(Detach(a))
	case Unpark:
		kept := parkedIn(onDisk(a))
		s.run(a.VM, emit.ThrowIf(emit.Command{"-not (Test-Path " + kept + ")"}, notParked(onDisk(a)))...)
		s.run(a.VM, "$kept = Get-Content -Raw", kept, "| ConvertFrom-Json")
		s.run(a.VM, "$more = if ($kept.DeleteOption) { @{ DeleteOption = $kept.DeleteOption } } else { @{} }")
		s.onDisk(a.VM, a.Disk, "$disk = Get-AzDisk")
		s.readLUN(a.VM, a.Disk.LUN)
		s.run(a.VM, "if ($held.Name -ne $disk.Name) { $vm = Add-AzVMDataDisk -VM $vm -Name $disk.Name -CreateOption Attach -ManagedDiskId $disk.Id", fmt.Sprint("-Lun ", a.Disk.LUN),
			"-Caching None -WriteAccelerator:([bool]$kept.WriteAcceleratorEnabled) @more; Update-AzVM", s.named("ResourceGroupName", groupOf(a.VM)), "-VM $vm }")
		s.run(a.VM, "Remove-Item", kept)
	case Attach:
		s.onDisk(a.VM, a.Disk, "$disk = Get-AzDisk")
		s.attach(a.VM, a.Disk)
	case Detach:
		s.edit(a.VM, "$vm = Remove-AzVMDataDisk -VM $vm", s.named("DataDiskNames", diskName(a.Disk)))
	case Snapshot:
		s.onDisk(a.VM, a.Disk, "$disk = Get-AzDisk")
		s.run(a.VM, append([]string{"$config = New-AzSnapshotConfig", "-SourceUri $disk.Id", "-Location $disk.Location", "-CreateOption Copy", "-Incremental"}, psClosed(a.VM)...)...)
		s.run(a.VM, "$null = New-AzSnapshot", s.named("ResourceGroupName", diskGroup(a.VM, a.Disk)), "-SnapshotName ("+s.inputs.Expression(a.Name())+" + [DateTime]::UtcNow.ToString('yyMMddHHmmss'))", "-Snapshot $config")
	case SetDiskType:
		update := []string{parameter("SkuName", string(a.Disk.SKU))}
		if a.Disk.SKU.Provisioned() && a.Disk.Provisioned.Known() {
			update = append(update, "-DiskIOPSReadWrite "+wholeIOPS(a.Disk), "-DiskMBpsReadWrite "+wholeMBps(a.Disk))
		}
		s.update(a.VM, a.Disk, update...)
	case SetPerformance:
		wanted := []string{parameter("Tier", a.Disk.Tier)}
		if a.Disk.SKU.Provisioned() {
			wanted = []string{"-DiskIOPSReadWrite " + wholeIOPS(a.Disk), "-DiskMBpsReadWrite " + wholeMBps(a.Disk)}
		}
		s.update(a.VM, a.Disk, wanted...)
	case SetOSDiskCaching:
		s.edit(a.VM, "$vm.StorageProfile.OsDisk.Caching =", emit.PowerShellLiteral(string(a.Caching)))
	case AccelerateNetworking:
		s.onVM(a.VM, "$vm = Get-AzVM")
		s.run(a.VM, "foreach ($id in $vm.NetworkProfile.NetworkInterfaces.Id) {", "$nic = Get-AzNetworkInterface -ResourceId $id;",
			"$nic.EnableAcceleratedNetworking = $true;", "$nic | Set-AzNetworkInterface }")
	case ListSizes:
		s.run(a.VM, "Get-AzComputeResourceSku", s.named("Location", regionOf(a.VM)), "| Where-Object Name -eq", emit.PowerShellLiteral(a.Size))
	case Resize:
		if a.Controller != "" {
			s.run(a.VM, "$disk = Get-AzDisk", s.named("ResourceGroupName", diskGroup(a.VM, azurevm.DiskOf(a.VM.OSDisk.Value))), s.named("DiskName", osDiskName(a.VM)))
			s.run(a.VM, "$disk.SupportedCapabilities =", "@{DiskControllerTypes = "+emit.PowerShellLiteral(bothControllers)+"}")
			s.run(a.VM, "$disk | Update-AzDisk")
			s.edit(a.VM, "$vm.StorageProfile.DiskControllerType =", emit.PowerShellLiteral(a.Controller))
		}
		s.edit(a.VM, "$vm.HardwareProfile.VmSize =", emit.PowerShellLiteral(a.Size))
	case Power:
		if a.On {
			s.onVM(a.VM, "Start-AzVM")
		} else {
			// Its question would take the next pasted line for the answer.
			s.onVM(a.VM, "Stop-AzVM -Force")
		}
	default:
		s.guard(action)
	}
}

func (s *psScript) diskConfig(vm *stack.VM, disk azurevm.Attachment) emit.Command {
	command := emit.Command{"$config = New-AzDiskConfig", s.named("Location", regionOf(vm)), "-CreateOption Empty",
		"-DiskSizeGB " + gib(disk), parameter("SkuName", string(disk.SKU))}
	if zone := zoneOf(vm, disk); zone != "" {
		command = append(command, parameter("Zone", zone))
	}
	command = append(command, psClosed(vm)...)
	if disk.SKU.Provisioned() {
		command = append(command, "-DiskIOPSReadWrite "+wholeIOPS(disk), "-DiskMBpsReadWrite "+wholeMBps(disk), "-LogicalSectorSize "+sectorSize(disk))
	}
	if disk.Tier != "" {
		command = append(command, parameter("Tier", disk.Tier))
	}
	if disk.PerformancePlus {
		command = append(command, "-PerformancePlus $true")
	}
	if set, kind := keyOf(vm); set != nil {
		command = append(command, s.named("DiskEncryptionSetId", set), "-EncryptionType "+kind)
	}
	return command
}

func psClosed(vm *stack.VM) []string {
	if !isClosed(vm) {
		return nil
	}
	return []string{"-NetworkAccessPolicy DenyAll", "-PublicNetworkAccess Disabled"}
}
