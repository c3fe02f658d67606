package azurefix

import (
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// ExpectDeallocated fails unless the VM is off.
type ExpectDeallocated struct {
	inAzure
	VM *stack.VM
}

// ExpectSize fails if the VM has been resized.
type ExpectSize struct {
	inAzure
	VM *stack.VM
}

// ExpectPlace fails unless the VM has its region, zone and size.
type ExpectPlace ExpectSize

// ExpectUltra fails unless the VM can have Ultra Disks.
type ExpectUltra ExpectSize

// ExpectDisk fails unless the LUN holds the named disk.
type ExpectDisk struct {
	inAzure
	VM   *stack.VM
	LUN  int
	Name string
}

// ExpectFreeLUN fails if the LUN holds a disk.
type ExpectFreeLUN struct {
	inAzure
	VM  *stack.VM
	LUN int
}

// ExpectFreeName fails if a disk has the name: creating it would change that disk.
type ExpectFreeName struct {
	inAzure
	VM   *stack.VM
	Name string
}

// ExpectNoFaster fails if the disk is faster already than Disk would make it.
type ExpectNoFaster struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
}

func expectDisk(vm *stack.VM, disk azurevm.Attachment) ExpectDisk {
	return ExpectDisk{VM: vm, LUN: disk.LUN, Name: disk.Name}
}

// Guards returns what must hold before an action, in whichever runbook it stands. They are comparable.
func (api) Guards(of fix.Action) []fix.Action {
	switch a := of.(type) {
	case Reattach:
		if a.Released {
			return []fix.Action{expectDisk(a.VM, a.Disk)}
		}
		return []fix.Action{ExpectDeallocated{VM: a.VM}, expectDisk(a.VM, a.Disk)}
	case Detach:
		return []fix.Action{expectDisk(a.VM, a.Disk)}
	case Attach:
		return []fix.Action{ExpectFreeLUN{VM: a.VM, LUN: a.Disk.LUN}}
	case AddDisk:
		return []fix.Action{ExpectFreeLUN{VM: a.VM, LUN: a.Disk.LUN}, ExpectFreeName{VM: a.VM, Name: a.Disk.Name}}
	case CreateDisk:
		return api{}.Guards(AddDisk(a))
	case SpeedUp:
		if a.Disk.SKU.Provisioned() {
			return nil
		}
		return []fix.Action{ExpectNoFaster(a)}
	case Park:
		return []fix.Action{ExpectDeallocated{VM: a.VM}, expectDisk(a.VM, a.Disk)}
	case SetPerformance:
		if a.Lowers {
			return []fix.Action{expectDisk(a.VM, a.Disk)}
		}
		return []fix.Action{expectDisk(a.VM, a.Disk), ExpectNoFaster{VM: a.VM, Disk: a.Disk}}
	case SetDiskType:
		return []fix.Action{ExpectDeallocated{VM: a.VM}, expectDisk(a.VM, a.Disk)}
	case Snapshot:
		return []fix.Action{ExpectDeallocated{VM: a.VM}, expectDisk(a.VM, a.Disk)}
	case Restore:
		return []fix.Action{ExpectDeallocated{VM: a.VM}}
	case SetOSDiskCaching:
		return []fix.Action{ExpectDeallocated{VM: a.VM}}
	case AccelerateNetworking:
		return []fix.Action{ExpectDeallocated{VM: a.VM}}
	case Resize:
		return []fix.Action{ExpectDeallocated{VM: a.VM}}
	default:
		return nil
	}
}

// Lasts is true for the one guard whose answer no step of a runbook changes.
func (api) Lasts(guard fix.Action) bool {
	_, ok := guard.(ExpectDisk)
	return ok
}
