package plan

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
	"sapwood/internal/report/emit"
)

const planned = "the plan"

// Node is one host as it will be, with the work that gets it there.
type Node struct {
	check.Host
	Azure  azurefix.DiskWork
	Layout emit.HostLayout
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

// Money makes a price in the catalog's currency.
func (s *Shop) Money(amount float64, known bool) stack.Fact[units.Money] {
	return stack.Fact[units.Money]{Value: units.Money{Amount: amount, Currency: s.figures.Currency()}, Known: known}
}

// azureDisks follows the udev rules of WALinuxAgent and azure-vm-utils.
var azureDisks = emit.DiskFinder{
	Noun: "LUN", Links: []string{"/dev/disk/azure/scsi1/lun", "/dev/disk/azure/data/by-lun/"},
	NVMeModel: "MSFT NVMe Accelerator", NVMeOffset: 2,
}

// NewNode starts the work on a host, which it then changes.
func NewNode(host *stack.Host) *Node {
	return &Node{Host: check.Host{Host: host}, Azure: azurefix.DiskWork{VM: host.VM}, Layout: emit.HostLayout{Finder: azureDisks}}
}

// Attach adds a set's disks at the LUNs, and returns them as devices.
func (n *Node) Attach(role stack.Role, set Set, luns []int) (members []*stack.Device, ids []string) {
	for _, lun := range luns {
		disk := set.Disk
		disk.LUN, disk.Name = lun, fmt.Sprintf("%s-%s-lun%d", n.VM.Name, role.Use(), lun)
		name := layout.DiskName(lun)
		n.VM.DataDisks.Value = append(n.VM.DataDisks.Value, disk)
		n.Disks = append(n.Disks, stack.Disk{
			Name: name, Kind: stack.DataDisk, Size: disk.Size, NVMe: n.VM.NVMe, LUN: stack.Seen(lun, planned),
			Attachment: stack.Seen(disk, planned), Claim: stack.Seen(stack.Claim{By: role.Title()}, planned),
		})
		n.Azure.New = append(n.Azure.New, azurefix.NewDisk{Attachment: disk, Purpose: role.Title()})
		members = append(members, &stack.Device{Name: name, Path: "/dev/" + name, Kind: stack.WholeDisk, Size: disk.Size})
		ids = append(ids, strconv.Itoa(lun))
	}
	stack.SortDisks(n.Disks)
	return members, ids
}

// Stripe lays a stretch of a volume over members.
func Stripe(members []*stack.Device, chunk, length units.Bytes) stack.Segment {
	if len(members) == 1 {
		return stack.Segment{Layout: stack.Linear, Type: "linear", Width: 1, Length: length, Members: members}
	}
	return stack.Segment{Layout: stack.Striped, Type: "striped", Width: len(members), Chunk: chunk, Length: length, Members: members}
}

// Build attaches a set's disks, and mounts the group's volumes on them.
func (n *Node) Build(role stack.Role, group Group, work emit.GroupWork, set Set, luns []int) {
	members, ids := n.Attach(role, set, luns)
	n.Mount(role, group, work, members, ids)
}

// Mount stripes a group's volumes over equal disks, which the host script finds by their IDs.
func (n *Node) Mount(role stack.Role, group Group, work emit.GroupWork, members []*stack.Device, ids []string) {
	script := emit.VolumeGroup{Name: group.Name, Work: work, Disks: ids, DiskSize: members[0].Size}
	if len(members) > 1 {
		script.Stripe = rules.BestStripe(role)
	}
	left := script.DiskSize * units.Bytes(len(members))
	for _, volume := range group.Volumes {
		size, mount := volume.Size, volume.Directory.Path
		if size == 0 {
			size = left
		}
		left -= size
		device := &stack.Device{
			Name: group.Name + "-" + volume.Name, Path: "/dev/" + group.Name + "/" + volume.Name, Kind: stack.LogicalVolume, Size: size,
			Group: group.Name, LV: volume.Name, Content: "xfs", Segments: []stack.Segment{Stripe(members, script.Stripe, size)}, Origin: planned,
		}
		n.Volumes = append(n.Volumes, stack.Volume{
			Mount: mount, Source: device.Path, FSType: "xfs", FileSystemID: device.Name, Device: device,
			Directories: []stack.Directory{volume.Directory}, Usage: stack.Seen(stack.Usage{Available: size}, planned),
			Owner: stack.Seen(stack.NoOwner, planned),
		})
		n.Fstab.Value = append(n.Fstab.Value, stack.FstabEntry{
			Line: len(n.Fstab.Value) + 1, Source: "UUID=(new)", Target: mount, Mount: mount, FSType: "xfs",
			Options: []string{"defaults", "nofail"}, Device: stack.Seen(device, planned),
		})
		script.Volumes = append(script.Volumes, emit.LogicalVolume{Name: volume.Name, Mount: mount, Size: volume.Size, Like: volume.Like})
	}
	n.Layout.Groups = append(n.Layout.Groups, script)
}

// Judge gives the node its ceilings and findings, as check would.
func (n *Node) Judge(figures *catalog.Catalog, set rules.Set) {
	n.Host = check.Run([]*stack.Host{n.Host.Host}, figures, set, nil, time.Time{}).Hosts[0]
}

// Finding returns a rule's worst finding.
func (n *Node) Finding(rule string) rules.Finding {
	if i := slices.IndexFunc(n.Findings, func(f rules.Finding) bool { return f.Rule.ID == rule }); i >= 0 {
		return n.Findings[i]
	}
	return rules.Finding{}
}

// node builds a choice at a place, and judges it.
func (s *search) node(c choice, place Place) *Node {
	n := s.unjudged(c, place)
	n.Judge(s.figures, s.rules)
	return n
}

func (s *search) unjudged(c choice, place Place) *Node {
	host := layout.Host(c.size.Name)
	host.Name, host.Production, host.Fstab = place.Name, true, stack.Given[[]stack.FstabEntry](stack.OriginPlanned, nil, planned)
	host.Inside, host.OS.Family = true, stack.Linux
	vm := host.VM
	vm.Name, vm.ResourceGroup, vm.Subscription = place.Name, place.ResourceGroup, place.Subscription
	vm.Location, vm.Zone, vm.NVMe = place.Region, place.Zone, onlyNVMe(c.size.VMSize)
	vm.OSDisk = stack.Seen(stack.Attachment{SKU: stack.PremiumSSD, Caching: stack.CacheReadWrite}, planned)
	vm.AcceleratedNetworking = stack.Seen([]stack.Interface{{Name: "eth0", Accelerated: c.size.AcceleratedNetworking != catalog.SupportNo}}, planned)

	n := NewNode(host)
	n.Cost = Cost{VM: s.Money(c.size.price, c.size.priced), Disks: s.Money(c.disks, true)}
	n.Cost.Items = []Item{{"VM", fmt.Sprintf("%s, %d vCPUs, %s", c.size.Name, c.size.VCPUs, c.size.Memory), n.Cost.VM}}
	for i, part := range c.parts {
		for _, group := range part.Groups {
			set, luns := c.sets[i], make([]int, c.sets[i].Count)
			for j := range luns {
				luns[j] = len(host.Disks) + j
			}
			n.Build(part.Role, group, emit.CreateGroup, set, luns)
			n.Cost.Items = append(n.Cost.Items, Item{part.Title, set.String(), s.Money(set.Cost(), true)})
		}
	}
	return n
}
