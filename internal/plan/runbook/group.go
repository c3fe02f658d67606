package runbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
)

// Role is what a node did when it was seen.
type Role int

// The roles, in the order in which their nodes go. The vendors agree: the standby
// first, then one takeover to a node that is changed already, then the former primary.
const (
	Standby Role = iota
	// Member is a node that replicates, in a role that was not seen.
	Member
	// Unseen is a host that may replicate or not.
	Unseen
	Primary
	// Alone is a host that says it does not replicate.
	Alone
)

func (r Role) String() string {
	return map[Role]string{Standby: "standby", Primary: "primary"}[r]
}

// Replication is a database's own, with its vendor's procedure for taking one node down.
type Replication struct {
	Title  string
	RoleOf func(host *stack.Host, sid string) Role
	// InSync is what must hold before a takeover, and after it. TakeOver hands the primary's work to the standby, and is no whole sentence.
	InSync   string
	TakeOver func(*stack.Host) string
	// Leave is what else a person does before a node stops, if anything, and Rejoin what before the next one may.
	Leave, Rejoin string
}

// Node is a host in a group.
type Node struct {
	Host *stack.Host
	Role Role
}

// Group is the hosts of one system, which go one at a time. Its other nodes may be missing from the inputs.
type Group struct {
	// Title is such as "ASE HADR of AS1".
	Title string
	// Nodes are in the order of their turns.
	Nodes []Node
	// Certain is false if they merely hold a system of one name.
	Certain bool
	// replication is the database's, or nil. rolling is true if it was seen in use.
	replication *Replication
	rolling     bool
	telling     []Node
}

// sample is the nodes that a sizing looks at: those with a history, and two of each role to stand for all others.
func (g *Group) sample() []Node {
	if g.telling == nil {
		for i, node := range g.Nodes {
			if i < 2 || g.Nodes[i-2].Role != node.Role || node.Host.History != nil {
				g.telling = append(g.telling, node)
			}
		}
	}
	return g.telling
}

type system struct {
	kind       stack.Database
	sid        string
	production bool
}

// Groups returns the group of each host that is in one.
func Groups(hosts []*stack.Host, vendors map[stack.Database]*Replication) map[*stack.Host]*Group {
	var systems []system
	nodes := map[system][]Node{}
	for _, host := range hosts {
		if host.Name == "" && host.VM == nil && len(host.Volumes) == 0 { // a database's output that was joined to no machine
			continue
		}
		for _, s := range systemsOn(host) {
			role := Unseen
			if vendor := vendors[s.kind]; vendor != nil {
				role = vendor.RoleOf(host, s.sid)
			}
			if role == Alone && host.Cluster == nil {
				continue
			}
			if nodes[s] == nil {
				systems = append(systems, s)
			}
			nodes[s] = append(nodes[s], Node{host, role})
		}
	}
	groups := map[*stack.Host]*Group{}
	for _, s := range systems {
		all := [][]Node{nodes[s]}
		if s.sid == "" { // nothing ties them together
			all = slices.Collect(slices.Chunk(nodes[s], 1))
		}
		for _, members := range all {
			group := newGroup(s, members, vendors[s.kind])
			for _, node := range members {
				if earlier := groups[node.Host]; (group.Certain || len(members) > 1) && (earlier == nil || group.Certain && !earlier.Certain) {
					groups[node.Host] = group
				}
			}
		}
	}
	return groups
}

func systemsOn(host *stack.Host) (systems []system) {
	sids := host.SIDs()
	if len(sids) == 0 {
		sids = []string{""}
	}
	for _, kind := range host.Products() {
		for _, sid := range sids {
			systems = append(systems, system{kind, sid, host.InProduction()})
		}
	}
	return systems
}

func newGroup(s system, nodes []Node, vendor *Replication) *Group {
	slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Host.Name, b.Host.Name)) })
	titled := func(kind string) string { return prose.Join(" of ", kind, s.sid) }
	switch {
	case slices.ContainsFunc(nodes, func(node Node) bool { return node.Role != Unseen && node.Role != Alone }):
		return &Group{titled(vendor.Title), nodes, true, vendor, true, nil}
	case slices.ContainsFunc(nodes, func(node Node) bool { return node.Host.Cluster != nil }):
		return &Group{titled("the Pacemaker cluster"), nodes, true, nil, false, nil}
	default:
		return &Group{"the system " + s.sid, nodes, false, vendor, false, nil}
	}
}

// Rolling reports whether the system goes on serving while a node is down.
func (g *Group) Rolling() bool { return g != nil && g.rolling }

// Turn is a host's place in the order, from 1.
func (g *Group) Turn(host *stack.Host) int {
	return 1 + slices.IndexFunc(g.Nodes, func(node Node) bool { return node.Host == host })
}

// namedNodes is as many as a sentence lists.
const namedNodes = 6

// Order says how the nodes follow each other.
func (g *Group) Order() string {
	names := lists.Map(g.Nodes[:min(len(g.Nodes), namedNodes)], func(node Node) string {
		if role := node.Role.String(); role != "" {
			return fmt.Sprintf("%s (%s)", node.Host.Name, role)
		}
		return node.Host.Name
	})
	if more := len(g.Nodes) - len(names); more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	const standbyFirst = "the standby first, the primary last"
	switch rolesSeen := g.Nodes[0].Role == Standby || g.Nodes[len(g.Nodes)-1].Role == Primary; {
	case !g.Certain:
		return prose.List(names) + " hold " + g.Title + ". If they replicate, change one at a time: " + standbyFirst + "."
	case len(g.Nodes) == 1:
		return names[0] + " is a node of " + g.Title + ", whose others are not among the inputs. Change one at a time: " + standbyFirst + "."
	case rolesSeen:
		return "The nodes of " + g.Title + " go one at a time: " + strings.Join(names, ", then ") + "."
	default:
		return "The nodes of " + g.Title + ", " + prose.List(names) + ", go one at a time: " + standbyFirst + ". No input shows which is which."
	}
}

// leave is the steps that a person takes before a node stops. The roles may have changed since they were seen, and on the way back they have.
func (g *Group) leave(host *stack.Host, back bool) []string {
	const others = "See that the other nodes are up, and that none is being changed."
	// The way back is most needed where the database has not come up, and then it cannot be in sync.
	r, unlessDown := g.replication, prose.If(back, "If this node's database is down, do not wait for the sync.")
	switch {
	case r == nil && g.Certain:
		return []string{others}
	case r == nil:
		return []string{prose.Join(" ", "If this host replicates, see that it is the standby, in sync, and that no other node is being changed.", unlessDown)}
	}
	only, takeOver := "", "If this node is the primary now, take over: "
	if !g.rolling {
		only, takeOver = "Only if this host replicates: ", "If it replicates and is the primary, take over: "
	} else if g.Nodes[g.Turn(host)-1].Role == Primary && !back {
		takeOver = "This node was seen as the primary. Unless that has changed, take over: "
	}
	return []string{prose.Join(" ", only+others, r.InSync, unlessDown), takeOver + r.TakeOver(host) + ".",
		prose.Join(" ", only+"Go on only when this node is the standby, and in sync again.", unlessDown, r.Leave)}
}

// rejoin is what a person sees to before the next node may go.
func (g *Group) rejoin() string {
	switch {
	case g.rolling:
		return g.replication.Rejoin + " Only then go on to the next node."
	case g.replication != nil:
		return "Only if this host replicates: " + g.replication.Rejoin + " Only then go on to the next node."
	}
	return "Go on to the next node only when this one is back, and any replication in sync."
}

// Unequal says which nodes need the size that a host gets, or returns "".
func (g *Group) Unequal(before, after *stack.Host) string {
	if before.VM == nil || before.VM.Size.Value == after.VM.Size.Value {
		return ""
	}
	size := after.VM.Size.Value
	var others []string
	for _, node := range g.Nodes {
		if vm := node.Host.VM; node.Host != before && (vm == nil || !vm.Size.Known) {
			others = append(others, node.Host.Name)
		} else if node.Host != before && !strings.EqualFold(vm.Size.Value, size) {
			others = append(others, node.Host.Name+" (now "+vm.Size.Value+")")
		}
	}
	if len(g.Nodes) == 1 {
		others = []string{"the other nodes"}
	} else if len(others) == 0 {
		return ""
	}
	text := "resize " + prose.AtMost(namedNodes, others) + " to " + size + " too, or a takeover lands on a machine of another size."
	if !g.Certain {
		return "If they replicate, " + text
	}
	return sentence(strings.TrimSuffix(text, "."))
}

// InTurn brings the nodes of each group together, in their order.
func InTurn(hosts []check.Host, groups map[*stack.Host]*Group) []check.Host {
	waiting := map[*stack.Host]check.Host{}
	for _, host := range hosts {
		waiting[host.Host] = host
	}
	ordered := make([]check.Host, 0, len(hosts))
	for _, host := range hosts {
		if _, waits := waiting[host.Host]; !waits {
			continue
		}
		for _, node := range cmp.Or(groups[host.Host], &Group{Nodes: []Node{{Host: host.Host}}}).Nodes {
			if next, waits := waiting[node.Host]; waits {
				ordered = append(ordered, next)
				delete(waiting, node.Host)
			}
		}
	}
	return ordered
}
