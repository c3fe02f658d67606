package assemble

import (
	"fmt"
	"slices"

	"sapwood/internal/collect"
	"sapwood/internal/stack"
)

// Landscape joins the inputs that belong to one machine, and returns the hosts
// in the order in which the inputs show them.
func Landscape(inputs []collect.Facts) []*stack.Host {
	hosts, _ := Survey(inputs)
	return hosts
}

// Leftovers are what belongs to no host.
type Leftovers struct {
	Notes []string
	// Unattached are the managed disks that no VM has.
	Unattached []stack.Attachment
	Partial    []PartialList
}

// Survey is Landscape with what is left over.
func Survey(inputs []collect.Facts) (hosts []*stack.Host, rest Leftovers) {
	azure := newResources()
	g := grouping{byKey: map[string][]*machine{}}
	var cut, loose, inventories []*collect.Facts
	for i := range inputs {
		facts := &inputs[i]
		switch {
		case facts.Resources != nil:
			azure.add(facts)
		case facts.Inventory != nil:
			inventories = append(inventories, facts)
		case facts.View == collect.Fragment:
			loose = append(loose, facts)
		case facts.View == collect.Outside && facts.Host.VM != nil && len(identityOf(facts).keys()) == 0:
			cut = append(cut, facts)
		default:
			g.addByIdentity(facts)
		}
	}
	g.machines = slices.DeleteFunc(g.machines, func(m *machine) bool { return len(m.inputs) == 0 })
	g.addCutExports(cut)
	if len(g.machines) == 0 {
		for _, facts := range azure.owners() {
			g.addByIdentity(facts)
		}
	}
	notes := g.addVSphere(inventories)
	g.addLoose(loose)
	for _, m := range g.machines {
		hosts = append(hosts, m.join(azure))
	}
	noteNamesakes(hosts)
	linkPeers(hosts)
	rest = azure.leftovers()
	rest.Notes = append(notes, rest.Notes...)
	return hosts, rest
}

// noteNamesakes explains hosts of one name that nothing shows to be two machines.
func noteNamesakes(hosts []*stack.Host) {
	ids := map[string][]identity{}
	for _, host := range hosts {
		ids[shortName(host.Name)] = append(ids[shortName(host.Name)], identityOf(&collect.Facts{Host: *host}))
	}
	for _, host := range hosts {
		own, undecided := identityOf(&collect.Facts{Host: *host}), 0
		for _, id := range ids[shortName(host.Name)] {
			if !id.contradicts(own) {
				undecided++
			}
		}
		if host.Name != "" && undecided > 1 {
			host.Gaps = append(host.Gaps, "Another host here has the same name. They are kept apart, since no VM ID, resource ID "+
				"or BIOS UUID shows them to be one machine: collect as root, and keep \"id\" in an export's query.")
		}
	}
}

// machine holds the inputs of one host.
type machine struct {
	inputs []*collect.Facts
	// gaps say where the join is less than certain.
	gaps []string
}

func (m *machine) any(test func(*collect.Facts) bool) bool {
	return slices.ContainsFunc(m.inputs, test)
}

func (m *machine) isNamed(name string) bool {
	return m.any(func(facts *collect.Facts) bool {
		return shortName(facts.Host.Name) == name || shortName(facts.ComputerName) == name
	})
}

func (m *machine) sharesSID(other *collect.Facts) bool {
	wanted := sidsOf(other)
	return m.any(func(facts *collect.Facts) bool {
		return slices.ContainsFunc(sidsOf(facts), func(sid string) bool { return slices.Contains(wanted, sid) })
	})
}

// rejects reports whether an input cannot be of this machine.
func (m *machine) rejects(other *collect.Facts) bool {
	id := identityOf(other)
	return m.any(func(facts *collect.Facts) bool {
		// Clones can share a UUID, but no machine has two host names at one time.
		twoNames := facts.View == collect.Inside && other.View == collect.Inside &&
			differ(shortName(facts.Host.Name), shortName(other.Host.Name)) && sameAge(facts.Source, other.Source)
		return twoNames || identityOf(facts).contradicts(id) || !platformsAgree(facts.Host.Platform, other.Host.Platform)
	})
}

// grouping sorts inputs into machines.
type grouping struct {
	machines []*machine
	byKey    map[string][]*machine
}

func (g *grouping) newMachine(facts *collect.Facts) *machine {
	m := &machine{inputs: []*collect.Facts{facts}}
	g.machines = append(g.machines, m)
	return m
}

// addByIdentity also unites machines that only this input shows to be one, as
// an export does for a recording without root and an archive without metadata.
func (g *grouping) addByIdentity(facts *collect.Facts) {
	keys := identityOf(facts).keys()
	var matches []*machine
	for _, key := range keys {
		for _, m := range g.byKey[key] {
			if len(m.inputs) > 0 && !slices.Contains(matches, m) && !m.rejects(facts) {
				matches = append(matches, m)
			}
		}
	}
	ambiguous := slices.ContainsFunc(matches, func(m *machine) bool { return m != matches[0] && m.any(matches[0].rejects) })
	var home *machine
	if len(matches) == 0 || ambiguous {
		home = g.newMachine(facts)
	} else {
		home = matches[0]
		home.inputs = append(home.inputs, facts)
		for _, other := range matches[1:] {
			home.inputs, other.inputs = append(home.inputs, other.inputs...), nil
		}
	}
	for _, input := range home.inputs {
		for _, key := range identityOf(input).keys() {
			if !slices.Contains(g.byKey[key], home) {
				g.byKey[key] = append(g.byKey[key], home)
			}
		}
	}
}

// addCutExports places the exports whose query has dropped the VM's ID. The IDs
// of their disks may still tell. One that names nothing belongs to the only host.
func (g *grouping) addCutExports(cut []*collect.Facts) {
	byDisk := map[string][]*machine{}
	index := func(m *machine) {
		for _, facts := range m.inputs {
			for _, id := range diskIDs(facts) {
				if !slices.Contains(byDisk[id], m) {
					byDisk[id] = append(byDisk[id], m)
				}
			}
		}
	}
	for _, m := range g.machines {
		if len(cut) > 0 {
			index(m)
		}
	}
	for _, facts := range cut {
		var holders []*machine
		for _, id := range diskIDs(facts) {
			holders = append(holders, byDisk[id]...)
		}
		holders = slices.Compact(holders)
		if len(holders) == 0 && len(cut) == 1 && len(g.machines) == 1 && facts.Host.Name == "" &&
			!g.machines[0].any(func(other *collect.Facts) bool { return len(diskIDs(other)) > 0 && len(diskIDs(facts)) > 0 }) {
			holders = g.machines
		}
		// One file does not show a VM twice, so a disk under two of its VMs is a shared one.
		holders = fitting(holders, facts, func(m *machine) bool {
			return !m.any(func(other *collect.Facts) bool { return other.Source == facts.Source })
		})
		if !addToOnly(holders, facts) {
			index(g.newMachine(facts))
		}
	}
}

// addLoose places the inputs that name no machine. Those whose host name is
// known go first, so that a standby's output cannot take its primary's place.
func (g *grouping) addLoose(loose []*collect.Facts) {
	given := len(g.machines)
	var strangers, nameless []*collect.Facts
	for _, facts := range loose {
		name := shortName(facts.Host.Name)
		if name == "" {
			nameless = append(nameless, facts)
			continue
		}
		namesakes := fitting(g.machines[:given], facts, func(m *machine) bool { return m.isNamed(name) })
		if len(namesakes) > 1 {
			namesakes = fitting(namesakes, facts, func(m *machine) bool { return m.sharesSID(facts) })
		}
		if !addToOnly(namesakes, facts) {
			strangers = append(strangers, facts)
		}
	}
	for _, facts := range strangers {
		g.addStranger(facts, strangers, given)
	}
	for _, facts := range nameless {
		g.addNameless(facts, given)
	}
}

// addStranger places an input whose host name no machine has, or several have.
// A database often goes by a virtual name, so its SID may still tell.
func (g *grouping) addStranger(facts *collect.Facts, strangers []*collect.Facts, given int) {
	name := shortName(facts.Host.Name)
	isRival := func(other *collect.Facts) bool {
		return len(other.Host.Instances) > 0 && differ(shortName(other.Host.Name), name) &&
			(&machine{inputs: []*collect.Facts{other}}).sharesSID(facts)
	}
	bySID := fitting(g.machines[:given], facts, func(m *machine) bool { return m.sharesSID(facts) })
	if len(bySID) == 1 && !bySID[0].any(isRival) && !slices.ContainsFunc(strangers, isRival) {
		addToOnly(bySID, facts)
		bySID[0].gaps = append(bySID[0].gaps, fmt.Sprintf("%s names the host %s, and was joined to this one by its SID alone.",
			facts.Source.Label(), facts.Host.Name))
		return
	}
	isNamesake := func(m *machine) bool { return m.isNamed(name) }
	if !addToOnly(fitting(g.machines[given:], facts, isNamesake), facts) {
		g.addUnplaced(facts, len(fitting(g.machines[:given], facts, isNamesake)))
	}
}

func (g *grouping) addNameless(facts *collect.Facts, given int) {
	always := func(*machine) bool { return true }
	bySID := fitting(g.machines, facts, func(m *machine) bool { return m.sharesSID(facts) })
	unnamed := fitting(g.machines[given:], facts, func(m *machine) bool {
		return !m.any(func(other *collect.Facts) bool { return other.Host.Name != "" })
	})
	switch {
	case addToOnly(bySID, facts):
	case len(g.machines) == 1 && addToOnly(fitting(g.machines, facts, always), facts):
	case addToOnly(unnamed, facts):
	default:
		g.addUnplaced(facts, len(bySID))
	}
}

func (g *grouping) addUnplaced(facts *collect.Facts, candidates int) {
	m := g.newMachine(facts)
	if candidates > 1 {
		m.gaps = append(m.gaps, fmt.Sprintf("%s fits %d hosts, so it is joined to none. Check it together with its own host alone.",
			facts.Source.Label(), candidates))
	}
}

func fitting(machines []*machine, facts *collect.Facts, test func(*machine) bool) []*machine {
	return slices.DeleteFunc(slices.Clone(machines), func(m *machine) bool { return !test(m) || m.rejects(facts) })
}

func addToOnly(machines []*machine, facts *collect.Facts) bool {
	if len(machines) == 1 {
		machines[0].inputs = append(machines[0].inputs, facts)
	}
	return len(machines) == 1
}
