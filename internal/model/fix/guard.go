package fix

import (
	"cmp"
	"fmt"

	"sapwood/internal/model/stack"
)

// A guard is an action that changes nothing, and fails if the host or Azure is
// no longer as the evidence showed it.

// ExpectNoLine fails if a command prints a line, or an error. Matching and
// Except are extended regular expressions; at most one is set.
type ExpectNoLine struct {
	action
	Of       Command
	Matching Word
	Except   string
	Problem  string
}

// ExpectClosed fails if a process has a device, a directory or a file below it open.
type ExpectClosed struct {
	action
	Path Word
}

// ExpectInFstab fails unless the line of fstab for a mount point is sound.
type ExpectInFstab struct {
	action
	Mount string
	// SameDevice also demands that the line names the device that is mounted now.
	SameDevice bool
}

// ExpectNoActiveCluster fails if Pacemaker runs, and is not in maintenance.
type ExpectNoActiveCluster struct{ action }

// ExpectDeallocated fails unless the VM is off.
type ExpectDeallocated struct {
	action
	VM *stack.VM
}

// ExpectSize fails if the VM has been resized.
type ExpectSize struct {
	action
	VM *stack.VM
}

// ExpectDisk fails unless the LUN holds the named disk.
type ExpectDisk struct {
	action
	VM   *stack.VM
	LUN  int
	Name string
}

// ExpectFreeLUN fails if the LUN holds a disk.
type ExpectFreeLUN struct {
	action
	VM  *stack.VM
	LUN int
}

// ExpectFreeName fails if a disk has the name: creating it would change that disk.
type ExpectFreeName struct {
	action
	VM   *stack.VM
	Name string
}

// ExpectNoFaster fails if the disk is faster already than Disk would make it.
type ExpectNoFaster struct {
	action
	VM   *stack.VM
	Disk stack.Attachment
}

func expectDisk(vm *stack.VM, disk stack.Attachment) ExpectDisk {
	return ExpectDisk{VM: vm, LUN: disk.LUN, Name: disk.Name}
}

// Guards returns what must hold before an action, in whichever runbook it stands. They are comparable.
func Guards(of Action) []Action {
	switch a := of.(type) {
	case Reattach:
		if a.Released {
			return []Action{expectDisk(a.VM, a.Disk)}
		}
		return []Action{ExpectDeallocated{VM: a.VM}, expectDisk(a.VM, a.Disk)}
	case Detach:
		return []Action{expectDisk(a.VM, a.Disk)}
	case Attach:
		return []Action{ExpectFreeLUN{VM: a.VM, LUN: a.Disk.LUN}}
	case AddDisk:
		return []Action{ExpectFreeLUN{VM: a.VM, LUN: a.Disk.LUN}, ExpectFreeName{VM: a.VM, Name: a.Disk.Name}}
	case SetPerformance:
		return []Action{expectDisk(a.VM, a.Disk), ExpectNoFaster{VM: a.VM, Disk: a.Disk}}
	case SetDiskType:
		return []Action{ExpectDeallocated{VM: a.VM}, expectDisk(a.VM, a.Disk)}
	case SetOSDiskCaching:
		return []Action{ExpectDeallocated{VM: a.VM}}
	case AccelerateNetworking:
		return []Action{ExpectDeallocated{VM: a.VM}}
	case Resize:
		return []Action{ExpectDeallocated{VM: a.VM}}
	default:
		return nil
	}
}

func lastingLink(disk *stack.Disk) string { return cmp.Or(disk.Link, disk.PathLink) }

// DevicePath is the disk's lasting link. A kernel name may have passed to another disk, so it is asked for.
func DevicePath(disk *stack.Disk) Word {
	return Known(lastingLink(disk), Input{"DISK_DEVICE", fmt.Sprintf("the present name under /dev of what was %s", disk.Label())})
}

// expectIdle fails if anything is mounted from a disk, is mapped onto it or has it open.
func expectIdle(disk Word) []Action {
	return []Action{
		ExpectNoLine{Of: Run("lsblk", "-nro", "TYPE,MOUNTPOINT").With(disk), Except: "^(disk|part) ?$", Problem: "The disk is in use, or not there."},
		ExpectClosed{Path: disk},
	}
}

// ExpectBlank fails unless a disk is idle, and its first MiB all zeros.
func ExpectBlank(disk Word) []Action {
	return append(expectIdle(disk), Run("cmp", "-n", "1048576").With(disk).And("/dev/zero"))
}

// ExpectEmpty fails if there is anything but directories below a directory.
func ExpectEmpty(dir string) Action {
	return ExpectNoLine{Of: Run("find", dir, "-not", "-type", "d", "-print", "-quit"), Problem: "A mount would hide what has been written there."}
}
