package grow

import (
	"fmt"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/lvm"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/planner"
)

func (g *growth) addUnit(use stack.Use, size units.Bytes, rate units.Rate) error {
	unit, err := g.NextUnit(use, size, rate)
	if err != nil {
		return err
	}
	var like likeness
	for i, node := range g.Plan.Nodes {
		own, err := g.likenessOf(node, unit.Lasts[i])
		if err != nil {
			return err
		}
		if i > 0 && (own.disk.SKU.Type() != like.disk.SKU.Type() || own.disk.SectorSize != like.disk.SectorSize) {
			return fmt.Errorf("the nodes' %s disks differ in type or sector size, so they cannot grow alike: plan each on its own", use)
		}
		like = likeness{own.disk, max(like.width, own.width), like.zoned || own.zoned, units.Higher(like.rate, own.rate)}
	}
	set, err := g.setLike(like, unit.Part)
	if err != nil {
		return err
	}
	luns := planner.FreeLUNs(set.Count, lists.Map(g.Plan.Nodes, func(node *plan.Node) *stack.Host { return node.Host.Host })...)
	g.Build(unit, size, set, func(node *plan.Node, group plan.Group, work lvm.GroupWork) {
		planner.BuildGroup(node, unit.Part, group, work, set, luns)
		node.Cost.Items = append(node.Cost.Items, plan.Item{For: unit.Part.Title, What: set.String(), Price: g.finder.PriceOf(set)})
	})
	return nil
}
