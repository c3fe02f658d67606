package azurefix

import (
	"fmt"

	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/report/emit"
)

// expectVM fails unless Azure knows the VM, and under that ID if there is one.
type expectVM struct {
	inAzure
	VM *stack.VM
	ID string
}

// Identify is uncertain without an ID or a subscription, since the default one may hold a VM of the same name.
func (api) Identify(host *stack.Host) (guard fix.Action, certain bool) {
	return expectVM{VM: host.VM, ID: host.Identity.VMID}, host.Identity.VMID != "" || azurevm.Of(host.VM).Subscription != ""
}

// Done knows the actions that move or copy a disk. Every other states what shall be, and Azure takes it twice.
func (api) Done(action fix.Action, inputs *emit.Inputs) (tool, module emit.Command) {
	// reaches is the condition that a disk's figure is no lower, by its name in az's answers and in the module's.
	reaches := func(a onDisk, query, property, least string) (tool, module emit.Command) {
		return emit.Command{"now=$(" + azDisk(inputs, a.VM, a.Disk, "show", "--query", query).String(), `-o tsv) && [ "${now#P}" -ge ` + least + " ]"},
			emit.Command{"[long]((" + psDisk(inputs, a.VM, a.Disk) + ")." + property + " -replace 'P') -ge " + least}
	}
	switch a := action.(type) {
	case CreateDisk:
		list := azCommand(a.VM, "disk list", emit.Command{"-g " + inputs.Sh(groupOf(a.VM))}, "--query", "[].join(' ', [name, sku.name, to_string("+sizeQuery+")])")
		alike := fix.Text(fmt.Sprint(a.Disk.Name, " ", a.Disk.SKU, " ", gib(a.Disk)))
		return append(list, "-o tsv | grep -qixF --", inputs.Sh(alike)), emit.Command{"@(Get-AzDisk -ResourceGroupName", inputs.PS(groupOf(a.VM)),
			`| ForEach-Object { "$($_.Name) $($_.Sku.Name) $($_.DiskSizeGB)" }) -contains`, inputs.PS(alike)}
	case Snapshot: // a disk that is converted has had its own, and Azure refuses another while it copies
		return append(azDisk(inputs, a.VM, a.Disk, "show", "--query", "sku.name"), "-o tsv | grep -qixE 'PremiumV2_LRS|UltraSSD_LRS'"),
			emit.Command{"(" + psDisk(inputs, a.VM, a.Disk) + ").Sku.Name -in 'PremiumV2_LRS', 'UltraSSD_LRS'"}
	case Enlarge:
		return reaches(onDisk(a), sizeQuery, "DiskSizeGB", gib(a.Disk))
	case SpeedUp:
		if !a.Disk.SKU.Provisioned() {
			return reaches(onDisk(a), "tier", "Tier", tierNumber(a.Disk))
		}
		tool, module = reaches(onDisk(a), iopsQuery, "DiskIOPSReadWrite", wholeIOPS(a.Disk))
		toolToo, moduleToo := reaches(onDisk(a), mbpsQuery, "DiskMBpsReadWrite", wholeMBps(a.Disk))
		return append(append(tool, "&&"), toolToo...), append(append(module, "-and"), moduleToo...)
	case Park:
		tool, module = reaches(onDisk(a), sizeQuery, "DiskSizeGB", gib(a.Disk))
		toolGone, moduleGone := api{}.Done(Detach(a), inputs)
		kept := parkedIn(onDisk(a))
		return append(tool, "|| { [ -f "+kept+" ] &&", toolGone.String()+"; }"), append(module, "-or ((Test-Path "+kept+") -and", moduleGone.String()+")")
	case Unpark:
		tool, module = holds(inputs, a.VM, a.Disk)
		return append(tool, "&& [ ! -f "+parkedIn(onDisk(a))+" ]"), append(module, "-and -not (Test-Path "+parkedIn(onDisk(a))+")")
	case AddDisk:
		return holds(inputs, a.VM, a.Disk)
	case Attach:
		return holds(inputs, a.VM, a.Disk)
	case Detach:
		// The assignment keeps a question that fails from counting as an empty LUN.
		return emit.Command{"now=$(" + atLUN(inputs, a.VM, a.Disk.LUN).String(), `-o tsv) && [ -z "$now" ]`},
			emit.Command{"-not", psAtLUN(inputs, a.VM, a.Disk.LUN)}
	default:
		return nil, nil
	}
}

func holds(inputs *emit.Inputs, vm *stack.VM, disk azurevm.Attachment) (tool, module emit.Command) {
	return append(atLUN(inputs, vm, disk.LUN), "-o tsv | grep -qixF --", inputs.Sh(diskName(disk))),
		emit.Command{psAtLUN(inputs, vm, disk.LUN) + ".Name -eq", inputs.PS(diskName(disk))}
}

func psAtLUN(inputs *emit.Inputs, vm *stack.VM, lun int) string {
	return fmt.Sprintf("((%s).StorageProfile.DataDisks | Where-Object Lun -eq %d)", psVM(inputs, vm), lun)
}

// IsOff goes by the state in which Azure changes a VM.
func (api) IsOff(vm *stack.VM, inputs *emit.Inputs) (tool, module emit.Command) {
	return append(azVM(inputs, vm, "get-instance-view", "--query", "instanceView.statuses[].code", "-o", "tsv"), "| grep -qixF PowerState/deallocated"),
		emit.Command{"(" + psVM(inputs, vm), "-Status).Statuses.Code -contains 'PowerState/deallocated'"}
}

// parkedIn names the file of a parked disk's settings. It needs no quotes.
func parkedIn(a onDisk) string {
	return fmt.Sprintf("sapwood-%s-lun%d.settings", notInLabel.ReplaceAllString(a.VM.Name, "_"), a.Disk.LUN)
}

func psDisk(inputs *emit.Inputs, vm *stack.VM, disk azurevm.Attachment) string {
	return "Get-AzDisk -ResourceGroupName " + inputs.PS(diskGroup(vm, disk)) + " -DiskName " + inputs.PS(diskName(disk))
}

func psVM(inputs *emit.Inputs, vm *stack.VM) string {
	return "Get-AzVM -ResourceGroupName " + inputs.PS(groupOf(vm)) + " -Name " + inputs.PS(nameOf(vm))
}

// Spent is true of a free name: a run that was killed may have created the disk, and not attached it.
func (api) Spent(guard fix.Action) bool {
	_, ok := guard.(ExpectFreeName)
	return ok
}
