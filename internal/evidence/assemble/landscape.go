package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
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
	var vague, cut, loose, inventories []*collect.Facts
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
		case facts.View == collect.Outside && identityOf(facts).isVague():
			vague = append(vague, facts)
		default:
			g.addByIdentity(facts)
		}
	}
	for _, facts := range vague { // last, so that all the machines that it fits are known
		g.addByIdentity(facts)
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
		hosts = append(hosts, m.host(azure))
	}
	noteNamesakes(hosts)
	noteClones(hosts)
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
			addGap(host, "Another host here has the same name. They are kept apart, since no VM ID, resource ID "+
				"or BIOS UUID shows them to be one machine: collect as root, and keep \"id\" in an export's query.")
		}
	}
}

// noteClones explains hosts that share a BIOS UUID.
func noteClones(hosts []*stack.Host) {
	names := map[string][]string{}
	for _, host := range hosts {
		if uuid := canonicalUUID(host.Identity.BIOSUUID); uuid != "" {
			names[uuid] = append(names[uuid], host.Name)
		}
	}
	for _, host := range hosts {
		if twins := names[canonicalUUID(host.Identity.BIOSUUID)]; len(twins) > 1 {
			addGap(host, fmt.Sprintf("%s share one BIOS UUID, as clones can, and are judged apart. "+
				"If they are one machine that was renamed, leave out the older input.", prose.AtMost(shownNames, twins)))
		}
	}
}

func addGap(host *stack.Host, gap string) {
	for _, reading := range append([]*stack.Host{host}, host.Rivals...) {
		reading.Gaps = append(reading.Gaps, gap)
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
		answersTo := func(instance *stack.Instance) bool { return instance.HANA != nil && sameName(instance.HANA.Host, name) }
		return sameName(facts.Host.Name, name) || sameName(facts.ComputerName, name) || slices.ContainsFunc(facts.Host.Instances, answersTo)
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
		return areClones(facts, other) || identityOf(facts).contradicts(id) || !platformsAgree(&facts.Host, &other.Host)
	})
}

// runsOtherSystems reports whether both show systems, and none in common. The
// name of an instance may go on after its SID, as in RAC.
func (m *machine) runsOtherSystems(other *collect.Facts) bool {
	var own []string
	for _, facts := range m.inputs {
		own = append(own, sidsOf(facts)...)
	}
	theirs := sidsOf(other)
	return len(own) > 0 && len(theirs) > 0 && !slices.ContainsFunc(own, func(a string) bool {
		return slices.ContainsFunc(theirs, func(b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) })
	})
}

// assume joins an input that names no machine to the only one, and says so.
func (m *machine) assume(facts *collect.Facts) {
	if m.any(func(other *collect.Facts) bool {
		return other.Host.Name != "" && other.Source.Input != facts.Source.Input
	}) {
		m.addGap(facts.Source.Input + " names no machine, and is taken to be of this one: no other here fits it.")
	}
	m.inputs = append(m.inputs, facts)
}

func (m *machine) addGap(gap string) {
	if !slices.Contains(m.gaps, gap) {
		m.gaps = append(m.gaps, gap)
	}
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
			if !g.machines[0].rejects(facts) {
				g.machines[0].assume(facts)
				continue
			}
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

// addLoose places the inputs that have no machine's ID. Those whose host name is
// known go first, so that the others see every machine that they may belong to.
func (g *grouping) addLoose(loose []*collect.Facts) {
	given := len(g.machines)
	var nameless []*collect.Facts
	for _, facts := range loose {
		if facts.Host.Name == "" {
			nameless = append(nameless, facts)
		} else {
			g.addNamed(facts, given)
		}
	}
	for _, facts := range nameless {
		g.addNameless(facts, given)
	}
}

// addNamed never goes by the SID alone, which a standby and a system copy have too.
func (g *grouping) addNamed(facts *collect.Facts, given int) {
	isNamesake := func(m *machine) bool { return m.isNamed(facts.Host.Name) }
	hasSID := func(m *machine) bool { return m.sharesSID(facts) }
	namesakes := fitting(g.machines[:given], facts, isNamesake)
	if addToOnly(namesakes, facts) || addToOnly(fitting(namesakes, facts, hasSID), facts) ||
		addToOnly(fitting(g.machines[given:], facts, isNamesake), facts) {
		return
	}
	m := g.addUnplaced(facts, len(namesakes))
	if bySID := fitting(g.machines[:given], facts, hasSID); len(namesakes) == 0 && len(bySID) == 1 {
		m.addGap(fmt.Sprintf(`%s names the host %s, so it is not joined to %s, which has the same SID. If that is a virtual name of it, `+
			`run "sapwood collect --db" there.`, facts.Source.Label(), facts.Host.Name, cmp.Or(bySID[0].inputs[0].Host.Name, "the unnamed host")))
	}
}

func (g *grouping) addNameless(facts *collect.Facts, given int) {
	mayRun := func(m *machine) bool { return !m.runsOtherSystems(facts) }
	candidates := fitting(g.machines, facts, func(m *machine) bool { return m.sharesSID(facts) })
	if len(g.machines) == 1 {
		candidates = fitting(g.machines, facts, mayRun)
	}
	unnamed := fitting(g.machines[given:], facts, func(m *machine) bool {
		return mayRun(m) && !m.any(func(other *collect.Facts) bool { return other.Host.Name != "" })
	})
	if len(candidates) == 1 {
		candidates[0].assume(facts)
	} else if !addToOnly(unnamed, facts) {
		g.addUnplaced(facts, len(candidates))
	}
}

func (g *grouping) addUnplaced(facts *collect.Facts, candidates int) *machine {
	m := g.newMachine(facts)
	if candidates > 1 {
		m.gaps = append(m.gaps, fmt.Sprintf("%s fits %d hosts, so it is joined to none. Check it together with its own host alone.",
			facts.Source.Label(), candidates))
	}
	return m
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
