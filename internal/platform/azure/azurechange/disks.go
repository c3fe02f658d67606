// Package azurechange holds the changes that Azure makes to a VM and its disks.
package azurechange

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/whatif"
)

// Of turns a what-if of the disks into a change.
func Of(m *limits.Model, c whatif.Trial) *change.Change {
	return Disks(m, m.Host.DisksUnder(c.Disks), lists.Map(c.Apply(m).Host.DisksUnder(c.Disks), azurevm.Behind))
}

// Disks gives each disk the type, speed, cache mode and Write Accelerator of its attachment in wanted.
func Disks(m *limits.Model, disks []*stack.Disk, wanted []azurevm.Attachment) *change.Change {
	vm, now := m.Host.VM, lists.Map(disks, azurevm.Behind)
	names := lists.Map(disks, func(disk *stack.Disk) string { return disk.Name })
	kind, outage := change.OfDisks, change.None
	for i, was := range now {
		switch is := wanted[i]; {
		case is.SKU != was.SKU:
			kind, outage = change.OfDiskType, change.Machine
		case is.WriteAccelerator.Value != was.WriteAccelerator.Value:
			outage = change.Machine
		case is.Caching != was.Caching:
			outage = max(outage, change.Unmount)
		}
	}
	text := "Set " + differences(now, wanted) + "."
	target := change.Target{Kind: kind, Name: text}
	if err := barredBySharing(now, wanted); err != nil {
		return &change.Change{Target: target, Text: text, Outage: outage, Plan: func() (change.Work, error) { return change.Work{}, err }}
	}
	return change.New(target, text, outage, func() change.Work {
		work := change.Work{Apply: func(host *stack.Host) { setDisks(host, wanted) }}
		after := change.Copy(m.Host)
		work.Apply(after)
		noteEffect(&work, m, m.For(after), names, text)
		work.Confirm = []fix.Step{azurefix.ConfirmDisks(m.Host, disks)}
		if wanted[0].WriteAccelerator.Value && !now[0].WriteAccelerator.Value {
			settleRecovery(&work, vm, azurevm.RecoveryOfAccelerated)
		}
		forth, back := strings.TrimSuffix(text, ".")+". The disks keep all their other settings.", "Set "+differences(wanted, now)+" again."
		if lowers := slices.ContainsFunc(disks, func(disk *stack.Disk) bool {
			return limits.Falls(m.Rate(disk.Attachment.Value).Value.Rate, m.Rate(after.Disk(disk.Name).Attachment.Value).Value.Rate)
		}); outage == change.None && lowers {
			lower, raise := fix.Do(text+" Azure refuses this within 12 hours of a change of tier, or after four changes of a rate in a day."), fix.Do(back)
			for i, was := range now {
				if !was.SKU.Provisioned() {
					was.Tier = m.Rate(was.Listed()).Value.Tier
				}
				lower.Do, raise.Do = append(lower.Do, azurefix.SetPerformance{VM: vm, Disk: wanted[i], Lowers: true}), append(raise.Do, azurefix.SetPerformance{VM: vm, Disk: was})
			}
			// Last, so that the window's copies still have the old speed.
			work.Afterwards, work.Back.Online = []fix.Step{lower}, []fix.Step{raise}
			return work
		}
		if outage == change.None {
			work.Online = []fix.Step{fix.Do(text+prose.If(!now[0].SKU.Provisioned(), " A Premium SSD's tier can be lowered again after 12 hours."), actions(vm, now, wanted, false)...)}
			work.Back.Afterwards = []fix.Step{fix.Do(back + " The way back does not lower a disk's speed by itself.")}
			return work
		}
		work.Disks, work.Power = names, power(vm)
		work.Offline, work.Back.Offline = []fix.Step{fix.Do(forth, actions(vm, now, wanted, false)...)}, []fix.Step{fix.Do(back, actions(vm, wanted, now, false)...)}
		work.Released, work.ReleasedBack = []fix.Step{fix.Do(forth, actions(vm, now, wanted, true)...)}, []fix.Step{fix.Do(back, actions(vm, wanted, now, true)...)}
		if wanted[0].SKU.Provisioned() && !now[0].SKU.Provisioned() {
			oneWay(&work, vm, now, wanted)
		}
		return work
	})
}

// barredBySharing names what one VM's runbook cannot do to a disk that others have too.
func barredBySharing(now, wanted []azurevm.Attachment) error {
	const allMustStop = "LUN %d is shared, and Azure changes its %s only while no VM runs with it. Plan an outage of the whole cluster: deallocate all of its VMs, and %s"
	for i, was := range now {
		switch {
		case !was.Shared:
		case wanted[i].SKU != was.SKU:
			return fmt.Errorf(allMustStop, was.LUN, "type", "convert the disk once, with az disk update --sku "+wanted[i].SKU)
		case wanted[i].Tier != was.Tier:
			return fmt.Errorf(allMustStop, was.LUN, "tier", "give the disk "+cmp.Or(speedOf(wanted[i]), "the tier of its size"))
		case wanted[i].WriteAccelerator.Value && !was.WriteAccelerator.Value:
			return fmt.Errorf("LUN %d is shared, and Azure has no Write Accelerator for shared disks. Move the log to a shared Premium SSD v2 or Ultra Disk", was.LUN)
		}
	}
	return nil
}

// settleRecovery has a person decide first, where a change may end the VM's replication.
func settleRecovery(work *change.Work, vm *stack.VM, effect string) {
	if warning := azurevm.RecoveryWarning(vm, effect); warning != "" {
		work.Notes, work.Confirm = append(work.Notes, warning), append(work.Confirm, fix.ByHand(warning+" Go on only once you know how the VM would be recovered."))
	}
}

func power(vm *stack.VM) *change.Power {
	return &change.Power{
		Off: []fix.Action{azurefix.Power{VM: vm}}, On: []fix.Action{azurefix.Power{VM: vm, On: true}}, StillOff: []fix.Action{azurefix.ExpectDeallocated{VM: vm}},
	}
}

// setDisks goes by LUN, which the views from inside and outside share.
func setDisks(host *stack.Host, wanted []azurevm.Attachment) {
	for _, disk := range wanted {
		for i := range host.Disks {
			if own := &host.Disks[i]; own.Kind == stack.DataDisk && own.Attachment.Known && own.Attachment.Value.LUN == disk.LUN {
				own.Attachment.Value = disk.Listed()
			}
		}
		if i := slices.IndexFunc(host.VM.DataDisks.Value, func(listed stack.Attachment) bool { return listed.LUN == disk.LUN }); i >= 0 {
			host.VM.DataDisks.Value[i] = disk.Listed()
		}
	}
	if host.Outside != nil {
		setDisks(host.Outside, wanted)
	}
}

// noteEffect gives any change in price, and the ceilings that fall.
func noteEffect(work *change.Work, before, after *limits.Model, disks []string, text string) {
	work.Lowers = limits.Losses(limits.Lowered(before, after))
	was, wasKnown := whatif.DisksPrice(before, before.Host.DisksUnder(disks))
	is, isKnown := whatif.DisksPrice(after, after.Host.DisksUnder(disks))
	if is.Amount -= was.Amount; wasKnown && isKnown && is.Amount != 0 {
		work.Notes = append(work.Notes, strings.TrimSuffix(text, ".")+": "+limits.PriceText(stack.Seen(is, ""))+".")
	}
}

// actions takes a cache off before a conversion, since Premium SSD v2 has none, and sets the speed after it.
func actions(vm *stack.VM, from, to []azurevm.Attachment, released bool) []fix.Action {
	var settings, types, speeds []fix.Action
	for i, was := range from {
		is := to[i]
		reattach := azurefix.Reattach{VM: vm, Disk: is, SetAccelerator: is.WriteAccelerator.Value != was.WriteAccelerator.Value, Released: released}
		if is.Caching == was.Caching {
			reattach.Disk.Caching = ""
		}
		if reattach.Disk.Caching != "" || reattach.SetAccelerator {
			settings = append(settings, reattach)
		}
		if is.SKU != was.SKU {
			types = append(types, azurefix.SetDiskType{VM: vm, Disk: is})
		}
		if speedOf(is) != "" && speedOf(is) != speedOf(was) {
			speeds = append(speeds, azurefix.SetPerformance{VM: vm, Disk: is})
		}
	}
	return slices.Concat(settings, types, speeds)
}

func speedOf(disk azurevm.Attachment) string {
	switch {
	case disk.SKU.Provisioned() && disk.Provisioned.Known():
		return disk.Provisioned.String()
	case disk.SKU.Type() == azurevm.PremiumSSD && disk.Tier != "":
		return "performance tier " + disk.Tier
	}
	return ""
}

// differences puts in words what the disks have in to, and not in from.
func differences(from, to []azurevm.Attachment) string {
	var settings []string
	luns := map[string][]int{}
	for i, is := range to {
		was := from[i]
		var parts []string
		if is.SKU != was.SKU {
			parts = append(parts, "type "+string(is.SKU))
		}
		if speedOf(is) != speedOf(was) && (speedOf(is) != "" || is.SKU == was.SKU) {
			parts = append(parts, cmp.Or(speedOf(is), "the speed that comes with the size"))
		}
		if is.Caching != was.Caching {
			parts = append(parts, "caching "+cmp.Or(string(is.Caching), "as it was read"))
		}
		if is.WriteAccelerator.Value != was.WriteAccelerator.Value {
			parts = append(parts, "Write Accelerator "+prose.IfElse(is.WriteAccelerator.Value, "enabled", "disabled"))
		}
		if setting := prose.List(parts); setting != "" {
			settings, luns[setting] = lists.AppendNew(settings, setting), append(luns[setting], is.LUN)
		}
	}
	return strings.Join(lists.Map(settings, func(setting string) string {
		return fmt.Sprintf("%s on LUN %s", setting, prose.Ranges(luns[setting]))
	}), "; ")
}
