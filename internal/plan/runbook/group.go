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
	// Leave is what a person does before a node stops, and Rejoin what before the next one may.
	Leave, Rejoin func(*stack.Host) string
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
	// replication is nil unless a node can serve while another is down.
	replication *Replication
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
		return &Group{titled(vendor.Title), nodes, true, vendor}
	case slices.ContainsFunc(nodes, func(node Node) bool { return node.Host.Cluster != nil }):
		return &Group{titled("the Pacemaker cluster"), nodes, true, nil}
	default:
		return &Group{"the system " + s.sid, nodes, false, nil}
	}
}

// Rolling reports whether the system goes on serving while a node is down.
func (g *Group) Rolling() bool { return g != nil && g.replication != nil }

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

// leave is what a person sees to before a node stops. It holds whatever has become of the roles since.
func (g *Group) leave(host *stack.Host) string {
	const others = "See that the other nodes are up, and that none is being changed. "
	switch {
	case g.Rolling():
		return others + g.replication.Leave(host)
	case g.Certain:
		return strings.TrimSpace(others)
	default:
		return "If this host replicates, see that it is the standby, in sync, and that no other node is being changed."
	}
}

// rejoin is what a person sees to before the next node may go.
func (g *Group) rejoin(host *stack.Host) string {
	if g.Rolling() {
		return g.replication.Rejoin(host) + " Only then go on to the next node."
	}
	return "Go on to the next node only when this one is back, and any replication in sync."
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
