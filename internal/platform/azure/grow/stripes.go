package grow

import (
	"cmp"
	"fmt"
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/plan/growing"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
	"sapwood/internal/platform/azure/planner"
	"sapwood/internal/platform/azure/whatif"
)

// likeness is what new disks must have to stand beside a volume's.
type likeness struct {
	disk  azurevm.Attachment
	width int
	// zoned is true if any of them is zone-redundant.
	zoned bool
	// rate is what the volume sustains today.
	rate units.Rate
}

func (g *growth) likenessOf(node *plan.Node, volume *stack.Volume) (likeness, error) {
	disks, err := g.Disks(node.Host.Host, volume)
	if err != nil {
		return likeness{}, err
	}
	stripes, last := volume.Device.Stripes(), disks[len(disks)-1]
	if !stripes.Known {
		return likeness{}, fmt.Errorf("the stripes of %s are unknown: %s", volume.Mount, stripes.Origin)
	}
	like := likeness{disk: azurevm.Behind(last), width: stripes.Value[len(stripes.Value)-1].Width}
	like.zoned = slices.ContainsFunc(disks, func(disk *stack.Disk) bool { return azurevm.Behind(disk).SKU.ZoneRedundant() })
	like.disk.SectorSize = cmp.Or(last.SectorSize.Value, like.disk.SectorSize)
	if model := g.model(node); model.DisksOnly().Ceiling(volume.Device).Basis == limits.Published {
		like.rate = model.Ceiling(volume.Device).Rate
	} else {
		g.Plan.Warn("The evidence does not show how fast the disks of %s are, so the new ones may be slower. "+
			"Give the speed with the flags for IOPS and MiB/s, or add the output of az disk list as a further --grow.", volume.Mount)
	}
	return like, nil
}

// setLike returns the cheapest new disks for a part that are of a kind with the old.
func (g *growth) setLike(like likeness, part plan.Part) (planner.Set, error) {
	sku := like.disk.SKU.Type()
	if !sku.Provisioned() {
		sku = azurevm.PremiumSSD
	}
	part.Rate, part.Fast = units.Higher(part.Rate, like.rate), like.disk.WriteAccelerator.Value || g.Layout.FastLog && part.Role.Use() == stack.Log
	sets := g.finder.SetsOf(part, sku, like.width)
	if len(sets) == 0 && like.width == 1 && g.Layout.Units != nil {
		sets = g.finder.SetsOf(part, sku, 2) // the rules want data striped
	}
	if g.Layout.Units == nil { // the new disks join the old in one volume
		sets = slices.DeleteFunc(sets, func(set planner.Set) bool { return like.disk.Cached() && !set.Disk.Cachable() })
	}
	if len(sets) == 0 {
		return planner.Set{}, &plan.Refusal{
			Limit:   fmt.Sprintf("no %d disks like the old ones hold %s of %s at %s", like.width, part.Size, part.Title, part.Rate),
			Nearest: []string{"less at a time, or a new layout by sapwood plan without --grow"},
		}
	}
	set := slices.MinFunc(sets, func(a, b planner.Set) int { return cmp.Compare(a.Price, b.Price) })
	if sku.Provisioned() {
		if like.disk.SectorSize == 0 {
			return set, fmt.Errorf("the evidence does not show the sector size of LUN %d, which new disks must share: collect it again", like.disk.LUN)
		}
		set.Disk.SectorSize = like.disk.SectorSize
		g.Plan.Reason("sectors", "New disks get sectors of %d bytes like the old ones, since a volume group cannot mix sizes.", like.disk.SectorSize)
	}
	if like.zoned && !sku.Provisioned() {
		set = g.finder.ZoneRedundant(set)
	}
	if like.disk.Cached() && !set.Disk.Cachable() {
		g.Plan.Warn("The new %s disks are larger than 4,095 GiB, so they have no host cache. To keep it, add at most %d GiB at a time.",
			part.Title, plan.Scale(units.Bytes(set.Count)*(azurevm.UncachableFrom-units.GiB), growing.DeviceShare)/units.GiB-1)
	}
	return set, nil
}

// checkVMs refuses a growth that a node's size does not take or let through.
func (g *growth) checkVMs() error {
	for _, node := range g.Plan.Nodes {
		model := g.model(node)
		limit := g.obstacle(model)
		if limit == "" {
			if added, _ := planner.Changed(node); len(added) > 0 {
				g.Plan.Reason("LUNs", "Afterwards %d of %d are taken.", len(node.VM.DataDisks.Value), catalog.Of(model).Size.Value.MaxDataDisks)
			}
			continue
		}
		refusal := &plan.Refusal{Limit: fmt.Sprintf("on %s, a %s, %s", node.Name, model.Size.Value.Name, limit)}
		for _, resize := range whatif.Resizes(model) {
			if g.obstacle(resize.Apply(model)) == "" && !resize.Conditional() {
				refusal.Nearest = append(refusal.Nearest, fmt.Sprintf("--vm %s, which needs downtime: %s", resize.Size, limits.PriceText(whatif.Try(model, resize).PerMonth)))
				break
			}
		}
		refusal.Nearest = append(refusal.Nearest, g.WithinReach(model)...)
		return refusal
	}
	return nil
}

func (g *growth) obstacle(model *limits.Model) string {
	size, disks := catalog.Of(model).Size.Value, model.Host.VM.DataDisks.Value
	switch accelerated := azurevm.AcceleratedDisks(model.Host.VM); {
	case slices.ContainsFunc(disks, func(disk stack.Attachment) bool { return disk.LUN >= layout.MaxDisks }):
		return "no LUN is free on all nodes"
	case size.MaxDataDisks > 0 && len(disks) > size.MaxDataDisks:
		return fmt.Sprintf("this takes %d LUNs, and the size has %d", len(disks), size.MaxDataDisks)
	case size.WriteAcceleratorDisks > 0 && accelerated > size.WriteAcceleratorDisks:
		return fmt.Sprintf("this takes Write Accelerator on %d disks, and the size allows %d", accelerated, size.WriteAcceleratorDisks)
	}
	for _, speed := range g.Speeds() {
		for _, volume := range g.Volumes(model.Host, speed.Use) {
			if reached, limit := planner.Shortfall(model.Ceiling(volume.Device), plan.Part{Title: string(speed.Use), Rate: speed.Rate}); reached < 1 {
				return limit
			}
		}
	}
	return ""
}
