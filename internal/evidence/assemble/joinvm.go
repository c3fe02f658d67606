package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azureexport"
)

// vmJoin makes one VM of all that the inputs say about it, the newest first.
type vmJoin struct {
	*referee
	azure *resources
	views []sighting[*stack.VM]
	vm    *stack.VM
}

func joinVM(joined *collect.Facts, inputs []*collect.Facts, azure *resources, r *referee) {
	j := vmJoin{referee: r, azure: azure}
	var nics []string
	for _, facts := range inputs {
		if facts.Host.VM != nil {
			j.views = append(j.views, sighting[*stack.VM]{facts.Host.VM, facts.Source})
		}
		if nics == nil {
			nics = facts.NICs
		}
	}
	if len(j.views) == 0 {
		return
	}
	vm := *j.views[0].value
	j.vm, joined.Host.VM = &vm, &vm
	j.joinNames()
	j.joinSize()
	j.joinOSDisk()
	j.joinDataDisks()
	j.joinInterfaces(nics)

	host := &joined.Host
	if vm.DataDisks.Known {
		host.Gaps = slices.DeleteFunc(host.Gaps, func(gap string) bool { return gap == joined.PlatformGap })
	}
	if vm.Deallocated {
		host.Gaps = append(host.Gaps, "The VM is deallocated.")
	}
	untyped := func(disk stack.Attachment) bool {
		return disk.ID != "" && disk.Conflict == "" && (disk.SKU == "" || disk.Size == 0)
	}
	if joined.View == collect.Outside && slices.ContainsFunc(vm.DataDisks.Value, untyped) {
		host.Gaps = append(host.Gaps, `Azure gives no type or size for some disks, as it does while a VM is deallocated: add the output of "az disk list".`)
	}
	host.Gaps = append(host.Gaps, j.gaps...)
	for _, source := range j.sources {
		if !slices.Contains(host.Sources, source.File()) {
			host.Sources = append(host.Sources, source.File())
		}
	}
}

func (j *vmJoin) joinNames() {
	vm := j.vm
	for _, view := range j.views[1:] {
		vm.Name, vm.ResourceGroup = cmp.Or(vm.Name, view.value.Name), cmp.Or(vm.ResourceGroup, view.value.ResourceGroup)
		vm.Subscription = cmp.Or(vm.Subscription, view.value.Subscription)
		vm.Location, vm.Zone = cmp.Or(vm.Location, view.value.Location), cmp.Or(vm.Zone, view.value.Zone)
		if !vm.ExportedGeneration.Known {
			vm.ExportedGeneration = view.value.ExportedGeneration
		}
		if !vm.Database.Known {
			vm.Database = view.value.Database
		}
		if !vm.Purpose.Known {
			vm.Purpose = view.value.Purpose
		}
	}
}

func (j *vmJoin) joinSize() {
	if len(j.views) == 1 {
		return
	}
	spellings := map[string]string{} // letter case is no difference
	size, _ := settle(j.referee, "the VM size", j.views, func(vm *stack.VM) string {
		key := strings.ToLower(vm.Size.Value)
		spellings[key] = cmp.Or(spellings[key], vm.Size.Value)
		return spellings[key]
	})
	if size.Asked() {
		j.vm.Size = size
	}
}

func (j *vmJoin) joinOSDisk() {
	var seen []sighting[stack.Attachment]
	for _, view := range j.views {
		if view.value.OSDisk.Known {
			if len(seen) == 0 {
				j.vm.OSDisk = view.value.OSDisk
			}
			seen = append(seen, sighting[stack.Attachment]{view.value.OSDisk.Value, view.source})
		}
	}
	if len(seen) > 0 {
		disk := j.joinAttachment("the OS disk", seen)
		j.vm.OSDisk = stack.Seen(disk, cmp.Or(disk.Origin, j.vm.OSDisk.Origin))
		if own := j.azure.disksLike(disk, j.vm); len(own) > 0 && !j.vm.ExportedGeneration.Known {
			j.vm.ExportedGeneration = own[0].value.Generation
		}
	}
}

// joinDataDisks takes the LUNs of the first list, and of those that may be as new.
func (j *vmJoin) joinDataDisks() {
	lists := slices.DeleteFunc(slices.Clone(j.views), func(view sighting[*stack.VM]) bool { return !view.value.DataDisks.Known })
	if len(lists) == 0 {
		return
	}
	var luns []int
	byLUN := map[int][]sighting[stack.Attachment]{}
	for _, list := range lists {
		for _, disk := range list.value.DataDisks.Value {
			switch first := lists[0].source; {
			case byLUN[disk.LUN] != nil:
			case sameAge(list.source, first), first.Dated() != list.source.Dated() && !supersedes(first, list.source):
				luns = append(luns, disk.LUN)
			default:
				j.disagree(fmt.Sprint("LUN ", disk.LUN), fmt.Sprintf("%s lists no disk there, but %s does", first.Label(), list.source.Label()), first, list.source)
			}
			byLUN[disk.LUN] = append(byLUN[disk.LUN], sighting[stack.Attachment]{disk, list.source})
		}
	}
	slices.Sort(luns)
	j.vm.DataDisks = stack.Seen(make([]stack.Attachment, len(luns)), lists[0].value.DataDisks.Origin)
	if len(j.views) > 1 {
		j.vm.DataDisks.Origin = lists[0].source.Label()
	}
	for i, lun := range luns {
		j.vm.DataDisks.Value[i] = j.joinAttachment(fmt.Sprint("LUN ", lun), byLUN[lun])
	}
}

// joinAttachment settles each field by itself: a deallocated VM's export has
// the cache mode, and only the disk's own has its type.
func (j *vmJoin) joinAttachment(label string, seen []sighting[stack.Attachment]) stack.Attachment {
	newest := seen[0]
	seen = slices.DeleteFunc(seen, func(other sighting[stack.Attachment]) bool {
		replaced := differ(other.value.Name, newest.value.Name) && !sameAge(other.source, newest.source)
		switch {
		case replaced && !supersedes(newest.source, other.source):
			j.disagree(label, fmt.Sprintf("it is the disk %s in %s, but %s in %s", newest.value.Name, newest.source.Label(),
				other.value.Name, other.source.Label()), newest.source, other.source)
		case replaced:
			j.gaps = append(j.gaps, fmt.Sprintf("Since %s, the disk %s has taken the place of %s as %s, so what lies on it may have changed.",
				other.source.Label(), newest.value.Name, other.value.Name, label))
		}
		return replaced
	})
	disk := newest.value
	for _, other := range seen {
		disk.Name, disk.ID = cmp.Or(disk.Name, other.value.Name), cmp.Or(disk.ID, other.value.ID)
	}
	own := inOrder(j.referee, j.azure.disksLike(disk, j.vm))
	if len(j.views) == 1 && len(own) == 0 {
		return disk
	}
	for _, resource := range own {
		seen = append(seen, sighting[stack.Attachment]{resource.value.Attachment, resource.source})
		j.sources = append(j.sources, resource.source)
	}
	field := attachmentJoin{referee: j.referee, label: label, seen: seen}
	disk.Caching = settleField(&field, "cache mode", func(a stack.Attachment) stack.Caching { return a.Caching })
	disk.SKU = settleField(&field, "disk type", func(a stack.Attachment) stack.SKU { return a.SKU })
	disk.Size = settleField(&field, "size", func(a stack.Attachment) units.Bytes { return a.Size })
	if disk.SKU.Provisioned() {
		bought := func(a stack.Attachment) units.Rate {
			if a.SKU != disk.SKU {
				return units.Rate{}
			}
			return a.Provisioned
		}
		disk.Provisioned.IOPS = settleField(&field, "IOPS", func(a stack.Attachment) units.IOPS { return bought(a).IOPS })
		disk.Provisioned.Throughput = settleField(&field, "throughput", func(a stack.Attachment) units.Throughput { return bought(a).Throughput })
	}
	if accelerator, _ := settle(j.referee, "Write Accelerator on "+label, field.seen,
		func(a stack.Attachment) string { return onOrOff(a.WriteAccelerator) }); accelerator.Asked() {
		disk.WriteAccelerator = stack.Fact[bool]{Value: accelerator.Value == "on", Known: accelerator.Known, Origin: accelerator.Origin}
	}
	disk.Origin, disk.Conflict = strings.Join(field.origins, " and "), strings.Join(field.conflicts, "; ")
	if len(own) > 0 {
		j.addOwnFields(&disk, own[0])
	}
	return disk
}

// addOwnFields takes what only the disk's own export shows.
func (j *vmJoin) addOwnFields(disk *stack.Attachment, own sighting[azureexport.Disk]) {
	disk.ID, disk.Shared = cmp.Or(disk.ID, own.value.ID), disk.Shared || own.value.Shared
	disk.SectorSize, disk.PerformancePlus = own.value.SectorSize, own.value.PerformancePlus
	// A tier from before the disk grew or was converted no longer holds.
	if own.value.SKU == disk.SKU && own.value.Size == disk.Size && disk.SKU.Type() == stack.PremiumSSD {
		disk.Tier = own.value.Tier
	}
	if first := j.views[0].source; own.value.Reserved && (j.order(own.source, first) < 0 || sameAge(own.source, first)) {
		j.vm.Deallocated = true
	}
}

type attachmentJoin struct {
	*referee
	label              string
	seen               []sighting[stack.Attachment]
	origins, conflicts []string
}

func settleField[T comparable](j *attachmentJoin, name string, read func(stack.Attachment) T) T {
	switch fact, _ := settle(j.referee, "the "+name+" of "+j.label, j.seen, read); {
	case fact.Known:
		if !slices.Contains(j.origins, fact.Origin) {
			j.origins = append(j.origins, fact.Origin)
		}
		return fact.Value
	case fact.Asked():
		j.conflicts = append(j.conflicts, fact.Origin)
	}
	var unknown T
	return unknown
}

func onOrOff(fact stack.Fact[bool]) string {
	switch {
	case !fact.Known:
		return ""
	case fact.Value:
		return "on"
	default:
		return "off"
	}
}

func (j *vmJoin) joinInterfaces(ids []string) {
	var seen []sighting[stack.Fact[[]stack.Interface]]
	for _, view := range j.views {
		seen = append(seen, sighting[stack.Fact[[]stack.Interface]]{view.value.AcceleratedNetworking, view.source})
	}
	if exported, ok := j.azure.interfacesOf(j.referee, j.vm, ids); ok {
		j.sources = append(j.sources, exported.source)
		j.vm.AcceleratedNetworking, seen = exported.value, append(seen, exported)
	}
	verdict, from := settle(j.referee, "accelerated networking", seen, func(nics stack.Fact[[]stack.Interface]) string {
		return onOrOff(stack.Fact[bool]{Value: !slices.ContainsFunc(nics.Value, isSlow), Known: nics.Known})
	})
	if from != nil {
		j.vm.AcceleratedNetworking = from.value
	} else if verdict.Asked() {
		j.vm.AcceleratedNetworking = stack.Missing[[]stack.Interface](verdict.Origin)
	}
}

func isSlow(nic stack.Interface) bool { return !nic.Accelerated }
