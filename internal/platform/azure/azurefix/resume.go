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

// Done knows the actions that move a disk. Every other states what shall be, and Azure takes it twice.
func (api) Done(action fix.Action, inputs *emit.Inputs) (tool, module emit.Command) {
	switch a := action.(type) {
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

func psVM(inputs *emit.Inputs, vm *stack.VM) string {
	return "Get-AzVM -ResourceGroupName " + inputs.PS(groupOf(vm)) + " -Name " + inputs.PS(nameOf(vm))
}

// Spent is true of a free name: a run that was killed may have created the disk, and not attached it.
func (api) Spent(guard fix.Action) bool {
	_, ok := guard.(ExpectFreeName)
	return ok
}
