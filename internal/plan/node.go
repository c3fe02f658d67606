package plan

import (
	"slices"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/lvm"
	"sapwood/internal/model/stack"
)

// Planned is the origin of what a plan makes up.
const Planned = "the plan"

// Node is one host as it will be, with the work that gets it there.
type Node struct {
	check.Host
	// Work is what the platform needs to work out its steps, in a type of its own.
	Work   any
	Layout lvm.HostLayout
	Cost   Cost
}

// Cost is a node's price per month. What the catalog does not price is unknown.
type Cost struct {
	VM, Disks stack.Fact[units.Money]
	Items     []Item
}

// Item is a line of the bill.
type Item struct {
	For, What string
	Price     stack.Fact[units.Money]
}

// Total adds up the items.
func (c Cost) Total() stack.Fact[units.Money] {
	total := stack.Fact[units.Money]{Known: true}
	for _, item := range c.Items {
		total.Known = total.Known && item.Price.Known
		total.Value = units.Money{Amount: total.Value.Amount + item.Price.Value.Amount, Currency: item.Price.Value.Currency}
	}
	return total
}

// Stripe lays a stretch of a volume over members.
func Stripe(members []*stack.Device, chunk, length units.Bytes) stack.Segment {
	if len(members) == 1 {
		return stack.Segment{Layout: stack.Linear, Type: "linear", Width: 1, Length: length, Members: members}
	}
	return stack.Segment{Layout: stack.Striped, Type: "striped", Width: len(members), Chunk: chunk, Length: length, Members: members}
}

// Mount stripes a group's volumes over equal disks, which the host script finds by their IDs.
func (n *Node) Mount(stripe units.Bytes, group Group, work lvm.GroupWork, members []*stack.Device, ids []string) {
	script := lvm.VolumeGroup{Name: group.Name, Work: work, Disks: ids, DiskSize: members[0].Size}
	if len(members) > 1 {
		script.Stripe = stripe
	}
	left := script.DiskSize * units.Bytes(len(members))
	if group.Labeller != nil {
		directory := group.Volumes[0].Directory
		device := &stack.Device{Name: directory.Path, Path: directory.Path, Kind: stack.OtherDevice, Size: left, Segments: []stack.Segment{Stripe(members, stripe, left)}, Origin: Planned}
		n.Volumes = append(n.Volumes, stack.Volume{
			Mount: directory.Path, Source: directory.Path, SelfManaged: true, Device: device, Directories: []stack.Directory{directory}, Usage: stack.Seen(stack.Usage{Available: left}, Planned),
		})
		script.Work, script.Labeller, group.Volumes = lvm.LabelDisks, group.Labeller, nil
	}
	for _, volume := range group.Volumes {
		size, mount := volume.Size, volume.Directory.Path
		if size == 0 {
			size = left
		}
		left -= size
		device := &stack.Device{
			Name: group.Name + "-" + volume.Name, Path: "/dev/" + group.Name + "/" + volume.Name, Kind: stack.LogicalVolume, Size: size,
			Group: group.Name, LV: volume.Name, Content: "xfs", Segments: []stack.Segment{Stripe(members, script.Stripe, size)}, Origin: Planned,
		}
		n.Volumes = append(n.Volumes, stack.Volume{
			Mount: mount, Source: device.Path, FSType: "xfs", FileSystemID: device.Name, Device: device,
			Directories: []stack.Directory{volume.Directory}, Usage: stack.Seen(stack.Usage{Available: size}, Planned),
			Owner: stack.Seen(stack.NoOwner, Planned),
		})
		n.Fstab.Value = append(n.Fstab.Value, stack.FstabEntry{
			Line: len(n.Fstab.Value) + 1, Source: "UUID=(new)", Target: mount, Mount: mount, FSType: "xfs",
			Options: []string{"defaults", "nofail"}, Device: stack.Seen(device, Planned),
		})
		script.Volumes = append(script.Volumes, lvm.LogicalVolume{Name: volume.Name, Mount: mount, Size: volume.Size, Like: volume.Like})
	}
	n.Layout.Groups = append(n.Layout.Groups, script)
	// The rules expect the volumes that a database manages itself to come last.
	n.Volumes = append(lists.Filter(n.Volumes, func(v stack.Volume) bool { return !v.SelfManaged }), lists.Filter(n.Volumes, func(v stack.Volume) bool { return v.SelfManaged })...)
}

// Judge gives the node its ceilings and findings, as check would.
func (n *Node) Judge(figures limits.Platform, set rules.Set) {
	n.Host = check.Run([]*stack.Host{n.Host.Host}, figures, set, nil, time.Time{}).Hosts[0]
	n.Savings = nil // a plan weighs its own alternatives
}

// Finding returns a rule's worst finding.
func (n *Node) Finding(rule string) rules.Finding {
	if i := slices.IndexFunc(n.Findings, func(f rules.Finding) bool { return f.Rule.ID == rule }); i >= 0 {
		return n.Findings[i]
	}
	return rules.Finding{}
}
