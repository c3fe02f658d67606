package vsphere

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/vsphere/vsphereexport"
)

// virtualMachine is the inputs that show one VM. The first holds its facts,
// and the others only name their source.
type virtualMachine []*collect.Facts

func recordedVMs(recording *collect.Facts) []virtualMachine {
	var vms []virtualMachine
	for _, facts := range inventoryFacts(inventoryIn(recording)) {
		facts.Source = recording.Source
		vms = append(vms, virtualMachine{&facts})
	}
	return vms
}

// newestOfEach returns the newest of the things that share a key. It drops those on
// which exports of one age disagree, and says so.
func newestOfEach[T any](exports []*collect.Facts, gaps *[]string, list func(*vsphereexport.Inventory) []T, key func(T) (id, name string)) []assemble.Sighting[T] {
	var kept []assemble.Sighting[T]
	at, disputed := map[string]int{}, map[string]bool{}
	for _, export := range exports {
		for _, thing := range list(inventoryIn(export)) {
			id, name := key(thing)
			if i, seen := at[id]; !seen {
				at[id], kept = len(kept), append(kept, assemble.Sighting[T]{Value: thing, Source: export.Source})
			} else if name != "" && assemble.SameAge(kept[i].Source, export.Source) && !reflect.DeepEqual(kept[i].Value, thing) {
				disputed[id] = true
				*gaps = append(*gaps, fmt.Sprintf("%s and %s are of one age and disagree on %s, so neither counts.", kept[i].Source.Label(), export.Source.Label(), name))
			}
		}
	}
	return slices.DeleteFunc(kept, func(s assemble.Sighting[T]) bool { id, _ := key(s.Value); return disputed[id] })
}

func valuesOf[T any](sightings []assemble.Sighting[T]) []T {
	return lists.Map(sightings, func(s assemble.Sighting[T]) T { return s.Value })
}

// exportedVMs pools govc's exports, each of which shows one side of a VM.
func exportedVMs(exports []*collect.Facts) (vms []virtualMachine, notes []string) {
	slices.SortStableFunc(exports, func(a, b *collect.Facts) int { return b.Source.Collected.Compare(a.Source.Collected) })
	pool := &vsphereexport.Inventory{}
	pool.Policies = valuesOf(newestOfEach(exports, &notes, func(i *vsphereexport.Inventory) []vsphereexport.Policy { return i.Policies },
		func(p vsphereexport.Policy) (string, string) { return p.ID, "the policy " + p.Name }))
	pool.Clusters = valuesOf(newestOfEach(exports, &notes, func(i *vsphereexport.Inventory) []vsphereexport.Cluster { return i.Clusters },
		func(c vsphereexport.Cluster) (string, string) { return c.Name + c.VSANUUID, "the cluster " + c.Name }))
	// Free space changes by the minute, which is no dispute.
	pool.Datastores = valuesOf(newestOfEach(exports, &notes, func(i *vsphereexport.Inventory) []vsphereexport.Datastore { return i.Datastores },
		func(d vsphereexport.Datastore) (string, string) { return d.ID, "" }))
	listings := newestOfEach(exports, &notes, func(i *vsphereexport.Inventory) []vsphereexport.VM { return i.Listings },
		func(vm vsphereexport.VM) (string, string) { return vm.ID, "the policies of " + vm.ID })
	hardware := withoutRepeats(newestOfEach(exports, &notes, func(i *vsphereexport.Inventory) []vsphereexport.VM { return i.VMs },
		func(vm vsphereexport.VM) (string, string) { return vm.ID + vm.BIOSUUID + firstFileIfNameless(vm), "" }))

	var shared []stack.Source
	for _, export := range slices.Backward(exports) {
		if i := inventoryIn(export); i.APIVersion != "" || len(i.Policies)+len(i.Clusters)+len(i.Datastores) > 0 {
			shared = append(shared, export.Source)
		}
		for _, gap := range inventoryIn(export).Gaps {
			notes = append(notes, export.Source.Label()+": "+gap)
		}
		if inventoryIn(export).APIVersion != "" {
			pool.APIVersion = inventoryIn(export).APIVersion
		}
	}
	listed := map[int]stack.Source{}
	for owner, listing := range ownersOf(listings, hardware) {
		hardware[owner].Value.Disks, listed[owner] = withPolicies(hardware[owner].Value.Disks, listing.Value.Disks), listing.Source
		listing.Value.Disks = nil
	}
	described := len(hardware)
	hardware = append(hardware, slices.DeleteFunc(listings, func(s assemble.Sighting[vsphereexport.VM]) bool { return s.Value.Disks == nil })...)
	pool.VMs = valuesOf(hardware)
	for i, facts := range inventoryFacts(pool) {
		facts.Source = hardware[i].Source
		vm, sources := virtualMachine{&facts}, shared
		if listing, ok := listed[i]; ok {
			if sources = append(slices.Clip(shared), listing); pool.VMs[i].ID == "" {
				facts.Host.Gaps = append(facts.Host.Gaps, fmt.Sprintf(`%s names no VM, so %s was joined to it by the disks' keys alone. `+
					`The output of "govc vm.info -json" would prove it.`, facts.Source.Label(), listing.Label()))
			}
		}
		if i >= described {
			facts.Host.Gaps = append(facts.Host.Gaps, `No export shows this VM's name and hardware, so it joins no guest: add the output of "govc vm.info -json NAME".`)
		}
		for _, source := range sources {
			if !slices.ContainsFunc(vm, func(other *collect.Facts) bool { return other.Source.Input == source.Input }) {
				source.Lacks = "" // said once is enough
				vm = append(vm, &collect.Facts{Source: source})
			}
		}
		vms = append(vms, vm)
	}
	if len(vms) == 0 && len(exports) > 0 {
		notes = append(notes, `The exports of govc show no VM: add the output of "govc vm.info -json NAME" and "govc vm.policy.ls -json -vm NAME".`)
	}
	return vms, notes
}

// firstFileIfNameless tells apart the outputs of device.info, which name no VM.
func firstFileIfNameless(vm vsphereexport.VM) string {
	if vm.ID != "" || len(vm.Disks) == 0 {
		return ""
	}
	return vm.Disks[0].File + vm.Disks[0].UUID
}

// withoutRepeats folds device.info into the vm.info of the same VM. Only the
// first is sure of the controllers' types.
func withoutRepeats(vms []assemble.Sighting[vsphereexport.VM]) []assemble.Sighting[vsphereexport.VM] {
	named := map[string]int{}
	for i, vm := range vms {
		if file := firstFileIfNameless(vsphereexport.VM{Disks: vm.Value.Disks}); vm.Value.ID != "" && file != "" {
			named[file] = i
		}
	}
	for i, vm := range vms {
		if twin, ok := named[firstFileIfNameless(vm.Value)]; ok && (i < twin || assemble.SameAge(vm.Source, vms[twin].Source)) {
			vms[twin].Value.Controllers, vms[twin].Value.Disks = vm.Value.Controllers, vm.Value.Disks
		}
	}
	return slices.DeleteFunc(vms, func(vm assemble.Sighting[vsphereexport.VM]) bool {
		_, ok := named[firstFileIfNameless(vm.Value)]
		return ok
	})
}

// ownersOf finds each listing's VM by its ID or, failing that, by disk keys
// that no other VM and no other listing has.
func ownersOf(listings, hardware []assemble.Sighting[vsphereexport.VM]) map[int]*assemble.Sighting[vsphereexport.VM] {
	keysOf := func(vm vsphereexport.VM) string {
		keys := lists.Map(vm.Disks, func(disk vsphereexport.Disk) int { return disk.Key })
		slices.Sort(keys)
		return fmt.Sprint(keys)
	}
	candidates, claims := map[string][]int{}, map[string][]*assemble.Sighting[vsphereexport.VM]{}
	for i, vm := range hardware {
		name := cmp.Or(vm.Value.ID, keysOf(vm.Value))
		candidates[name] = append(candidates[name], i)
	}
	for i := range listings {
		name := listings[i].Value.ID
		if candidates[name] == nil {
			name = keysOf(listings[i].Value)
		}
		claims[name] = append(claims[name], &listings[i])
	}
	owners := map[int]*assemble.Sighting[vsphereexport.VM]{}
	for name, claimants := range claims {
		if len(claimants) == 1 && len(candidates[name]) == 1 {
			owners[candidates[name][0]] = claimants[0]
		}
	}
	return owners
}

func withPolicies(disks, listed []vsphereexport.Disk) []vsphereexport.Disk {
	disks = slices.Clone(disks)
	for i := range disks {
		for _, row := range listed {
			if disk := &disks[i]; disk.Key == row.Key {
				disk.Policy, disk.PolicyName, disk.Compliance = row.Policy, row.PolicyName, row.Compliance
			}
		}
	}
	return disks
}
