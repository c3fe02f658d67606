package vsphere

import (
	"fmt"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/platform/vsphere/vsphereexport"
	"sapwood/internal/platform/vsphere/vspherevm"
)

// inventories are what vSphere says of any number of VMs.
type inventories struct{ inputs []*collect.Facts }

var machineJoin = assemble.Platform{NewPool: func() assemble.Pool { return &inventories{} }}

func inventoryIn(facts *collect.Facts) *vsphereexport.Inventory {
	inventory, _ := facts.Payload.(*vsphereexport.Inventory)
	return inventory
}

// Take keeps a recording or an export.
func (p *inventories) Take(facts *collect.Facts) bool {
	if inventoryIn(facts) == nil {
		return false
	}
	p.inputs = append(p.inputs, facts)
	return true
}

// Leftovers are none, since each VM makes a host.
func (*inventories) Leftovers() assemble.Leftovers { return assemble.Leftovers{} }

// Group puts each VM with its guest, or makes a host of it. Recordings
// stand alone, since two vCenters use the same IDs.
func (p *inventories) Group(g *assemble.Grouping) []string {
	var exports []*collect.Facts
	for _, input := range p.inputs {
		if inventoryIn(input).Format == "" {
			exports = append(exports, input)
		} else {
			addVMs(g, recordedVMs(input))
		}
	}
	vms, notes := exportedVMs(exports)
	addVMs(g, vms)
	return notes
}

// marks is what can show that two inputs are of one VM.
type marks struct {
	bios string
	// hostName is Linux's own; names also holds the VM's.
	hostName     string
	names, disks []string
	sizes        []units.Bytes
	isGuest      bool
}

func marksOf(inputs []*collect.Facts) marks {
	var m marks
	for _, facts := range inputs {
		vm := vspherevm.Of(&facts.Host)
		if vm == nil {
			continue
		}
		if bios := assemble.CanonicalUUID(facts.Host.Identity.BIOSUUID); bios != "" {
			m.bios = bios
		}
		var sizes []units.Bytes
		for _, disk := range vm.Disks.Value {
			m.disks, sizes = append(m.disks, disk.UUID), append(sizes, disk.Size)
		}
		for name, disk := range vm.Guest {
			m.disks, sizes = append(m.disks, disk.WWN), append(sizes, facts.Host.Disk(name).Size)
		}
		m.names = append(m.names, assemble.ShortName(facts.Host.Name), assemble.ShortName(facts.ComputerName))
		if facts.View == collect.Inside {
			m.hostName, m.sizes, m.isGuest = assemble.ShortName(facts.Host.Name), sizes, true
		} else if !m.isGuest {
			m.hostName, m.sizes = assemble.ShortName(facts.ComputerName), sizes
		}
	}
	slices.Sort(m.sizes)
	isEmpty := func(text string) bool { return text == "" }
	m.names, m.disks = slices.DeleteFunc(m.names, isEmpty), slices.DeleteFunc(m.disks, isEmpty)
	return m
}

func (m marks) keys() []string {
	keys := slices.Concat(m.names, m.disks)
	if m.bios != "" {
		keys = append(keys, m.bios)
	}
	return keys
}

func countShared(a, b []string) int {
	return len(lists.Filter(a, func(text string) bool { return slices.Contains(b, text) }))
}

// kinship ranks the evidence that two inputs are of one VM. A copied VM can keep
// its BIOS UUID, and a clone its disks' UUIDs, so the rest breaks ties.
type kinship struct{ bios, disks, name, sizes int }

func (k kinship) compare(other kinship) int {
	return slices.Compare([]int{k.bios, k.disks, k.name, k.sizes}, []int{other.bios, other.disks, other.name, other.sizes})
}

func (k kinship) isProof() bool { return k.bios+k.disks > 0 }

func kinshipOf(vm, other marks) (k kinship, possible bool) {
	k = kinship{disks: countShared(vm.disks, other.disks), name: min(countShared(vm.names, other.names), 1)}
	if len(vm.sizes) > 0 && slices.Equal(vm.sizes, other.sizes) {
		k.sizes = 1
	}
	switch {
	case vm.bios != "" && other.bios != "":
		k.bios = 1
		return k, vm.bios == other.bios
	case assemble.Differ(vm.hostName, other.hostName):
		return k, false
	default:
		return k, k.disks > 0 || k.sizes > 0 && other.isGuest && len(other.disks) == 0
	}
}

// favourite keeps the closest of several, and nobody if two are equally close.
type favourite struct {
	kinship
	index int
	alone bool
}

func prefer(favourites map[int]favourite, of int, next favourite) {
	old, known := favourites[of]
	if order := next.compare(old.kinship); !known || order >= 0 {
		next.alone = !known || order > 0
		favourites[of] = next
	}
}

// addVMs joins a VM and a machine only if each is the other's one closest kin.
func addVMs(g *assemble.Grouping, vms []virtualMachine) {
	if len(vms) == 0 {
		return
	}
	known, byKey := make([]marks, len(g.Machines)), map[string][]int{}
	var guests []int
	for i, m := range g.Machines {
		known[i] = marksOf(m.Inputs)
		for _, key := range known[i].keys() {
			byKey[key] = append(byKey[key], i)
		}
		if known[i].isGuest {
			guests = append(guests, i)
		}
	}
	ofVM, ofMachine := map[int]favourite{}, map[int]favourite{}
	for v, vm := range vms {
		own := marksOf(vm)
		var candidates []int
		for _, key := range own.keys() {
			candidates = append(candidates, byKey[key]...)
		}
		if len(vms) == 1 && len(guests) == 1 && own.bios == "" { // device.info names no VM
			candidates = append(candidates, guests[0])
		}
		slices.Sort(candidates)
		for _, i := range slices.Compact(candidates) {
			if k, possible := kinshipOf(own, known[i]); possible {
				prefer(ofVM, v, favourite{kinship: k, index: i})
				prefer(ofMachine, i, favourite{kinship: k, index: v})
			}
		}
	}
	for v, vm := range vms {
		chosen := ofVM[v]
		if back := ofMachine[chosen.index]; !chosen.alone || !back.alone || back.index != v {
			g.Machines = append(g.Machines, &assemble.Machine{Inputs: vm})
			continue
		}
		m := g.Machines[chosen.index]
		if m.Inputs = append(m.Inputs, vm...); !chosen.isProof() {
			m.Gaps = append(m.Gaps, fmt.Sprintf("No UUID shows that this is the VM %s of %s, but the sizes of all disks agree. "+
				"Collect as root, or set disk.EnableUUID.", vm[0].Host.Name, vm[0].Source.Label()))
		}
	}
}
