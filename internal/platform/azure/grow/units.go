package grow

import (
	"fmt"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/lvm"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/planner"
)

// deviceShare is the part of a volume that a database may fill; XFS reserves some of the rest.
const deviceShare = 0.97

// addUnits grows by whole units: new disks, volume n+1 and a device on it.
func (g *growth) addUnits() error {
	data, err := g.addition(stack.Data, g.Data)
	if err != nil {
		return err
	}
	log, err := g.addition(stack.Log, g.Log)
	if err != nil {
		return err
	}
	queue, err := g.addition(stack.Queue, g.Queue)
	if err != nil {
		return err
	}
	if data+log+queue > 0 {
		var nodes []plan.Sizes
		for _, host := range g.before {
			nodes = append(nodes, plan.Sizes{Node: host.Name, Log: sizeOf(g.volumes(host, stack.Log)), Queue: sizeOf(g.volumes(host, stack.Queue))})
		}
		queue = max(queue, g.layout.Units.Queue(g.plan, nodes, log))
	}
	for _, unit := range []struct {
		use  stack.Use
		size units.Bytes
		rate units.Rate
	}{{stack.Data, data, g.DataRate}, {stack.Log, log, g.LogRate}, {stack.Queue, queue, units.Rate{}}} {
		if unit.size == 0 {
			continue
		}
		if err := g.addUnit(unit.use, unit.size, unit.rate); err != nil {
			return err
		}
	}
	return nil
}

func (g *growth) addUnit(use stack.Use, size units.Bytes, rate units.Rate) error {
	var like likeness
	number := 2
	lasts := make([]*stack.Volume, len(g.plan.Nodes))
	for i, node := range g.plan.Nodes {
		volumes := g.volumes(node.Host.Host, use)
		if len(volumes) == 0 {
			return fmt.Errorf("%s has no volume for the %s, and other nodes have", node.Name, use)
		}
		lasts[i], number = volumes[len(volumes)-1], max(number, g.nextNumber(node.Host.Host, volumes, use))
		own, err := g.likenessOf(node, lasts[i])
		if err != nil {
			return err
		}
		if i > 0 && (own.disk.SKU.Type() != like.disk.SKU.Type() || own.disk.SectorSize != like.disk.SectorSize) {
			return fmt.Errorf("the nodes' %s disks differ in type or sector size, so they cannot grow alike: plan each on its own", use)
		}
		like = likeness{own.disk, max(like.width, own.width), units.Higher(like.rate, own.rate)}
	}
	role, mount := stack.RoleOf(g.Database, use), g.layout.Units.Mount(g.SID, use, number)
	name, volume := plan.NewVolume(g.Rules, role, g.SID, mount, "")
	part := plan.Part{
		Title: string(use), Role: role, Stripe: g.Rules.NeedOf(g.before[0], role).Stripe.ToBuild(), Size: plan.Scale(size, 1/deviceShare) + units.GiB, Rate: rate,
		Groups: []plan.Group{{Name: name, Volumes: []plan.Volume{volume}}},
	}
	set, err := g.setLike(like, part)
	if err != nil {
		return err
	}
	luns := planner.FreeLUNs(set.Count, lists.Map(g.plan.Nodes, func(node *plan.Node) *stack.Host { return node.Host.Host })...)
	for i, node := range g.plan.Nodes {
		volume.Like = lasts[i].Mount
		group, work := plan.Group{Name: fmt.Sprint(name, "_", number), Volumes: []plan.Volume{volume}}, lvm.CreateGroup
		if device := lasts[i].Device; device.Kind == stack.LogicalVolume && device.Group != "" {
			group.Name, work = device.Group, lvm.ExtendGroup
		}
		if slices.ContainsFunc(lasts[i].Device.Layers(), func(layer *stack.Device) bool { return layer.Kind == stack.Crypt }) {
			g.plan.Warn("%s is encrypted by dm-crypt, and the new volume is not.", lasts[i].Mount)
		}
		if owner := lasts[i].Owner.Value; owner != stack.NoOwner {
			g.plan.Warn("%s is mounted by %s, and the script puts the new volume in fstab: move it there.", lasts[i].Mount, owner)
		}
		planner.BuildGroup(node, part, group, work, set, luns)
		node.Cost.Items = append(node.Cost.Items, plan.Item{For: part.Title, What: set.String(), Price: g.finder.Money(set.Cost(), true)})
	}
	g.plan.Reason(part.Title, "%s is a new volume on %s: no narrower and no slower than the last, whose stripes stay untouched. This needs no downtime.", mount, set)
	g.layout.Units.Add(g.plan, g.SID, use, number, size)
	return nil
}

// nextNumber is n+1, and higher where a directory, a mount or a line of fstab has that number.
func (g *growth) nextNumber(host *stack.Host, volumes []*stack.Volume, use stack.Use) int {
	number := len(volumes) + 1
	for _, volume := range volumes {
		for _, directory := range volume.Directories {
			if directory.Role.Use() == use {
				number = max(number, g.layout.Units.Number(directory)+1)
			}
		}
	}
	for ; ; number++ {
		if mount := g.layout.Units.Mount(g.SID, use, number); host.Volume(mount) == nil && len(host.FstabEntries(mount)) == 0 {
			return number
		}
	}
}
