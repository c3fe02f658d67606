// Package grow plans more space or speed for hosts that exist, without
// spoiling their stripes. Several hosts are the nodes of one system.
package grow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/planner"
	"sapwood/internal/platform/azure/whatif"
)

// growth is a plan in the making.
type growth struct {
	plan.Growth
	figures *catalog.Catalog
	finder  *planner.SetFinder
	layout  plan.Layout
	before  []*stack.Host
	plan    *plan.Plan
	// disruptive is true once a step needs a detach.
	disruptive bool
}

// Plan works out the growth. Where a limit is in the way, the error is a *plan.Refusal.
func Plan(all limits.Platform, hosts []*stack.Host, request plan.Growth) (*plan.Plan, error) {
	figures := catalog.In(all)
	g := &growth{Growth: request, figures: figures, finder: planner.NewSetFinder(figures, request.Rules), before: hosts}
	if err := g.begin(); err != nil {
		return nil, err
	}
	space := g.enlarge
	if g.layout.Units != nil {
		space = g.addUnits
	}
	for _, step := range []func() error{space, g.speedUp, g.checkVMs} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	g.finish()
	if g.disruptive {
		g.offerOnline()
	}
	return g.plan, nil
}

func (g *growth) begin() error {
	for _, host := range g.before {
		name := cmp.Or(host.Name, "the host")
		switch {
		case !azurevm.Is(host):
			return fmt.Errorf("%s is no Azure VM, and --grow plans Azure's disks only", name)
		case !host.VM.DataDisks.Known || host.VM.Name == "":
			return fmt.Errorf("the evidence of %s lacks Azure's list of its disks, so no LUN is known to be free: collect it again where the metadata service answers", name)
		}
		if err := g.identify(host); err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
	}
	if g.layout.Units == nil && g.Queue.Size > 0 {
		return errors.New(g.Database.Title() + " has no replication queue for --queue to grow")
	}
	g.plan = &plan.Plan{Added: true, PriceBasis: g.figures.PriceBasis()}
	var names []string
	for _, host := range g.before {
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
		g.plan.Nodes, names = append(g.plan.Nodes, node), append(names, host.Name)
	}
	g.plan.Title = fmt.Sprintf("Growth of %s %s on %s", g.Database.Title(), g.SID, prose.List(names))
	return nil
}

// identify settles which database is meant.
func (g *growth) identify(host *stack.Host) error {
	var found []stack.Directory
	var names []string
	for _, volume := range host.DatabaseVolumes(stack.Data) {
		for _, directory := range volume.Directories {
			database := directory.Role.Database()
			name := strings.TrimSpace(database.Title() + " " + directory.SID)
			if directory.Role.Use() != stack.Data || slices.Contains(names, name) {
				continue
			}
			if names = append(names, name); cmp.Or(g.Database, database) == database && g.isOwn(directory) {
				found = append(found, directory)
			}
		}
	}
	switch {
	case len(names) == 0:
		return errors.New("shows no database's data: name its directories under roles in sapwood.yaml")
	case len(found) != 1:
		return fmt.Errorf("holds %s: name one with --db and --sid", prose.List(names))
	}
	g.Database, g.SID = found[0].Role.Database(), cmp.Or(g.SID, found[0].SID)
	g.layout = g.Layouts[g.Database]
	if g.layout.Units != nil && g.SID == "" {
		return errors.New("does not show its SID: give --sid")
	}
	return nil
}

func (g *growth) isOwn(directory stack.Directory) bool {
	return g.SID == "" || directory.SID == "" || directory.SID == g.SID
}

func (g *growth) model(node *plan.Node) *limits.Model { return limits.New(node.Host.Host, g.figures) }

// volumes returns a node's volumes of one use, by their mounts, a higher number last.
func (g *growth) volumes(host *stack.Host, use stack.Use) []*stack.Volume {
	volumes := slices.DeleteFunc(host.DatabaseVolumes(use), func(volume *stack.Volume) bool {
		return volume.BindSource != "" || !slices.ContainsFunc(volume.Directories, func(d stack.Directory) bool {
			return d.Role == stack.RoleOf(g.Database, use) && g.isOwn(d)
		})
	})
	slices.SortFunc(volumes, func(a, b *stack.Volume) int {
		return cmp.Or(len(a.Mount)-len(b.Mount), strings.Compare(a.Mount, b.Mount))
	})
	return volumes
}

// sizeOf adds up volumes in whole GiB, which hides LVM's headers.
func sizeOf(volumes []*stack.Volume) (size units.Bytes) {
	for _, device := range limits.Devices(volumes) {
		size += plan.WholeGiB(device.Size)
	}
	return size
}

// addition is what every node gets, so that even the smallest reaches the amount.
func (g *growth) addition(use stack.Use, amount plan.Amount) (units.Bytes, error) {
	if amount.Size == 0 {
		return 0, nil
	}
	var sizes []units.Bytes
	for _, host := range g.before {
		volumes := g.volumes(host, use)
		if len(volumes) == 0 {
			return 0, fmt.Errorf("%s has no volume for the %s", host.Name, stack.RoleOf(g.Database, use).Title())
		}
		sizes = append(sizes, sizeOf(g.withoutMirrors(volumes)))
	}
	now, added := slices.Min(sizes), plan.WholeGiB(amount.Size)
	if !amount.Added {
		if added -= now; added <= 0 {
			return 0, fmt.Errorf("the %s volumes have %s already: give a greater total, or what to add, as in --%s +%dGiB",
				use, now, use, amount.Size.CeilIn(units.GiB))
		}
	}
	if slices.Max(sizes) != now {
		g.plan.Warn("The nodes' %s volumes differ, from %s to %s. Each gets the same on top, so the difference stays.", use, now, slices.Max(sizes))
	}
	g.plan.Needs = append(g.plan.Needs, plan.Remark{About: "Needs", Text: fmt.Sprintf("%s more for the %s, which has %s", added, use, now)})
	return added, nil
}

func (g *growth) finish() {
	for i, node := range g.plan.Nodes {
		node.Judge(g.figures, g.Rules)
		g.bill(g.before[i], node)
	}
	node := g.plan.Nodes[0]
	switch _, altered := planner.Changed(node); {
	case len(node.Layout.Groups) > 0:
		g.plan.Note("Take a backup. Run the script of --emit az or powershell, then on each host that of --emit host.")
	case len(altered) > 0:
		g.plan.Note("Run the script of --emit az or powershell. Nothing changes on the host.")
	case len(g.HeldBy) > 0:
		g.plan.Note("This plan changes no disk, since they carry the load that got through.")
	default:
		g.plan.Note("The disks meet this already, and need no change.")
	}
	if len(g.HeldBy) > 0 {
		g.plan.Note("The load was held back by %s, and this plan counts only that of data and log. "+
			"sapwood runbook, given the same recording and history, counts all volumes and plans how to lift the limit.", prose.List(g.HeldBy))
	}
	if len(g.plan.SQL) > 0 {
		g.plan.Note("%s", g.layout.Units.Statements)
	}
	if slices.ContainsFunc(node.Findings, func(f rules.Finding) bool { return f.Status.IsFault() }) {
		g.plan.Note("The findings are those of the host afterwards; sapwood check prints their fixes.")
	}
}

func (g *growth) offerOnline() {
	request := g.Growth
	request.Online = true
	online, err := Plan(g.figures, g.before, request)
	if err != nil {
		g.plan.Warn("The online way, --online, does not work here: %s", strings.ReplaceAll(err.Error(), "\n", " "))
		return
	}
	added, _ := planner.Changed(online.Nodes[0])
	more, now := online.Nodes[0].Cost.Total(), g.plan.Nodes[0].Cost.Total()
	more.Value.Amount, more.Known = more.Value.Amount-now.Value.Amount, more.Known && now.Known
	g.plan.Warn("The online way is --online: it adds a second set of disks with the same stripes, and keeps the cache.")
	g.plan.Alternatives = append(g.plan.Alternatives, plan.Alternative{
		Flags: "--online", What: fmt.Sprintf("%d new disks beside the old ones", len(added)),
		Gain: "no downtime, and the cache mode stays", More: more,
	})
}
