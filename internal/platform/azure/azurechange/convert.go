package azurechange

import (
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
)

// LUNs names disks in prose.
func LUNs(disks []azurevm.Attachment) string {
	luns := slices.Sorted(slices.Values(lists.Map(disks, func(disk azurevm.Attachment) int { return disk.LUN })))
	return "LUN " + strings.Join(lists.Map(luns, strconv.Itoa), ", ")
}

// ToPremiumV2 converts disks in place, as Microsoft's page disks-convert-types has it.
func ToPremiumV2(m *limits.Model, disks []*stack.Disk, wanted []azurevm.Attachment) *change.Change {
	text := "Convert " + LUNs(wanted) + " to Premium SSD v2."
	return change.New(change.Target{Kind: change.OfDiskType, Name: text}, text, change.Machine, func() change.Work {
		vm, now := m.Host.VM, lists.Map(disks, azurevm.Behind)
		work := change.Work{Power: power(vm), Apply: func(host *stack.Host) { setDisks(host, wanted) }}
		work.Disks = lists.Map(disks, func(disk *stack.Disk) string { return disk.Name })
		after := change.Copy(m.Host)
		work.Apply(after)
		work.Notes = []string{effect(m, m.For(after), work.Disks, text), "Premium SSD v2 has no host cache and no bursting: every read goes to the disks, at their provisioned rate."}
		work.Confirm = []fix.Step{azurefix.ConfirmDisks(m.Host, disks), confirmConvertible(m.Host, disks)}
		// PowerShell sends a step's changes to the VM last, so the caches need a step before the conversion.
		uncache := fix.Do("Take the host cache and Write Accelerator off the disks that become Premium SSD v2.")
		convert := fix.Do("Convert the disks: " + differences(now, wanted) + ".")
		for i, disk := range wanted {
			if now[i].Caching != azurevm.CacheNone || now[i].WriteAccelerator.Value {
				uncache.Do = append(uncache.Do, azurefix.Reattach{VM: vm, Disk: disk, SetAccelerator: now[i].WriteAccelerator.Value})
			}
			convert.Do = append(convert.Do, azurefix.SetDiskType{VM: vm, Disk: disk})
		}
		work.Offline = append(lists.Filter([]fix.Step{uncache}, func(step fix.Step) bool { return len(step.Do) > 0 }), convert)
		work.Afterwards = []fix.Step{fix.Do("Expect the converted disks to be slower until az disk show gives a completionPercent of 100.")}
		work.Back.Offline = []fix.Step{fix.ByHand("Azure converts no Premium SSD v2 back. Take an incremental snapshot of each converted disk, make a Premium SSD from it, " +
			"and attach that in its place. Then all have " + differences(wanted, now) + ".")}
		return work
	})
}

// confirmConvertible asks for what no input shows. Azure would refuse only once the VM is off.
func confirmConvertible(host *stack.Host, disks []*stack.Disk) fix.Step {
	var unseen []string
	for _, disk := range disks {
		_, more := azurevm.V2Obstacles(host, disk)
		unseen = lists.AppendNew(unseen, more...)
	}
	return fix.ByHand("Rule out for " + LUNs(lists.Map(disks, azurevm.Behind)) + " what stops a conversion, and no input shows: " + prose.List(unseen) + ". " +
		"Azure changes a disk's type only twice a day, and converts 50 disks at a time in a subscription's region. " +
		"If a disk has a performance tier or performance plus that this report lacks, add the output of \"az disk list\" and start again.")
}
