package paste

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
)

// host is the outputs of one machine, the oldest first. It is a collect.Excerpt.
type host struct {
	name    string
	outputs []output
	// bySign has the index of each command's output.
	bySign  map[string]int
	size    stack.Fact[string]
	gaps    []string
	options collect.Options
}

// maxRows bounds the work on one host, which grows with the square of its mounts.
const maxRows = 5000

func (h *host) rows() (count int) {
	for i := range h.outputs {
		count += h.outputs[i].rows()
	}
	return count
}

// add lets a later run of a command replace the earlier one.
func (h *host) add(o output) {
	at, repeats := h.bySign[o.sign]
	if !repeats {
		if h.outputs = append(h.outputs, o); o.sign != "" {
			h.bySign[o.sign] = len(h.outputs) - 1
		}
		return
	}
	if differ(h.outputs[at], o) && len(h.gaps) < maxRefusals {
		h.gaps = append(h.gaps, fmt.Sprintf("The output of %s in line %d is judged in place of that in line %d.", o.kind, o.line, h.outputs[at].line))
	}
	h.outputs[at] = o
}

func differ(a, b output) bool { return !slices.Equal(strings.Fields(a.text), strings.Fields(b.text)) }

// Contradicts implements collect.Excerpt.
func (h *host) Contradicts(other collect.Excerpt) bool {
	return slices.ContainsFunc(other.(*host).outputs, func(o output) bool {
		at, repeats := h.bySign[o.sign]
		return repeats && differ(h.outputs[at], o)
	})
}

// With implements collect.Excerpt.
func (h *host) With(later collect.Excerpt) collect.Facts {
	other := later.(*host)
	both := &host{name: cmp.Or(h.name, other.name), bySign: map[string]int{}, size: cmp.Or(other.size, h.size), gaps: slices.Concat(h.gaps, other.gaps), options: h.options}
	for _, o := range slices.Concat(h.outputs, other.outputs) {
		both.add(o)
	}
	return both.facts()
}

// sortByHost goes by prompts and labels. Where those are missing, a command that runs again starts the next host.
func sortByHost(outputs []output) (hosts []*host) {
	byName := map[string]*host{}
	start := func(name string) *host {
		hosts = append(hosts, &host{name: name, bySign: map[string]int{}})
		return hosts[len(hosts)-1]
	}
	var current *host
	// inTurn are the unnamed hosts of a text that goes by commands: each one's lsblk, then each one's df.
	var inTurn []*host
	for _, o := range outputs {
		key := strings.ToLower(o.host)
		has := func(h *host) bool { _, ok := h.bySign[o.sign]; return ok }
		switch {
		case len(hosts) > maxHosts:
			return hosts
		case o.named:
			if byName[key] == nil {
				byName[key] = start(o.host)
			}
			current, inTurn = byName[key], nil
		case current == nil:
			current = start("")
		case inTurn != nil && !lists.All(inTurn, has):
			current = inTurn[slices.IndexFunc(inTurn, func(h *host) bool { return !has(h) })]
		case has(current) && len(current.outputs) == 1 && current.name == "":
			inTurn = append(lists.AppendNew(inTurn, current), start(""))
			current = inTurn[len(inTurn)-1]
		case has(current):
			current, inTurn = start(""), nil
		}
		current.add(o)
	}
	// A reply may quote the mail before it.
	seen := map[string]bool{}
	return slices.DeleteFunc(hosts, func(h *host) bool {
		isQuote := h.name == ""
		for _, o := range h.outputs {
			text := strings.Join(strings.Fields(o.text), " ")
			isQuote, seen[text] = isQuote && seen[text], true
		}
		return isQuote
	})
}

// giveSizes uses a size that the prose names, where it is plain whose it is.
func (s *scanner) giveSizes(hosts []*host) {
	for _, h := range hosts {
		meant := s.sizes
		if len(hosts) > 1 {
			meant = lists.Filter(s.sizes, func(m mention) bool { return meantHost(m, hosts) == h })
		}
		h.size = sizeIn(meant)
		if len(s.sizes) > 0 && !h.size.Known {
			h.size.Origin = "the text names several sizes or hosts, and does not say which is whose"
		}
	}
}

// meantHost is the only host that a size's sentence names, or the one that starts right below it.
func meantHost(m mention, hosts []*host) *host {
	named := lists.Filter(hosts, func(h *host) bool {
		return h.name != "" && strings.Contains(strings.ToLower(m.text), strings.ToLower(h.name))
	})
	if len(named) == 1 {
		return named[0]
	}
	const near = 4 // lines
	if i := slices.IndexFunc(hosts[1:], func(h *host) bool { return h.outputs[0].line > m.line && h.outputs[0].line-m.line <= near }); i >= 0 && len(named) == 0 {
		return hosts[1+i]
	}
	return nil
}

func sizeIn(mentions []mention) stack.Fact[string] {
	if len(mentions) == 0 || !lists.All(mentions, func(m mention) bool { return m.size == mentions[0].size }) {
		return stack.Fact[string]{}
	}
	return stack.Given(stack.OriginInferred, mentions[0].size, fmt.Sprint("line ", mentions[0].line, " of the text"))
}

// platformFacts says whose each of a platform's tables is, by Facts.ComputerName.
func (s *scanner) platformFacts(hosts []*host) (all []collect.Facts) {
	var machines []string
	nameless := 0
	for _, table := range s.tables {
		for _, facts := range table.outside {
			if facts.Host.Name != "" && len(machines) < 2 {
				machines = lists.AppendNew(machines, strings.ToLower(facts.Host.Name))
			} else if facts.Host.Name == "" && facts.Host.VM != nil && facts.Host.VM.DataDisks.Known {
				nameless++
			}
		}
	}
	for _, table := range s.tables {
		for _, facts := range table.outside {
			if facts.ByName = true; facts.Host.VM != nil {
				s.place(&facts, table.line, hosts, len(machines) <= 1 && nameless <= 1, nameless == len(hosts))
			}
			all = append(all, facts)
		}
	}
	return all
}

// place is told whether the tables show one machine, and whether there is one without a name for each host.
func (s *scanner) place(facts *collect.Facts, line int, hosts []*host, isOne, oneEach bool) {
	above := lists.Filter(hosts, func(h *host) bool { return h.outputs[0].line < line })
	switch {
	case len(hosts) == 0 && isOne:
		facts.NamedSize = sizeIn(s.sizes)
	case len(hosts) == 1 && isOne:
		if facts.ComputerName = hosts[0].name; facts.Host.Name != "" && hosts[0].name != "" && !strings.EqualFold(facts.Host.Name, strings.Split(hosts[0].name, ".")[0]) {
			facts.Host.Gaps = append(facts.Host.Gaps, "The VM "+facts.Host.Name+" is taken to be the host "+hosts[0].name+", since the text shows no other.")
		}
	case facts.Host.Name == "" && oneEach && len(above) > 0 && s.tablesBelow(above[len(above)-1], hosts) == 1:
		facts.ComputerName = above[len(above)-1].name
	}
	if facts.Host.Name == "" && facts.ComputerName == "" && (len(hosts) > 1 || !isOne) {
		facts.ComputerName = fmt.Sprint("the VM in line ", line) // so that it is joined to none
	}
	facts.Host.Name = cmp.Or(facts.ComputerName, facts.Host.Name)
}

// tablesBelow counts the tables between a host's first output and the next host's.
func (s *scanner) tablesBelow(h *host, hosts []*host) int {
	next := slices.Index(hosts, h) + 1
	return len(lists.Filter(s.tables, func(table output) bool {
		return table.line > h.outputs[0].line && (next == len(hosts) || table.line < hosts[next].outputs[0].line)
	}))
}

// facts makes the host.
func (h *host) facts() (facts collect.Facts) {
	if slices.ContainsFunc(h.outputs, func(o output) bool { return len(o.aix) > 0 || len(o.fileSystems) > 0 && o.fileSystems[0].OnAIX }) {
		facts = h.aixFacts()
	} else {
		facts = h.linuxFacts()
		var kinds []string
		for _, o := range h.outputs {
			kinds = lists.AppendNew(kinds, strings.Replace(o.kind, "lvs, pvs or vgs", "LVM's tables", 1))
		}
		facts.Source = stack.Source{Kind: "pasted output of " + prose.List(kinds), Lacks: "the kernel's settings, directories that are no mounts, or a cluster, which the fixes do not allow for"}
	}
	facts.Host.Name, facts.Host.Gaps = h.name, append(facts.Host.Gaps, h.gaps...)
	facts.ByName, facts.Excerpt, facts.NamedSize = true, h, h.size
	return facts
}
