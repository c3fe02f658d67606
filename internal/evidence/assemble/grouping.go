package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
)

// Machine holds the inputs of one host.
type Machine struct {
	Inputs []*collect.Facts
	// Gaps say where the join is less than certain.
	Gaps []string
}

func (m *Machine) any(test func(*collect.Facts) bool) bool {
	return slices.ContainsFunc(m.Inputs, test)
}

func (m *Machine) isNamed(v Vendors, name string) bool {
	return m.any(func(facts *collect.Facts) bool {
		answersTo := func(instance *stack.Instance) bool {
			hostName := v.database(instance.Kind).HostName
			return hostName != nil && sameName(hostName(instance), name)
		}
		return sameName(facts.Host.Name, name) || sameName(facts.ComputerName, name) || slices.ContainsFunc(facts.Host.Instances, answersTo)
	})
}

func (m *Machine) sharesSID(other *collect.Facts) bool {
	wanted := sidsOf(other)
	return m.any(func(facts *collect.Facts) bool {
		return slices.ContainsFunc(sidsOf(facts), func(sid string) bool { return slices.Contains(wanted, sid) })
	})
}

// rejects reports whether an input cannot be of this machine.
func (m *Machine) rejects(other *collect.Facts) bool {
	id := identityOf(other)
	return m.any(func(facts *collect.Facts) bool {
		return areClones(facts, other) || identityOf(facts).contradicts(id) || !platformsAgree(&facts.Host, &other.Host) ||
			lacksDisksOf(facts, other) || lacksDisksOf(other, facts)
	})
}

// runsOtherSystems reports whether both show systems, and none in common. The
// name of an instance may go on after its SID, as in RAC.
func (m *Machine) runsOtherSystems(other *collect.Facts) bool {
	var own []string
	for _, facts := range m.Inputs {
		own = append(own, sidsOf(facts)...)
	}
	theirs := sidsOf(other)
	return len(own) > 0 && len(theirs) > 0 && !slices.ContainsFunc(own, func(a string) bool {
		return slices.ContainsFunc(theirs, func(b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) })
	})
}

// showsOtherLayout reports whether a command printed one thing here, and another in the other input.
func (m *Machine) showsOtherLayout(other *collect.Facts) bool {
	return other.Excerpt != nil && other.View == collect.Inside && m.any(func(facts *collect.Facts) bool {
		return facts.Excerpt != nil && (facts.Source == other.Source || facts.Excerpt.Contradicts(other.Excerpt))
	})
}

// assume joins an input that names no machine to the only one, and says so.
func (m *Machine) assume(facts *collect.Facts) {
	if m.any(func(other *collect.Facts) bool {
		return other.Host.Name != "" && other.Source.Input != facts.Source.Input
	}) {
		m.addGap(facts.Source.Input + " names no machine, and is taken to be of this one: no other here fits it.")
	}
	m.Inputs = append(m.Inputs, facts)
}

func (m *Machine) addGap(gap string) {
	m.Gaps = lists.AppendNew(m.Gaps, gap)
}

// Grouping sorts inputs into machines.
type Grouping struct {
	vendors  Vendors
	Machines []*Machine
	byKey    map[string][]*Machine
}

func (g *Grouping) newMachine(facts *collect.Facts) *Machine {
	m := &Machine{Inputs: []*collect.Facts{facts}}
	g.Machines = append(g.Machines, m)
	return m
}

// AddByIdentity also unites machines that only this input shows to be one, as
// an export does for a recording without root and an archive without metadata.
func (g *Grouping) AddByIdentity(facts *collect.Facts) {
	keys := identityOf(facts).keys()
	var matches []*Machine
	for _, key := range keys {
		for _, m := range g.byKey[key] {
			if len(m.Inputs) > 0 && !slices.Contains(matches, m) && !m.rejects(facts) {
				matches = append(matches, m)
			}
		}
	}
	ambiguous := slices.ContainsFunc(matches, func(m *Machine) bool { return m != matches[0] && m.any(matches[0].rejects) })
	var home *Machine
	if len(matches) == 0 || ambiguous {
		home = g.newMachine(facts)
	} else {
		home = matches[0]
		home.Inputs = append(home.Inputs, facts)
		for _, other := range matches[1:] {
			home.Inputs, other.Inputs = append(home.Inputs, other.Inputs...), nil
		}
	}
	for _, input := range home.Inputs {
		for _, key := range identityOf(input).keys() {
			g.byKey[key] = lists.AppendNew(g.byKey[key], home)
		}
	}
}

// addCutExports places the exports whose query has dropped the VM's ID. The IDs
// of their disks may still tell. One that names nothing belongs to the only host.
func (g *Grouping) addCutExports(cut []*collect.Facts) {
	byDisk := map[string][]*Machine{}
	index := func(m *Machine) {
		for _, facts := range m.Inputs {
			for _, id := range diskIDs(facts) {
				byDisk[id] = lists.AppendNew(byDisk[id], m)
			}
		}
	}
	for _, m := range g.Machines {
		if len(cut) > 0 {
			index(m)
		}
	}
	for _, facts := range cut {
		var holders []*Machine
		for _, id := range diskIDs(facts) {
			holders = append(holders, byDisk[id]...)
		}
		holders = slices.Compact(holders)
		if len(holders) == 0 && len(cut) == 1 && len(g.Machines) == 1 && facts.Host.Name == "" &&
			!g.Machines[0].any(func(other *collect.Facts) bool { return len(diskIDs(other)) > 0 && len(diskIDs(facts)) > 0 }) {
			if !g.Machines[0].rejects(facts) {
				g.Machines[0].assume(facts)
				continue
			}
		}
		// One file does not show a VM twice, so a disk under two of its VMs is a shared one.
		holders = fitting(holders, facts, func(m *Machine) bool {
			return !m.any(func(other *collect.Facts) bool { return other.Source == facts.Source })
		})
		if !addToOnly(holders, facts) {
			index(g.newMachine(facts))
		}
	}
}

// joinByDisks places each guest that does not know its VM's ID by the IDs of its disks. It returns the loose inputs that are left.
func (g *Grouping) joinByDisks(loose []*collect.Facts) []*collect.Facts {
	var byDisk map[string][]*Machine
	home := func(facts *collect.Facts, own *Machine) *Machine {
		ids := seenDiskIDs(facts)
		if len(ids) == 0 || facts.Host.Identity.VMID != "" {
			return nil
		}
		if byDisk == nil {
			byDisk = map[string][]*Machine{}
			for _, m := range g.Machines {
				for _, input := range m.Inputs {
					for _, id := range diskIDs(input) {
						byDisk[id] = lists.AppendNew(byDisk[id], m)
					}
				}
			}
		}
		var holders []*Machine
		for _, id := range ids {
			holders = lists.AppendNew(holders, byDisk[id]...)
		}
		if holders = fitting(holders, facts, func(m *Machine) bool { return m != own && len(m.Inputs) > 0 }); len(holders) == 1 {
			return holders[0]
		}
		return nil
	}
	for _, m := range g.Machines {
		if to := home(m.Inputs[0], m); to != nil {
			to.Inputs, m.Inputs = append(to.Inputs, m.Inputs...), nil
		}
	}
	g.Machines = slices.DeleteFunc(g.Machines, func(m *Machine) bool { return len(m.Inputs) == 0 })
	return slices.DeleteFunc(loose, func(facts *collect.Facts) bool {
		to := home(facts, nil)
		if to != nil {
			to.Inputs = append(to.Inputs, facts)
		}
		return to != nil
	})
}

// addLoose places the inputs that have no machine's ID. Those whose host name is
// known go first, so that the others see every machine that they may belong to.
func (g *Grouping) addLoose(loose []*collect.Facts) {
	given := len(g.Machines)
	var nameless []*collect.Facts
	names := map[string]bool{}
	for _, facts := range loose {
		names[ShortName(facts.Host.Name)] = true
	}
	delete(names, "")
	for _, facts := range loose {
		if facts.Host.Name == "" {
			nameless = append(nameless, facts)
		} else {
			g.addNamed(facts, given, len(names) == 1)
		}
	}
	for _, facts := range nameless {
		g.addNameless(facts, given)
	}
}

// addNamed never goes by the SID alone, which a standby and a system copy have too.
// isOnly is true if no other loose input has another name.
func (g *Grouping) addNamed(facts *collect.Facts, given int, isOnly bool) {
	isNamesake := func(m *Machine) bool { return m.isNamed(g.vendors, facts.Host.Name) }
	hasSID := func(m *Machine) bool { return m.sharesSID(facts) }
	namesakes := fitting(g.Machines[:given], facts, isNamesake)
	if addToOnly(namesakes, facts) || addToOnly(fitting(namesakes, facts, hasSID), facts) ||
		addToOnly(fitting(g.Machines[given:], facts, isNamesake), facts) {
		return
	}
	if isOnly && facts.ByName && len(g.Machines) == 1 && !g.Machines[0].rejects(facts) &&
		!g.Machines[0].any(func(other *collect.Facts) bool {
			return other.Host.Name != "" && (other.Host.VM == nil || !other.Host.VM.Nicknamed)
		}) {
		if label := g.Machines[0].Inputs[0].Host.Name; label != "" {
			g.Machines[0].addGap("The VM " + label + " is taken to be the host " + facts.Host.Name + ", since no input shows another.")
		}
		g.Machines[0].Inputs = append(g.Machines[0].Inputs, facts)
		return
	}
	m := g.addUnplaced(facts, len(namesakes))
	if bySID := fitting(g.Machines[:given], facts, hasSID); len(namesakes) == 0 && len(bySID) == 1 {
		m.addGap(fmt.Sprintf(`%s names the host %s, so it is not joined to %s, which has the same SID. If that is a virtual name of it, `+
			`run "sapwood collect --db" there.`, facts.Source.Label(), facts.Host.Name, cmp.Or(bySID[0].Inputs[0].Host.Name, "the unnamed host")))
	}
}

func (g *Grouping) addNameless(facts *collect.Facts, given int) {
	mayRun := func(m *Machine) bool { return !m.runsOtherSystems(facts) && !m.showsOtherLayout(facts) }
	candidates := fitting(g.Machines, facts, func(m *Machine) bool { return m.sharesSID(facts) && !m.showsOtherLayout(facts) })
	if len(g.Machines) == 1 {
		candidates = fitting(g.Machines, facts, mayRun)
	}
	if prompted := fitting(candidates, facts, func(m *Machine) bool { return facts.Prompted != "" && m.isNamed(g.vendors, facts.Prompted) }); len(prompted) == 1 {
		candidates = prompted
	}
	unnamed := fitting(g.Machines[given:], facts, func(m *Machine) bool {
		return mayRun(m) && !m.any(func(other *collect.Facts) bool { return other.Host.Name != "" })
	})
	if len(candidates) == 1 {
		candidates[0].assume(facts)
	} else if !addToOnly(unnamed, facts) {
		g.addUnplaced(facts, len(candidates))
	}
}

func (g *Grouping) addUnplaced(facts *collect.Facts, candidates int) *Machine {
	m := g.newMachine(facts)
	if candidates > 1 {
		m.Gaps = append(m.Gaps, fmt.Sprintf("%s fits %d hosts, so it is joined to none. Check it together with its own host alone.",
			facts.Source.Label(), candidates))
	}
	return m
}

func fitting(machines []*Machine, facts *collect.Facts, test func(*Machine) bool) []*Machine {
	return slices.DeleteFunc(slices.Clone(machines), func(m *Machine) bool { return !test(m) || m.rejects(facts) })
}

func addToOnly(machines []*Machine, facts *collect.Facts) bool {
	if len(machines) == 1 {
		machines[0].Inputs = append(machines[0].Inputs, facts)
	}
	return len(machines) == 1
}
