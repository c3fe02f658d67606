package grow

import (
	"fmt"
	"slices"
	"strconv"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/lvm"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/planner"
)

// stripeSet is the disks under the end of one or more volumes.
type stripeSet struct {
	volumes []*stack.Volume
	members []*stack.Device
	chunk   units.Bytes
}

// enlarge makes every member of a stripe larger alike.
func (g *growth) enlarge() error {
	for _, part := range []struct {
		use    stack.Use
		amount plan.Amount
		rate   units.Rate
	}{{stack.Data, g.Data, g.DataRate}, {stack.Log, g.Log, g.LogRate}} {
		added, err := g.addition(part.use, part.amount)
		if err != nil {
			return err
		}
		for _, node := range g.plan.Nodes {
			if added == 0 {
				break
			}
			volumes := g.volumes(node.Host.Host, part.use)
			if part.use == stack.Data && !g.layout.EvenData {
				volumes = volumes[len(volumes)-1:] // new data files go to the last
			}
			each := plan.WholeGiB(added / units.Bytes(max(1, len(g.withoutMirrors(volumes)))))
			sets, err := stripeSets(node.Host.Host, volumes)
			for _, set := range sets {
				if err == nil && g.Online {
					err = g.addSet(node, set, part.use, each, part.rate)
				} else if err == nil {
					err = g.enlargeSet(node, set, part.use, each)
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// stripeSets groups volumes by their disks. It refuses all but plain LVM on whole disks.
func stripeSets(host *stack.Host, volumes []*stack.Volume) ([]stripeSet, error) {
	var sets []stripeSet
	for _, volume := range volumes {
		if _, err := managedDisks(host, volume); err != nil {
			return nil, err
		}
		device := volume.Device
		plain := device.Kind == stack.LogicalVolume && lists.All(device.Members(), func(member *stack.Device) bool { return member.Kind == stack.WholeDisk }) &&
			lists.All(device.Segments, func(s stack.Segment) bool { return s.Layout == stack.Linear || s.Layout == stack.Striped })
		switch stripes := device.Stripes(); {
		case !stripes.Known:
			return nil, fmt.Errorf("the stripes of %s are unknown: %s", volume.Mount, stripes.Origin)
		case !plain:
			return nil, fmt.Errorf("%s is no linear or striped logical volume on whole disks, and --grow enlarges no other", volume.Mount)
		case len(stripes.Value) > 1:
			return nil, fmt.Errorf("%s is striped unevenly already: first apply the fix of stripe-segments, which sapwood check prints", volume.Mount)
		case volume.FSType != "xfs" && volume.FSType != "ext4":
			return nil, fmt.Errorf("%s has %s, and --grow enlarges only XFS and ext4", volume.Mount, volume.FSType)
		case device.UUID == "":
			return nil, fmt.Errorf("the evidence shows no UUID of its own for %s: collect it again as root", volume.Mount)
		}
		last := device.Segments[len(device.Segments)-1]
		i := slices.IndexFunc(sets, func(set stripeSet) bool {
			return slices.ContainsFunc(set.members, func(member *stack.Device) bool { return slices.Contains(last.Members, member) })
		})
		switch {
		case i < 0:
			sets = append(sets, stripeSet{[]*stack.Volume{volume}, last.Members, last.Chunk})
		case sets[i].chunk != last.Chunk || len(sets[i].members) != len(last.Members) ||
			slices.ContainsFunc(last.Members, func(member *stack.Device) bool { return !slices.Contains(sets[i].members, member) }):
			return nil, fmt.Errorf("%s and %s share disks but not their stripes, which --grow does not plan for", sets[i].volumes[0].Mount, volume.Mount)
		default:
			sets[i].volumes = append(sets[i].volumes, volume)
		}
	}
	return sets, nil
}

// perDisk is what each member must gain, in whole GiB for each volume.
func (s stripeSet) perDisk(each units.Bytes) units.Bytes {
	width := units.Bytes(len(s.members))
	return plan.WholeGiB((each+width-1)/width) * units.Bytes(len(s.volumes))
}

// extend spreads what each disk has gained over the set's volumes.
func (s stripeSet) extend(node *plan.Node, group lvm.VolumeGroup, members []*stack.Device, gained units.Bytes) {
	length := gained / units.Bytes(len(s.volumes)) / units.GiB * units.GiB * units.Bytes(len(members))
	for _, volume := range s.volumes {
		device := *volume.Device
		device.Size += length
		device.Segments = slices.Clone(device.Segments)
		if last := &device.Segments[len(device.Segments)-1]; slices.Contains(last.Members, members[0]) {
			last.Length += length
		} else {
			device.Segments = append(device.Segments, plan.Stripe(members, s.chunk, length))
		}
		group.Name, group.Stripe = device.Group, s.chunk
		group.Extensions = append(group.Extensions, lvm.Extension{Name: device.LV, Mount: volume.Mount, UUID: device.UUID, Size: device.Size})
		replaceDevice(node.Host.Host, volume.Device, &device, length)
	}
	node.Layout.Groups = append(node.Layout.Groups, group)
}

func replaceDevice(host *stack.Host, old, grown *stack.Device, gained units.Bytes) {
	for i := range host.Volumes {
		if volume := &host.Volumes[i]; volume.Device == old {
			volume.Device = grown
			volume.Usage.Value.Available += gained
		}
	}
	for i := range host.Fstab.Value {
		if device := &host.Fstab.Value[i].Device.Value; *device == old {
			*device = grown
		}
	}
}

func (g *growth) enlargeSet(node *plan.Node, set stripeSet, use stack.Use, each units.Bytes) error {
	names := lists.Map(set.members, func(member *stack.Device) string { return member.Name })
	disks, mount := node.DisksUnder(names), set.volumes[0].Mount
	var largest units.Bytes
	for _, disk := range disks {
		largest = max(largest, disk.Attachment.Value.Size)
	}
	sku := azurevm.Behind(disks[0]).SKU
	size, ok := g.soldSize(sku, largest+set.perDisk(each))
	if !ok {
		return &plan.Refusal{
			Limit:   fmt.Sprintf("the disks of %s would need %s each, more than a %s holds", mount, largest+set.perDisk(each), sku.Title()),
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
			g.plan.Warn("NEEDS DOWNTIME. The disks of %s pass 4,095 GiB, for which Azure must detach them: stop the database and deallocate the VM first.", mount)
		}
		if before.Cached() && !azurevm.Behind(disk).Cached() {
			g.plan.Warn("This ends host caching under %s, for good: no disk above 4,095 GiB is cached, and none can shrink.", mount)
		}
		group.Disks = append(group.Disks, strconv.Itoa(disk.LUN.Value))
	}
	g.disruptive = g.disruptive || detaches
	why := ""
	if size > largest+set.perDisk(each) {
		why = " That is all that its tier is billed for."
	}
	if !detaches {
		why += " This needs no downtime."
	}
	g.plan.Reason(string(use), "Every disk of %s grows from %s to %s GiB, so the stripes stay even.%s", mount,
		units.Grouped(largest.In(units.GiB)), units.Grouped(size.In(units.GiB)), why)
	set.extend(node, group, set.members, size-largest)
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
func (g *growth) addSet(node *plan.Node, set stripeSet, use stack.Use, each units.Bytes, rate units.Rate) error {
	first, role := set.volumes[0], stack.RoleOf(g.Database, use)
	like, err := g.likenessOf(node, first)
	if err != nil {
		return err
	}
	// One GiB of each disk is left for LVM's header, whatever the group's extent size.
	_, volume := plan.NewVolume(g.Rules, role, g.SID, first.Mount, first.Device.LV)
	rate = units.Higher(rate, azurerules.HANALeastOn(role, catalog.Of(g.model(node)).Size.Value, like.disk.SKU))
	disks, err := g.setLike(like, plan.Part{
		Title: string(use), Role: role, Stripe: g.Rules.NeedOf(g.before[0], role).Stripe.ToBuild(), Size: (set.perDisk(each) + units.GiB) * units.Bytes(like.width), Rate: rate,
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
	node.Cost.Items = append(node.Cost.Items, plan.Item{For: string(use), What: disks.String(), Price: g.finder.Money(disks.Cost(), true)})
	g.plan.Reason(string(use), "%s is extended over %s, with the same stripes and no slower. This needs no downtime.", first.Mount, disks)
	set.extend(node, lvm.VolumeGroup{Work: lvm.ExtendGroup, Disks: ids, DiskSize: disks.Disk.Size}, members, disks.Disk.Size-units.GiB)
	return nil
}
