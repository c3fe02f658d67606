package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azureexport"
)

// resources holds the exported disks and network interfaces, which belong to
// their VMs by ID. Every key is in lower case.
type resources struct {
	inputs []*collect.Facts
	// disks are under their IDs and under "SUBSCRIPTION/GROUP/VM/DISK".
	disks  map[string][]sighting[azureexport.Disk]
	nics   map[string][]sighting[azureexport.NIC]
	nicsOf map[string][]string
	// used holds the IDs that some host has asked for.
	used map[string]bool
}

func newResources() *resources {
	return &resources{
		disks: map[string][]sighting[azureexport.Disk]{}, nics: map[string][]sighting[azureexport.NIC]{},
		nicsOf: map[string][]string{}, used: map[string]bool{},
	}
}

func vmKey(subscription, group, name string) string {
	return strings.ToLower(subscription + "/" + group + "/" + name)
}

func ownerKey(id string) string {
	owner := azureexport.ParseID(id)
	return vmKey(owner.Subscription, owner.Group, owner.Name)
}

func diskKey(disk azureexport.Disk) string {
	return strings.ToLower(cmp.Or(disk.ID, ownerKey(disk.ManagedBy)+"/"+disk.Name))
}

func nicKey(nic azureexport.NIC) string {
	return strings.ToLower(cmp.Or(nic.ID, ownerKey(nic.VM)+"/"+nic.Name))
}

func (r *resources) add(facts *collect.Facts) {
	r.inputs = append(r.inputs, facts)
	for _, disk := range facts.Resources.Disks {
		keys := []string{diskKey(disk)}
		if disk.ID != "" && disk.ManagedBy != "" {
			keys = append(keys, ownerKey(disk.ManagedBy)+"/"+strings.ToLower(disk.Name))
		}
		for _, key := range keys {
			r.disks[key] = withSighting(r.disks[key], disk, facts.Source)
		}
	}
	for _, nic := range facts.Resources.NICs {
		key := nicKey(nic)
		r.nics[key] = withSighting(r.nics[key], nic, facts.Source)
		if owner := ownerKey(nic.VM); nic.VM != "" && !slices.Contains(r.nicsOf[owner], key) {
			r.nicsOf[owner] = append(r.nicsOf[owner], key)
		}
	}
}

// withSighting makes each export of a resource a source of its own, so that none hides another's failure.
func withSighting[T any](seen []sighting[T], resource T, source stack.Source) []sighting[T] {
	for _, earlier := range seen {
		if earlier.source.File() == source.File() {
			source.Repeat++
		}
	}
	source.Apart = true
	return inOrder(&referee{}, append(seen, sighting[T]{resource, source}))
}

// disksLike returns the exports of an attached disk, the newest first.
func (r *resources) disksLike(disk stack.Attachment, vm *stack.VM) []sighting[azureexport.Disk] {
	if len(r.disks) == 0 {
		return nil
	}
	found := r.disks[strings.ToLower(disk.ID)]
	if found == nil {
		found = r.disks[vmKey(vm.Subscription, vm.ResourceGroup, vm.Name)+"/"+strings.ToLower(disk.Name)]
	}
	if found != nil {
		r.used[diskKey(found[0].value)] = true
	}
	return found
}

// interfacesOf finds a VM's interfaces by the IDs that its export lists, or else by their own word.
func (r *resources) interfacesOf(judge *referee, vm *stack.VM, ids []string) (result sighting[stack.Fact[[]stack.Interface]], ok bool) {
	owner := vmKey(vm.Subscription, vm.ResourceGroup, vm.Name)
	if ids == nil {
		ids = slices.DeleteFunc(slices.Clone(r.nicsOf[owner]), func(id string) bool { return ownerKey(r.nics[id][0].value.VM) != owner })
	}
	var interfaces []stack.Interface
	var doubt string
	for _, id := range ids {
		name, seen := azureexport.ParseID(id).Name, r.nics[strings.ToLower(id)]
		r.used[strings.ToLower(id)], ok = true, ok || seen != nil
		setting, from := settle(judge, "accelerated networking on "+name, seen, func(nic azureexport.NIC) string {
			return onOrOff(stack.Fact[bool]{Value: nic.Accelerated, Known: nic.Known})
		})
		if seen != nil && !seen[0].source.Collected.Before(result.source.Collected) {
			result.source = seen[0].source
		}
		if from == nil {
			doubt = cmp.Or(setting.Origin, "no export shows the setting of the interface "+name)
		} else {
			interfaces = append(interfaces, from.value.Interface)
		}
	}
	result.value = stack.Seen(interfaces, result.source.Label())
	if doubt != "" && !slices.ContainsFunc(interfaces, isSlow) {
		result.value = stack.Missing[[]stack.Interface](doubt)
	}
	return result, ok
}

// owners stands in for the VMs that the disks and interfaces name, for a run
// that has no other host.
func (r *resources) owners() []*collect.Facts {
	const why = `only disks or interfaces were exported: add the output of "az vm list"`
	var owners []*collect.Facts
	byKey := map[string]*collect.Facts{}
	owner := func(id string, input *collect.Facts, source stack.Source) *stack.Host {
		if name := azureexport.ParseID(id); byKey[ownerKey(id)] == nil {
			facts := &collect.Facts{View: collect.Outside, Source: source.File(), DiskRoles: input.DiskRoles, Host: stack.Host{
				Name: name.Name, Platform: stack.Azure, VM: &stack.VM{
					Name: name.Name, ResourceGroup: name.Group, Subscription: name.Subscription,
					Size: stack.Missing[string](why), OSDisk: stack.Missing[stack.Attachment](why), DataDisks: stack.Missing[[]stack.Attachment](why),
					AcceleratedNetworking: stack.Missing[[]stack.Interface](`no export shows it: add the output of "az network nic list"`),
				},
			}}
			owners, byKey[ownerKey(id)] = append(owners, facts), facts
		}
		return &byKey[ownerKey(id)].Host
	}
	for _, input := range r.inputs {
		for _, listed := range input.Resources.Disks {
			key := diskKey(listed)
			disk, source := r.disks[key][0].value, r.disks[key][0].source
			if disk.ManagedBy == "" || r.used[key] {
				continue
			}
			r.used[key] = true
			if host := owner(disk.ManagedBy, input, source); !disk.IsOS {
				disk.WriteAccelerator.Origin = why
				host.Disks = append(host.Disks, inferredDisk(stack.Seen(disk.Attachment, source.Label()), stack.Missing[int](why)))
			}
		}
		for _, nic := range input.Resources.NICs {
			if nic.VM != "" {
				owner(nic.VM, input, r.nics[r.nicsOf[ownerKey(nic.VM)][0]][0].source)
			}
		}
	}
	return owners
}

// leftovers tell of the disks that no host has, and of pages that are missing.
func (r *resources) leftovers() Leftovers {
	var idle []stack.Attachment
	var notes, unattached, unmatched []string
	for _, key := range slices.Sorted(maps.Keys(r.disks)) {
		switch disk := r.disks[key][0].value; {
		case key != diskKey(disk) || r.used[key]:
		case disk.Unattached:
			idle = append(idle, disk.Attachment)
			unattached = append(unattached, fmt.Sprintf("%s (%s, %s)", disk.Name, disk.SKU, disk.Size))
		default:
			unmatched = append(unmatched, disk.Name)
		}
	}
	if len(unattached) > 0 {
		notes = append(notes, "Disks that are attached to no VM, and are still paid for: "+prose.AtMost(shownNames, unattached)+".")
	}
	if len(unmatched) > 0 {
		notes = append(notes, "Disks that are not judged, since no input shows them on a VM: "+prose.AtMost(shownNames, unmatched)+".")
	}
	for _, input := range r.inputs {
		notes = append(notes, r.unusedIn(input)...)
	}
	return Leftovers{notes, idle, partialLists(r.inputs)}
}

// unusedIn names the rest of an export, other than disks.
func (r *resources) unusedIn(input *collect.Facts) (notes []string) {
	var nics []string
	for _, nic := range input.Resources.NICs {
		if !r.used[nicKey(nic)] {
			nics = append(nics, nic.Name)
		}
	}
	if len(nics) > 0 {
		notes = append(notes, fmt.Sprintf("Network interfaces in %s that are not judged, since no input shows them on a VM: %s.",
			input.Source.Input, prose.AtMost(shownNames, nics)))
	}
	if rows := input.Resources.Unused(); rows > 0 {
		notes = append(notes, fmt.Sprintf("Passed over in %s, as no VM, disk, network interface or VM size: %s.", input.Source.Input, prose.Count(rows, "row")))
	}
	return notes
}

const shownNames = 5
