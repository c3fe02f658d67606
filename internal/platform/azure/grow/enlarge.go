package grow

import (
	"fmt"
	"strconv"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/lvm"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/plan/growing"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/planner"
)

func (g *growth) enlargeSet(node *plan.Node, set growing.StripeSet, use stack.Use, each units.Bytes, _ units.Rate) error {
	names := lists.Map(set.Members, func(member *stack.Device) string { return member.Name })
	disks, mount := node.DisksUnder(names), set.Volumes[0].Mount
	var largest units.Bytes
	for _, disk := range disks {
		largest = max(largest, disk.Attachment.Value.Size)
	}
	sku := azurevm.Behind(disks[0]).SKU
	size, ok := g.soldSize(sku, largest+set.PerDisk(each))
	if !ok {
		return &plan.Refusal{
			Limit:   fmt.Sprintf("the disks of %s would need %s each, more than a %s holds", mount, largest+set.PerDisk(each), sku.Title()),
			Nearest: []string{"--online, which adds a second set of disks"},
		}
	}
	group, detaches := lvm.VolumeGroup{Work: lvm.ResizeGroup, DiskSize: size}, false
	for _, disk := range disks {
		before := azurevm.Behind(disk)
		after := before
		if tier, ok := g.figures.TierNamed(after.Tier); ok && tier.Size < size {
			after.Tier = ""
		}
		if after.Size = size; !after.Cachable() {
			after.Caching = azurevm.CacheNone
		}
		if tier, ok := g.figures.Tier(string(after.SKU), size); ok && !plan.Meets(after.Provisioned, tier.Rate) {
			after.Provisioned = units.Rate{} // Azure's record of the old tier
		}
		alter(node, disk, after)
		detaches = detaches || azurevm.DetachesToGrow(before, size)
		if detaches {
			g.Plan.Warn("NEEDS DOWNTIME. The disks of %s pass 4,095 GiB, for which Azure must detach them: stop the database and deallocate the VM first.", mount)
		}
		if before.Cached() && !azurevm.Behind(disk).Cached() {
			g.Plan.Warn("This ends host caching under %s, permanently: no disk above 4,095 GiB is cached, and none can shrink.", mount)
		}
		group.Disks = append(group.Disks, strconv.Itoa(disk.LUN.Value))
	}
	g.disruptive = g.disruptive || detaches
	why := ""
	if size > largest+set.PerDisk(each) {
		why = " Its tier is billed for that size anyway."
	}
	if !detaches {
		why += " This needs no downtime."
	}
	g.Plan.Reason(string(use), "Every disk of %s grows from %s to %s GiB, so the stripes stay even.%s", mount,
		units.Grouped(largest.In(units.GiB)), units.Grouped(size.In(units.GiB)), why)
	set.Extend(node, group, set.Members, size-largest)
	return nil
}

// soldSize rounds a size up to all that its price buys.
func (g *growth) soldSize(sku azurevm.SKU, size units.Bytes) (units.Bytes, bool) {
	if sku.Provisioned() {
		disk, ok := planner.Provision(sku.Type(), size, units.Rate{})
		return disk.Size, ok
	}
	tier, ok := g.figures.Tier(string(sku), size)
	return planner.CachableSize(tier, size), ok
}

// addSet extends volumes over as many new disks as their stripes are wide.
func (g *growth) addSet(node *plan.Node, set growing.StripeSet, use stack.Use, each units.Bytes, rate units.Rate) error {
	first, role := set.Volumes[0], stack.RoleOf(g.Database, use)
	like, err := g.likenessOf(node, first)
	if err != nil {
		return err
	}
	// One GiB of each disk is left for LVM's header, whatever the group's extent size.
	_, volume := plan.NewVolume(g.Rules, role, g.SID, first.Mount, first.Device.LV)
	rate = units.Higher(rate, azurerules.HANALeastOn(role, catalog.Of(g.model(node)).Size.Value, like.disk.SKU))
	disks, err := g.setLike(like, plan.Part{
		Title: string(use), Role: role, Stripe: g.Rules.NeedOf(g.Before[0], role).Stripe.ToBuild(), Size: (set.PerDisk(each) + units.GiB) * units.Bytes(like.width), Rate: rate,
		Groups: []plan.Group{{Volumes: []plan.Volume{volume}}},
	})
	if err != nil {
		return err
	}
	if like.disk.WriteAccelerator.Known {
		disks.Disk.WriteAccelerator.Value = like.disk.WriteAccelerator.Value
	}
	if disks.Disk.Cachable() && like.disk.Caching != "" {
		disks.Disk.Caching = like.disk.Caching
	}
	members, ids := planner.AttachSet(node, role, disks, planner.FreeLUNs(disks.Count, node.Host.Host))
	node.Cost.Items = append(node.Cost.Items, plan.Item{For: string(use), What: disks.String(), Price: g.finder.PriceOf(disks)})
	g.Plan.Reason(string(use), "%s is extended over %s, with the same stripes and no slower. This needs no downtime.", first.Mount, disks)
	set.Extend(node, lvm.VolumeGroup{Work: lvm.ExtendGroup, Disks: ids, DiskSize: disks.Disk.Size}, members, disks.Disk.Size-units.GiB)
	return nil
}
