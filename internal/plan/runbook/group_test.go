package runbook_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/database/ase"
	"sapwood/internal/database/hana"
	"sapwood/internal/database/oracle"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/runbook"
)

func node(name string, kind stack.Database, sid string, own any) *stack.Host {
	return &stack.Host{Name: name, Instances: []*stack.Instance{{Kind: kind, Name: sid, Own: own}}}
}

func hanaNode(name, mode string) *stack.Host {
	return node(name, hana.Kind, "HN1", &hana.System{ReplicationMode: mode})
}

func clustered(host *stack.Host) *stack.Host {
	host.Cluster = &stack.Cluster{}
	return host
}

// hadrPair shows the roles in the status of one node only.
func hadrPair() []*stack.Host {
	status := ase.HADRStatus{Sites: []ase.HADRSite{{Host: "a.corp", Role: "Primary"}, {Host: "b", Role: "Standby"}}}
	a, b := node("a", ase.Kind, "AS1", &ase.Server{HADRStatus: stack.Seen(status, "")}), node("B.corp", ase.Kind, "AS1", &ase.Server{})
	a.Peers, b.Peers = []*stack.Host{b}, []*stack.Host{a}
	return []*stack.Host{a, b}
}

func TestNodesGoOneAtATime(t *testing.T) {
	for _, c := range []struct {
		name        string
		hosts       []*stack.Host
		order, says string
		rolling     bool
	}{
		{"HADR", hadrPair(), "B.corp a", "ASE HADR of AS1 go one at a time: B.corp (standby), then a (primary).", true},
		{"system replication", []*stack.Host{hanaNode("a", "primary"), node("other", hana.Kind, "QAS", nil), hanaNode("b", "syncmem")}, "b a other", "b (standby), then a (primary)", true},
		{"only the primary's role is seen", []*stack.Host{hanaNode("a", "primary"), hanaNode("b", "")}, "b a", "b, then a (primary)", true},
		{"a node without its peer", []*stack.Host{hanaNode("a", "sync")}, "a", "not among the inputs", true},
		{"HANA under Pacemaker", []*stack.Host{clustered(hanaNode("b", "")), clustered(hanaNode("a", ""))}, "a b", "No input shows which is which", true},
		{"a cluster that may share its disks", []*stack.Host{clustered(node("a", oracle.Kind, "OR1", nil))}, "a", "the Pacemaker cluster of OR1", false},
		{"one name and no sign", []*stack.Host{hanaNode("a", ""), hanaNode("b", "")}, "a b", "If they replicate", false},
		{"an output that was joined to no host", []*stack.Host{hanaNode("a", ""), hanaNode("b", ""), hanaNode("", "sync")}, "a b ", "a and b hold", false},
		{"a single host", []*stack.Host{hanaNode("a", "")}, "a", "", false},
		{"a copy without HADR", []*stack.Host{node("a", ase.Kind, "AS1", &ase.Server{InHADR: stack.Seen(false, "")}), node("b", ase.Kind, "AS1", nil)}, "a b", "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			groups := runbook.Groups(c.hosts, app.Replications())
			inTurn := runbook.InTurn(lists.Map(c.hosts, func(host *stack.Host) check.Host { return check.Host{Host: host} }), groups)
			if got := strings.Join(lists.Map(inTurn, func(host check.Host) string { return host.Name }), " "); got != c.order {
				t.Errorf("the order is %q, want %q", got, c.order)
			}
			group := groups[c.hosts[0]]
			if (group == nil) != (c.says == "") || group.Rolling() != c.rolling || group != nil && !strings.Contains(group.Order(), c.says) {
				t.Errorf("got %+v, want %q", group, c.says)
			}
		})
	}
}

func TestTheWindowOpensAndShutsByHand(t *testing.T) {
	pair := hadrPair()
	steps := lists.Map([]change.Phase{change.Online, change.Stop, change.Down, change.Start, change.Afterwards}, func(phase change.Phase) change.Step {
		return change.Step{Step: fix.Do(string(phase)), Phase: phase}
	})
	for group, want := range map[*runbook.Group][2]string{
		nil: {"Stop the SAP system", "Start the SAP system"},
		runbook.Groups(pair, app.Replications())[pair[0]]: {"sap_failover", "Only then go on to the next node"},
	} {
		s := runbook.Schedule(runbook.Runbook{Before: check.Host{Host: pair[0]}, Steps: steps, WayBack: steps}, group)
		for _, got := range [][]change.Step{s.Steps, s.WayBack} {
			open, shut := got[(len(got)-5)/2], got[len(got)-2] // of three steps, the takeover is the middle one
			if !open.ByHand || !strings.Contains(open.Say, want[0]) || !shut.ByHand || !strings.Contains(shut.Say, want[1]) {
				t.Errorf("want %q, got %+v", want, got)
			}
		}
	}
	if online := runbook.Schedule(runbook.Runbook{Steps: steps[:1]}, nil); slices.ContainsFunc(online.Steps, func(step change.Step) bool { return step.ByHand }) {
		t.Error("a runbook without an outage waits for a window")
	}
}

func TestOnlyTheWayBackGoesOnWithoutTheSync(t *testing.T) {
	steps := []change.Step{{Step: fix.Do("stop"), Phase: change.Stop}, {Step: fix.Do("start"), Phase: change.Start}}
	for _, pair := range [][]*stack.Host{hadrPair(), {hanaNode("a", "sync")}, {hanaNode("a", ""), hanaNode("b", "")}} {
		s := runbook.Schedule(runbook.Runbook{Before: check.Host{Host: pair[0]}, Steps: steps, WayBack: steps}, runbook.Groups(pair, app.Replications())[pair[0]])
		const waives = "do not wait for the sync"
		if forth, back := written(s.Steps), written(s.WayBack); strings.Contains(forth, waives) || strings.Count(back, waives) != 2 {
			t.Errorf("the steps are\n%s\nand the way back\n%s", forth, back)
		}
	}
}

func TestCopyTime(t *testing.T) {
	// A pass takes 1,024 s on the old volume and 256 s on the new.
	known := runbook.Copy{Size: 100 * units.GiB, From: 100 * units.MiBps, To: 400 * units.MiBps}
	if got := (runbook.Copying{known, known}).Time(); got != 5120*time.Second {
		t.Errorf("two copies take %s", got)
	}
	if got := (runbook.Copying{known, {Size: units.GiB, To: known.To}}).Time(); got != 0 {
		t.Errorf("with one rate unknown, the copies take %s", got)
	}
}
