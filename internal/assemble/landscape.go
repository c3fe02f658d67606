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
	g := grouping{byKey: map[string][]*machine{}}
	var loose []*collect.Facts
	for i := range inputs {
		facts := &inputs[i]
		if facts.View == collect.Fragment {
			loose = append(loose, facts)
		} else {
			g.addByIdentity(facts)
		}
	}
	g.addLoose(loose)
	var hosts []*stack.Host
	for _, m := range g.machines {
		if len(m.inputs) > 0 {
			hosts = append(hosts, m.join())
		}
	}
	linkPeers(hosts)
	return hosts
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
	return m.any(func(facts *collect.Facts) bool { return name != "" && shortName(facts.Host.Name) == name })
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

// addLoose places the inputs that name no machine. Those whose host name is
// known go first, so that a standby's output cannot take its primary's place.
func (g *grouping) addLoose(loose []*collect.Facts) {
	g.machines = slices.DeleteFunc(g.machines, func(m *machine) bool { return len(m.inputs) == 0 })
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
