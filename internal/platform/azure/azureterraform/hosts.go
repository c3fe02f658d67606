package azureterraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/terraform"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/azure/azurevm"
)

// Read returns each VM as it is, or as a plan would leave it. One that the plan destroys is there for its disks.
func Read(document *terraform.Document) (all []collect.Facts, err error) {
	origin := "the state"
	if document.IsPlan {
		origin = "the plan"
	}
	after, err := newEstate(document, document.After, origin)
	if err != nil {
		return nil, err
	}
	before, err := newEstate(document, document.Before, origin)
	if err != nil {
		return nil, err
	}
	shares, err := after.netAppGap()
	if err != nil {
		return nil, err
	}
	prior := map[string]*machine{}
	for _, m := range before.machines {
		prior[m.key()] = m
	}
	for _, m := range after.machines {
		facts := after.factsOf(m)
		facts.Host.Gaps = append(facts.Host.Gaps, shares...)
		addLosses(facts.Host.Declared(), prior[m.key()], m)
		all, prior[m.key()] = append(all, facts), nil
	}
	for _, m := range before.machines {
		if prior[m.key()] == nil {
			continue
		}
		facts := before.factsOf(m)
		declared := facts.Host.Declared()
		declared.Absent, declared.Open, facts.Host.Gaps = true, nil, []string{"The plan keeps nothing of this VM, so only what becomes of its disks is judged."}
		if addLosses(declared, m, &machine{}); len(declared.Losses) > 0 {
			all = append(all, facts)
		}
	}
	for _, d := range after.loose.disks {
		after.loose.leaveOpen(d, "no attachment in "+origin+" is known to name it")
	}
	after.loose.disks = nil
	loose := after.factsOf(after.loose)
	loose.Host.Declared().Absent, loose.Host.Gaps = true, nil
	if addLosses(loose.Host.Declared(), before.loose, after.loose); len(loose.Host.Declared().Losses)+len(after.loose.open) > 0 {
		all = append(all, loose)
	}
	return all, nil
}

// key is the same before and after a plan.
func (m *machine) key() string {
	if m.Resource != nil {
		return m.Address
	}
	return strings.ToLower(m.id)
}

func (e *estate) factsOf(m *machine) collect.Facts {
	own := Machine{Elsewhere: m.Resource == nil || !m.Managed, Controller: m.Controller, Interfaces: map[string]stack.Resource{}}
	declared := &stack.Declared{Planned: e.document.IsPlan, Disks: map[int]stack.DeclaredDisk{}, Open: m.open}
	unseen := "the VM is declared elsewhere: add its plan, state or export"
	cloud := &azurevm.Facts{
		ResourceGroup: m.Group, Subscription: azureexport.ParseID(m.id).Subscription, AcceleratedNetworking: stack.Missing[[]azurevm.Interface](unseen),
		SomeDisks: own.Elsewhere || len(m.open) > 0,
	}
	if m.Resource != nil {
		declared.Machine = m.Place()
	}
	if !own.Elsewhere {
		unseen = "it is known only after apply"
		own.Legacy, own.ZoneKnown = m.Type == legacyVM, !m.Unknown("zone") && !m.Unknown("zones")
		own.Ultra = stack.Fact[bool]{Value: first(m.Capabilities).Ultra, Known: !m.Unknown("additional_capabilities")}
		own.AvailabilitySet = stack.Fact[bool]{Value: m.AvailabilitySet != "" || m.Unknown("availability_set_id"), Known: !own.Legacy || m.AvailabilitySet != ""}
		cloud.AcceleratedNetworking, cloud.InSet = e.interfacesOf(m, own.Interfaces), own.AvailabilitySet
	}
	vm := &stack.VM{
		Name: m.Name, Location: regionName(m.Location), Zone: cmp.Or(m.Zone, first(m.LegacyZones)), NVMe: strings.EqualFold(m.Controller, "NVMe"),
		Tags: m.tags(), Image: first(m.Image, m.LegacyImage).String(), Declared: declared, Own: cloud,
		Size: stack.Missing[string](unseen), OSDisk: stack.Missing[stack.Attachment](unseen), DataDisks: stack.Seen([]stack.Attachment{}, e.origin),
	}
	if size := cmp.Or(m.Size, m.LegacySize); size != "" {
		vm.Size = stack.Seen(size, e.origin)
	}
	if blocks := slices.Concat(m.OSDisk, m.LegacyOSDisk); len(blocks) > 0 {
		vm.OSDisk = stack.Seen(blocks[0].disk(blocks[0], e.origin).Listed(), e.origin)
	}
	for _, d := range slices.SortedStableFunc(slices.Values(m.disks), func(a, b dataDisk) int { return a.LUN - b.LUN }) {
		if _, taken := declared.Disks[d.LUN]; taken {
			own.Doubled = append(own.Doubled, d.declared())
			continue
		}
		declared.Disks[d.LUN], vm.DataDisks.Value = d.declared(), append(vm.DataDisks.Value, d.Listed())
		if own.Elsewhere {
			vm.Location = cmp.Or(vm.Location, d.Location)
		}
	}
	declared.Own = own
	host := stack.Host{
		Name: cmp.Or(m.Name, declared.Machine.Address), Platform: azurevm.Platform, VM: vm, OS: stack.OS{Family: m.family()},
		Identity: stack.Identity{VMID: m.VMID}, Gaps: m.gaps,
	}
	if own.Elsewhere {
		host.Gaps = append(host.Gaps, "The VM is declared elsewhere, so its size and its other disks are not shown: add its plan, state or export.")
	}
	return collect.Facts{Host: host, ComputerName: cmp.Or(m.ComputerName, first(m.LegacyProfile).ComputerName)}
}

// interfacesOf needs no certain join where all that may be the VM's are alike.
func (e *estate) interfacesOf(m *machine, places map[string]stack.Resource) stack.Fact[[]azurevm.Interface] {
	unknown := stack.Missing[[]azurevm.Interface](e.origin + " does not show which network interfaces the VM has, or their setting")
	var link terraform.Link
	if m.Unknown("network_interface_ids") {
		link = e.document.Follow(m.Resource, "network_interface_ids", networkCard)
	}
	cards := link.Resources()
	for _, id := range m.Interfaces {
		if id != "" {
			cards = lists.AppendNew(cards, e.byID[strings.ToLower(id)])
		}
	}
	var interfaces []azurevm.Interface
	for _, card := range cards {
		var values interfaceValues
		if card == nil || card.Decode(&values) != nil || card.Unknown("accelerated_networking_enabled") {
			return unknown
		}
		on := cmp.Or(values.Accelerated, values.Before4, new(bool))
		name := cmp.Or(values.Name, card.Address)
		interfaces, places[name] = append(interfaces, azurevm.Interface{Name: name, Accelerated: *on}), card.Place()
	}
	if len(interfaces) == 0 || link.Open && !lists.All(interfaces, func(nic azurevm.Interface) bool { return nic.Accelerated == interfaces[0].Accelerated }) {
		return unknown
	}
	return stack.Seen(interfaces, e.origin)
}

func (e *estate) netAppGap() ([]string, error) {
	var volumes []string
	for _, r := range e.ofType(netAppVolume) {
		var values volumeValues
		if err := r.Decode(&values); err != nil {
			return nil, err
		}
		volumes = append(volumes, fmt.Sprintf("%s (%s, %s)", r.Address, values.Level, units.Bytes(values.GiB)*units.GiB))
	}
	if volumes == nil {
		return nil, nil
	}
	return []string{"NetApp volumes are not judged, since " + e.origin + " does not say which VM mounts them: " + prose.AtMost(shownAddresses, volumes) + "."}, nil
}

var fates = map[terraform.Action]stack.Fate{terraform.Destroy: stack.Destroyed, terraform.Replace: stack.Replaced}

// addLosses finds the disks that a machine had, and that the plan destroys, replaces or takes off it.
func addLosses(declared *stack.Declared, was, is *machine) {
	if was == nil {
		return
	}
	for i, d := range was.disks {
		declared.Prior = append(declared.Prior, d.Listed())
		cause, loss := d.attachment, stack.Loss{Resource: d.places.Attachment, Disk: i}
		switch ended := d.attachment != nil && fates[d.attachment.Action] != ""; {
		case d.disk != nil && fates[d.disk.Action] != "":
			cause, loss.Resource, loss.Fate = d.disk, d.places.Disk, fates[d.disk.Action]
		case ended && d.inline && (d.attachment.Type == implicitDisk || was.DeletesDisks):
			loss.Fate = fates[d.attachment.Action]
		case ended:
			loss.Fate = stack.Detached
		case d.attachment != nil && d.attachment == was.Resource && d.attachment.Action == terraform.Update &&
			!slices.ContainsFunc(is.disks, func(other dataDisk) bool { return strings.EqualFold(other.Name, d.Name) }):
			loss.Fate = stack.Detached
		default:
			continue
		}
		loss.Because, loss.Restore = cause.Why(restorable...)
		if loss.Fate == stack.Detached && was.Resource != nil && fates[was.Action] != "" {
			loss.Resource = was.Place()
			loss.Because, loss.Restore = was.Why(restorable...)
			loss.Because = prose.Join(", since ", "the VM is "+string(fates[was.Action]), loss.Because)
		}
		declared.Losses = append(declared.Losses, loss)
	}
}
