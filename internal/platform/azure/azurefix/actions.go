package azurefix

import (
	"slices"
	"strconv"

	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/report/emit"
)

// SetPerformance gives a disk the Tier or the Provisioned rate of Disk, online.
type SetPerformance struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
	// Lowers is true where the disk is meant to get slower.
	Lowers bool
}

// ShowDisks lists the VM's data disks as Azure knows them.
type ShowDisks struct {
	inAzure
	VM *stack.VM
}

// Reattach gives a data disk the caching of Disk, unless that is empty. Every
// other setting stays as Azure has it then, whatever the evidence showed.
type Reattach struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
	// SetAccelerator also gives it the Write Accelerator of Disk.
	SetAccelerator bool
	// Released is true if the host has let go of the disk, so that the VM may run.
	Released bool
}

// AddDisk creates an empty managed disk and attaches it.
type AddDisk struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
}

// onDisk is an action that needs no more than the disk as it shall be.
type onDisk struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
}

// The actions of a plan. Each is done if the disk is so already.
type (
	// CreateDisk is the first half of AddDisk.
	CreateDisk onDisk
	// Enlarge never shrinks a disk.
	Enlarge onDisk
	// SpeedUp is SetPerformance for a disk whose speed may be unknown: it leaves a higher figure as it is.
	SpeedUp onDisk
	// Park detaches a disk that is still too small, and keeps its settings in a file.
	Park onDisk
	// Unpark attaches it with those, and without a cache.
	Unpark onDisk
)

// Detach takes a disk from the VM, and keeps it.
type Detach struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
}

// Attach gives the VM a disk that exists.
type Attach struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
}

// SetDiskType converts a disk to the SKU of Disk.
type SetDiskType struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
}

// Snapshot takes an incremental snapshot of a disk.
type Snapshot struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
	// Ending stands in its name, before the time. Azure would answer a name that it knows with the old snapshot.
	Ending string
}

// Name is the snapshot's, up to the time.
func (s Snapshot) Name() fix.Word {
	return fix.Fill("%s-lun%s-%s-", nameOf(s.VM), fix.Text(strconv.Itoa(s.Disk.LUN)), fix.Text(s.Ending))
}

// Restore makes a disk like Disk from a snapshot, and attaches it in its place. It is only an example, for az.
type Restore struct {
	inAzure
	VM   *stack.VM
	Disk azurevm.Attachment
}

// SetOSDiskCaching changes the host cache of the OS disk.
type SetOSDiskCaching struct {
	inAzure
	VM      *stack.VM
	Caching azurevm.Caching
}

// AccelerateNetworking switches it on for all the VM's interfaces.
type AccelerateNetworking struct {
	inAzure
	VM *stack.VM
}

// ListSizes shows whether a size is on offer where the VM stands.
type ListSizes struct {
	inAzure
	VM   *stack.VM
	Size string
}

// Resize changes the VM's size and, unless Controller is empty, its disk controller.
type Resize struct {
	inAzure
	VM               *stack.VM
	Size, Controller string
}

// Power starts the VM, or stops and deallocates it.
type Power struct {
	inAzure
	VM *stack.VM
	On bool
}

// inAzure marks an action that Azure carries out.
type inAzure struct{ fix.IsRemote }

// API implements emit.Remote.
func (inAzure) API() emit.API { return api{} }

// api writes actions for az and the Az module.
type api struct{}

func (api) Tool() string { return "az" }

func (api) Write(step []fix.Action, inputs *emit.Inputs) (tool []emit.Line, module []emit.Command) {
	module = powerShell(step, inputs)
	var settings []Reattach
	for i, action := range step {
		tool = slices.Concat(tool, azGuard(inputs, action), emit.Do(az(inputs, action)...))
		if change, ok := action.(Reattach); ok {
			settings = append(settings, change)
		}
		// Settings that follow each other go in one request.
		if _, more := step[min(i+1, len(step)-1)].(Reattach); len(settings) > 0 && (!more || i == len(step)-1) {
			tool, settings = append(tool, emit.Do(azReattach(inputs, settings))...), nil
		}
	}
	return tool, module
}
