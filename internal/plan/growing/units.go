package growing

import (
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/model/lvm"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

// DeviceShare is the part of a volume that a database may fill; XFS reserves some of the rest.
const DeviceShare = 0.97

// AddUnits grows by whole units: new disks, volume n+1 and a device on it.
func (g *Job) AddUnits(add func(stack.Use, units.Bytes, units.Rate) error) error {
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
		for _, host := range g.Before {
			nodes = append(nodes, plan.Sizes{Node: host.Name, Log: sizeOf(g.Volumes(host, stack.Log)), Queue: sizeOf(g.Volumes(host, stack.Queue))})
		}
		queue = max(queue, g.Layout.Units.Queue(g.Plan, nodes, log))
	}
	for _, unit := range []struct {
		use  stack.Use
		size units.Bytes
		rate units.Rate
	}{{stack.Data, data, g.DataRate}, {stack.Log, log, g.LogRate}, {stack.Queue, queue, units.Rate{}}} {
		if unit.size == 0 {
			continue
		}
		if err := add(unit.use, unit.size, unit.rate); err != nil {
			return err
		}
	}
	return nil
}

// nextNumber is n+1, and higher where a directory, a mount or a line of fstab has that number.
func (g *Job) nextNumber(host *stack.Host, volumes []*stack.Volume, use stack.Use) int {
	number := len(volumes) + 1
	for _, volume := range volumes {
		for _, directory := range volume.Directories {
			if directory.Role.Use() == use {
				number = max(number, g.Layout.Units.Number(directory)+1)
			}
		}
	}
	for ; ; number++ {
		if mount := g.Layout.Units.Mount(g.SID, use, number); host.Volume(mount) == nil && len(host.FstabEntries(mount)) == 0 {
			return number
		}
	}
}

// Unit is a further volume, which all nodes get alike.
type Unit struct {
	// Part has one group with one volume.
	Part   plan.Part
	Number int
	// Lasts has each node's last volume of the kind.
	Lasts []*stack.Volume
}

// NextUnit names the volume for a size of the database's.
func (g *Job) NextUnit(use stack.Use, size units.Bytes, rate units.Rate) (Unit, error) {
	u := Unit{Number: 2}
	for _, node := range g.Plan.Nodes {
		volumes := g.Volumes(node.Host.Host, use)
		if len(volumes) == 0 {
			return u, fmt.Errorf("%s has no volume for the %s, and other nodes have", node.Name, use)
		}
		u.Lasts, u.Number = append(u.Lasts, volumes[len(volumes)-1]), max(u.Number, g.nextNumber(node.Host.Host, volumes, use))
	}
	role := stack.RoleOf(g.Database, use)
	name, volume := plan.NewVolume(g.Rules, role, g.SID, g.Layout.Units.Mount(g.SID, use, u.Number), "")
	u.Part = plan.Part{
		Title: string(use), Role: role, Stripe: g.Rules.NeedOf(g.Before[0], role).Stripe.ToBuild(), Size: plan.Scale(size, 1/DeviceShare) + units.GiB, Rate: rate,
		Groups: []plan.Group{{Name: name, Volumes: []plan.Volume{volume}}},
	}
	return u, nil
}

// Build has the platform give each node the unit's group on its disks, and tells the database of the size.
func (g *Job) Build(u Unit, size units.Bytes, disks fmt.Stringer, build func(*plan.Node, plan.Group, lvm.GroupWork)) {
	name, volume := u.Part.Groups[0].Name, u.Part.Groups[0].Volumes[0]
	for i, node := range g.Plan.Nodes {
		last := u.Lasts[i]
		volume.Like = last.Mount
		group, work := plan.Group{Name: fmt.Sprint(name, "_", u.Number), Volumes: []plan.Volume{volume}}, lvm.CreateGroup
		if last.Device.Kind == stack.LogicalVolume && last.Device.Group != "" {
			group.Name, work = last.Device.Group, lvm.ExtendGroup
		}
		if last.Encrypted() {
			g.Plan.Warn("%s is encrypted by dm-crypt, and the new volume is not.", last.Mount)
		}
		if owner := last.Owner.Value; owner != stack.NoOwner {
			g.Plan.Warn("%s is mounted by %s, and the script puts the new volume in fstab: move it there.", last.Mount, owner)
		}
		build(node, group, work)
	}
	g.Plan.Reason(u.Part.Title, "%s is a new volume on %s: it has at least the stripes and the speed of the last volume, which stays as it is. This needs no downtime.", volume.Directory.Path, disks)
	g.Layout.Units.Add(g.Plan, g.SID, u.Part.Role.Use(), u.Number, size)
}
