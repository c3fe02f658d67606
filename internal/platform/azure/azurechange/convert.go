package azurechange

import (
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
	return "LUN " + prose.Ranges(lists.Map(disks, func(disk azurevm.Attachment) int { return disk.LUN }))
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
		noteEffect(&work, m, m.For(after), work.Disks, text)
		work.Notes = append(work.Notes, "Premium SSD v2 has no host cache and no bursting: every read goes to the disks, at their provisioned rate.")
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
		oneWay(&work, vm, now, wanted)
		return work
	})
}

// oneWay gives a conversion that Azure does not undo its snapshots, and a way back by them.
func oneWay(work *change.Work, vm *stack.VM, now, wanted []azurevm.Attachment) {
	kind := wanted[0].SKU.Title()
	work.OneWay = "The conversion to " + kind + " cannot be undone in place: going back takes new disks from snapshots and, once the database has run, a second outage that may last hours. " +
		"Azure copies the converted disks in the background, which may outlast the window, and they are slower until then."
	// They are part of the conversion's step, so that a second try, after the VM has run again, takes new ones.
	convert := &work.Offline[len(work.Offline)-1]
	convert.Say += " Each first gets a snapshot, which is billed until you delete it."
	convert.Do = append(lists.Map(now, func(disk azurevm.Attachment) fix.Action {
		return azurefix.Snapshot{VM: vm, Disk: disk, Ending: "before"}
	}), convert.Do...)
	work.Afterwards = []fix.Step{fix.Do("Expect the converted disks to be slower until az disk show gives a completionPercent of 100.")}
	example := " The report has the commands for " + LUNs(now[:1]) + "."
	fresh := fix.ByHand("Skip this if the database has not run since the snapshots named *-before-*, whose names end in their time in UTC. " +
		"Else they are stale: take a new one of each converted disk, and wait until its completionPercent is 100." + example)
	restore := fix.ByHand("Azure converts no " + kind + " back. For each disk that az disk show gives as " + string(wanted[0].SKU) +
		", make a disk from its newest snapshot, and attach it in its place. In the end, see to " + differences(wanted, now) + "." + example)
	fresh.Example, restore.Example = []fix.Action{azurefix.Snapshot{VM: vm, Disk: wanted[0], Ending: "after"}}, []fix.Action{azurefix.Restore{VM: vm, Disk: now[0]}}
	work.Back.Offline = []fix.Step{fresh, restore}
	work.Back.Afterwards = []fix.Step{fix.Do("The detached " + kind + " disks and all snapshots are billed until you delete them. Do so only after a good backup.")}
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
