// Package grow plans more space or speed for hosts that exist, without
// spoiling their stripes. Several hosts are the nodes of one system.
package grow

import (
	"fmt"
	"strings"

	"sapwood/internal/judge/limits"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/plan/growing"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/planner"
	"sapwood/internal/platform/azure/whatif"
)

// growth is a plan in the making.
type growth struct {
	growing.Job
	figures *catalog.Catalog
	finder  *planner.SetFinder
	// disruptive is true once a step needs a detach.
	disruptive bool
}

// Plan works out the growth. Where a limit is in the way, the error is a *plan.Refusal.
func Plan(all limits.Platform, hosts []*stack.Host, request plan.Growth) (*plan.Plan, error) {
	figures := catalog.In(all)
	g := &growth{Job: growing.Job{Growth: request, Before: hosts, Noun: "managed disk", Listed: listed}, figures: figures, finder: planner.NewSetFinder(figures, request.Rules)}
	if err := g.begin(); err != nil {
		return nil, err
	}
	for _, step := range []func() error{g.addSpace, func() error { return g.SpeedUp(g.speedUpVolume) }, g.checkVMs} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	g.finish()
	if g.disruptive {
		g.offerOnline()
	}
	return g.Plan, nil
}

func (g *growth) begin() error {
	if err := g.Begin(g.figures.PriceBasis(), usable); err != nil {
		return err
	}
	for _, host := range g.Before {
		node := planner.NewNode(change.Copy(host))
		node.Peers = nil
		if g.VM != "" {
			size, err := planner.SizeNamed(g.figures, g.VM)
			if err != nil {
				return err
			}
			if barrier := whatif.Barrier(g.model(node), size); barrier != "" {
				return &plan.Refusal{Limit: fmt.Sprintf("%s cannot be resized to %s: %s", host.Name, size.Name, barrier)}
			}
			g.resize(node, size)
		}
		if size := g.model(node).Size; !size.Known {
			return fmt.Errorf("%s: %s", host.Name, size.Origin)
		}
		g.Plan.Nodes = append(g.Plan.Nodes, node)
	}
	return nil
}

func (g *growth) model(node *plan.Node) *limits.Model { return limits.New(node.Host.Host, g.figures) }

func (g *growth) finish() {
	for i, node := range g.Plan.Nodes {
		node.Judge(g.figures, g.Rules)
		g.bill(g.Before[i], node)
		if added, _ := planner.Changed(node); len(added) > 0 {
			if warning := azurevm.RecoveryWarning(node.VM, azurevm.RecoveryOfNewDisks); warning != "" {
				g.Plan.Warn("%s", warning)
			}
		}
	}
	node := g.Plan.Nodes[0]
	switch _, altered := planner.Changed(node); {
	case len(node.Layout.Groups) > 0:
		g.Plan.Note("Take a backup. Run the script of --emit az or powershell, then the script of --emit host on each host.")
	case len(altered) > 0:
		g.Plan.Note("Run the script of --emit az or powershell. Nothing changes on the host.")
	case len(g.HeldBy) > 0:
		g.Plan.Note("This plan changes no disk, since they carry the load that got through.")
	default:
		g.Plan.Note("The disks meet this already, and need no change.")
	}
	g.Conclude()
}

func (g *growth) offerOnline() {
	request := g.Growth
	request.Online = true
	online, err := Plan(g.figures, g.Before, request)
	if err != nil {
		g.Plan.Warn("The online way, --online, does not work here: %s", strings.ReplaceAll(err.Error(), "\n", " "))
		return
	}
	added, _ := planner.Changed(online.Nodes[0])
	more, now := online.Nodes[0].Cost.Total(), g.Plan.Nodes[0].Cost.Total()
	more.Value.Amount, more.Known = more.Value.Amount-now.Value.Amount, more.Known && now.Known
	g.Plan.Warn("The online way is --online: it adds a second set of disks with the same stripes, and keeps the cache.")
	g.Plan.Alternatives = append(g.Plan.Alternatives, plan.Alternative{
		Flags: "--online", What: fmt.Sprintf("%d new disks beside the old ones", len(added)),
		Gain: "no downtime, and the cache mode stays", More: more,
	})
}

func usable(host *stack.Host, name string) error {
	switch {
	case !azurevm.Is(host):
		return fmt.Errorf("%s is no Azure VM, and --grow plans Azure's disks only: name its cloud with --platform", name)
	case !host.VM.DataDisks.Known || host.VM.Name == "":
		return fmt.Errorf("the evidence of %s lacks Azure's list of its disks, so no LUN is known to be free: collect it again where the metadata service answers", name)
	}
	return nil
}

func listed(disk *stack.Disk) bool { return disk.LUN.Known && azurevm.Behind(disk).SKU.Type() != "" }

func (g *growth) addSpace() error {
	switch {
	case g.Layout.Units != nil:
		return g.AddUnits(g.addUnit)
	case g.Online:
		return g.Enlarge(g.addSet)
	}
	return g.Enlarge(g.enlargeSet)
}
