package grow

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/plan/hadr"
	"sapwood/internal/report/emit"
)

const (
	// deviceShare is the part of a volume that devices may fill; XFS reserves some of the rest.
	deviceShare   = 0.97
	largestDevice = 4*units.TiB - units.GiB
)

var aseDirectories = map[stack.Use]string{stack.Data: "sapdata", stack.Log: "saplog", stack.Queue: "repdata"}

// addASEVolumes grows by whole units: new disks, volume n+1 and a device on it.
func (g *growth) addASEVolumes() error {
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
		queue = max(queue, g.underHADR(log))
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

// underHADR returns what the queue needs on top to stay larger than the log.
func (g *growth) underHADR(addedLog units.Bytes) (queue units.Bytes) {
	replicates := false
	for _, host := range g.before {
		volumes := g.volumes(host, stack.Queue)
		if len(volumes) == 0 {
			continue
		}
		replicates = true
		if now, log := sizeOf(volumes), sizeOf(g.volumes(host, stack.Log))+addedLog; addedLog > 0 || now <= log {
			queue = max(queue, addedLog, hadr.QueueFor(log)-now)
		}
	}
	switch {
	case replicates && len(g.before) == 1:
		g.warn("%s is a node under HADR, and every node must grow alike. Give each node's evidence with its own --grow.", g.before[0].Name)
	case len(g.before) > 1:
		g.note("Every node gets the same volumes and devices. Run the statements on each, the standbys first, so that none is ever smaller than the primary.")
	}
	if queue > 0 {
		g.reason("queue", "It grows by %s, since it must stay larger than the log.", queue)
	} else if replicates {
		g.reason("queue", "It stays, since it is larger than the log, which does not grow. A larger database takes longer to rebuild: size both again with --hadr.")
	}
	return queue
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
		lasts[i], number = volumes[len(volumes)-1], max(number, nextNumber(node.Host.Host, volumes, aseDirectories[use], g.SID))
		own, err := g.likenessOf(node, lasts[i])
		if err != nil {
			return err
		}
		if i > 0 && (own.disk.SKU.Type() != like.disk.SKU.Type() || own.disk.SectorSize != like.disk.SectorSize) {
			return fmt.Errorf("the nodes' %s disks differ in type or sector size, so they cannot grow alike: plan each on its own", use)
		}
		like = likeness{own.disk, max(like.width, own.width), plan.Higher(like.rate, own.rate)}
	}
	role, mount := stack.RoleOf(stack.ASE, use), fmt.Sprintf("/sybase/%s/%s_%d", g.SID, aseDirectories[use], number)
	name, volume := plan.NewVolume(role, g.SID, mount, "")
	part := plan.Part{
		Title: string(use), Role: role, Size: plan.Scale(size, 1/deviceShare) + units.GiB, Rate: rate,
		Groups: []plan.Group{{Name: name, Volumes: []plan.Volume{volume}}},
	}
	set, err := g.setLike(like, part)
	if err != nil {
		return err
	}
	luns := freeLUNs(g.plan.Nodes, set.Count)
	for i, node := range g.plan.Nodes {
		volume.Like = lasts[i].Mount
		group, work := plan.Group{Name: fmt.Sprint(name, "_", number), Volumes: []plan.Volume{volume}}, emit.CreateGroup
		if device := lasts[i].Device; device.Kind == stack.LogicalVolume && device.Group != "" {
			group.Name, work = device.Group, emit.ExtendGroup
		}
		if slices.ContainsFunc(lasts[i].Device.Layers(), func(layer *stack.Device) bool { return layer.Kind == stack.Crypt }) {
			g.warn("%s is encrypted by dm-crypt, and the new volume is not.", lasts[i].Mount)
		}
		if owner := lasts[i].Owner.Value; owner != stack.NoOwner {
			g.warn("%s is mounted by %s, and the script puts the new volume in fstab: move it there.", lasts[i].Mount, owner)
		}
		node.BuildGroup(role, group, work, set, luns)
		node.Cost.Items = append(node.Cost.Items, plan.Item{For: part.Title, What: set.String(), Price: g.finder.Money(set.Cost(), true)})
	}
	g.reason(part.Title, "%s is a new volume on %s: no narrower and no slower than the last, whose stripes stay untouched. This needs no downtime.", mount, set)
	g.addDevices(use, mount, number, size)
	return nil
}

var trailingNumber = regexp.MustCompile(`\d{1,4}$`)

// nextNumber is n+1, and higher where a mount or a line of fstab has that name.
func nextNumber(host *stack.Host, volumes []*stack.Volume, stem, sid string) int {
	number := len(volumes) + 1
	for _, volume := range volumes {
		for _, directory := range volume.Directories {
			if name := path.Base(directory.Path); len(name) > len(stem) && name[:len(stem)] == stem {
				last, _ := strconv.Atoi(trailingNumber.FindString(name))
				number = max(number, last+1)
			}
		}
	}
	for ; ; number++ {
		if mount := fmt.Sprintf("/sybase/%s/%s_%d", sid, stem, number); host.Volume(mount) == nil && len(host.FstabEntries(mount)) == 0 {
			return number
		}
	}
}

// addDevices names each device after its volume, which no older device can be.
func (g *growth) addDevices(use stack.Use, mount string, number int, size units.Bytes) {
	if use == stack.Queue {
		g.note("On each node, give the replication server a new partition of %s in %s before the log grows.", size, mount)
		return
	}
	if len(g.plan.SQL) == 0 {
		g.plan.SQL = []string{"use master", "go"}
	}
	on := map[stack.Use]string{stack.Data: "on", stack.Log: "log on"}[use]
	for i := 1; size > 0; i++ {
		name, gib := fmt.Sprintf("%s_%s_%d_%03d", g.SID, use, number, i), min(size, largestDevice)/units.GiB
		g.plan.SQL = append(g.plan.SQL,
			fmt.Sprintf("disk init name = '%s',", name),
			fmt.Sprintf("  physname = '%s/%s.dat',", mount, name),
			fmt.Sprintf("  size = '%dG', directio = true, dsync = false, skip_alloc = false", gib), "go",
			fmt.Sprintf("alter database %s %s %s = '%dG'", g.SID, on, name, gib), "go")
		size -= largestDevice
	}
}
