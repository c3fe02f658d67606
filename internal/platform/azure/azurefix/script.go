package azurefix

import (
	"io"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/report/emit"
)

// Steps take a VM from the disks that it had to those of a planned host. None lowers a figure.
func Steps(had []azurevm.Attachment, host *stack.Host) []fix.Step {
	vm := host.VM
	confirm := fix.Do("Confirm that the VM is the one that was planned for.", ExpectPlace{VM: vm})
	var steps []fix.Step
	add := func(say string, actions ...fix.Action) {
		if len(steps) == 0 || steps[len(steps)-1].Say != say {
			steps = append(steps, fix.Do(say))
		}
		steps[len(steps)-1].Do = append(steps[len(steps)-1].Do, actions...)
	}
	for i := range host.Disks {
		if host.Disks[i].Kind != stack.DataDisk || !host.Disks[i].Attachment.Known {
			continue
		}
		disk := azurevm.Behind(&host.Disks[i])
		at := slices.IndexFunc(had, func(was azurevm.Attachment) bool { return was.LUN == disk.LUN })
		if at < 0 {
			if disk.SKU.Type() == azurevm.UltraDisk {
				confirm.Do = lists.AppendNew(confirm.Do, fix.Action(ExpectUltra{VM: vm}))
			}
			add(host.Disks[i].Claim.Value.By, CreateDisk{VM: vm, Disk: disk}, Attach{VM: vm, Disk: disk})
			continue
		}
		switch was := had[at]; {
		case azurevm.DetachesToGrow(was, disk.Size):
			add("NEEDS DOWNTIME, and ends host caching. Start the VM only after the whole script has succeeded.",
				Park{VM: vm, Disk: disk}, Enlarge{VM: vm, Disk: disk}, Unpark{VM: vm, Disk: disk})
		case disk.Size > was.Size:
			add("Enlarge.", Enlarge{VM: vm, Disk: disk})
		}
		if was := had[at]; disk.SKU.Provisioned() && disk.Provisioned != was.Provisioned || disk.Tier != "" && disk.Tier != was.Tier {
			add("Speed up.", SpeedUp{VM: vm, Disk: disk})
		}
	}
	return append([]fix.Step{confirm}, steps...)
}

// AzScript writes steps for azure-cli, in ksh or bash.
func AzScript(w io.Writer, title string, steps []fix.Step) error {
	return emit.WriteRemote(w, title, `For bash or ksh, after "az login". The VM must exist.`, steps, false)
}

// PowerShellScript writes them for the Az module.
func PowerShellScript(w io.Writer, title string, steps []fix.Step) error {
	return emit.WriteRemote(w, title, "For the Az module, after Connect-AzAccount. The VM must exist.", steps, true)
}
