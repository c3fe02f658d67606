package planner

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/lvm"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
)

// PriceOf is unknown for zone-redundant disks that the user's list lacks.
func (s *SetFinder) PriceOf(set Set) stack.Fact[units.Money] {
	return s.Money(set.Cost(), set.Price > 0)
}

// Money makes a price in the catalog's currency.
func (s *SetFinder) Money(amount float64, known bool) stack.Fact[units.Money] {
	return stack.Fact[units.Money]{Value: units.Money{Amount: amount, Currency: s.figures.Currency()}, Known: known}
}

// azureDisks follows the udev rules of WALinuxAgent and azure-vm-utils.
var azureDisks = lvm.DiskFinder{
	Noun: "LUN", Links: []string{"/dev/disk/azure/scsi1/lun", "/dev/disk/azure/data/by-lun/"},
	NVMeModel: "MSFT NVMe Accelerator", NVMeOffset: azurevm.FirstDataNamespace,
}

// NewNode starts the work on a host, which it then changes.
func NewNode(host *stack.Host) *plan.Node {
	return &plan.Node{Host: check.Host{Host: host}, Work: dataDisks(host), Layout: lvm.HostLayout{Finder: azureDisks}}
}

// AttachSet adds a set's disks at the LUNs, and returns them as devices.
func AttachSet(n *plan.Node, role stack.Role, set Set, luns []int) (members []*stack.Device, ids []string) {
	for _, lun := range luns {
		disk := set.Disk
		disk.LUN, disk.Name = lun, fmt.Sprintf("%s-%s-lun%d", n.VM.Name, role.Use(), lun)
		disk.Database = role.Database()
		name := layout.DiskName(lun)
		n.VM.DataDisks.Value = append(n.VM.DataDisks.Value, disk.Listed())
		n.Disks = append(n.Disks, stack.Disk{
			Name: name, Kind: stack.DataDisk, Size: disk.Size, NVMe: n.VM.NVMe, LUN: stack.Seen(lun, plan.Planned),
			Attachment: stack.Seen(disk.Listed(), plan.Planned), Claim: stack.Seen(stack.Claim{By: role.Title()}, plan.Planned),
		})
		members = append(members, &stack.Device{Name: name, Path: "/dev/" + name, Kind: stack.WholeDisk, Size: disk.Size})
		ids = append(ids, strconv.Itoa(lun))
	}
	stack.SortDisks(n.Disks)
	return members, ids
}

// BuildGroup attaches a set's disks, and mounts the group's volumes on them.
func BuildGroup(n *plan.Node, part plan.Part, group plan.Group, work lvm.GroupWork, set Set, luns []int) {
	members, ids := AttachSet(n, part.Role, set, luns)
	n.Mount(part.Stripe, group, work, members, ids)
}

// node builds a choice at a place, and judges it.
func (s *search) node(c choice, place plan.Place) *plan.Node {
	n := s.unjudged(c, place)
	n.Judge(s.figures, s.rules)
	return n
}

func (s *search) unjudged(c choice, place plan.Place) *plan.Node {
	host := layout.Host(c.size.Name)
	host.Name, host.Fstab = place.Name, stack.Given[[]stack.FstabEntry](stack.OriginPlanned, nil, plan.Planned)
	host.Inside, host.OS.Family = true, stack.Linux
	vm := host.VM
	vm.Name, azurevm.Of(vm).ResourceGroup, azurevm.Of(vm).Subscription = place.Name, place.Group, place.Account
	vm.Location, vm.Zone, vm.NVMe = place.Region, place.Zone, c.size.OnlyNVMe()
	vm.OSDisk = stack.Seen(azurevm.Attachment{SKU: azurevm.PremiumSSD, Caching: azurevm.CacheReadWrite}.Listed(), plan.Planned)
	azurevm.Of(vm).AcceleratedNetworking = stack.Seen([]azurevm.Interface{{Name: "eth0", Accelerated: c.size.AcceleratedNetworking != catalog.SupportNo}}, plan.Planned)

	n := NewNode(host)
	n.Cost = plan.Cost{VM: s.Money(c.size.price, c.size.priced), Disks: s.Money(c.disks, true)}
	n.Cost.Items = []plan.Item{{For: "VM", What: fmt.Sprintf("%s, %d vCPUs, %s", c.size.Name, c.size.VCPUs, c.size.Memory), Price: n.Cost.VM}}
	for i, part := range c.parts {
		for _, group := range part.Groups {
			set, luns := c.sets[i], make([]int, c.sets[i].Count)
			for j := range luns {
				luns[j] = len(host.Disks) + j
			}
			BuildGroup(n, part, group, lvm.CreateGroup, set, luns)
			n.Cost.Items = append(n.Cost.Items, plan.Item{For: part.GroupTitle(group), What: set.String(), Price: s.Money(set.Cost(), true)})
		}
	}
	return n
}

func dataDisks(host *stack.Host) (disks []azurevm.Attachment) {
	for i := range host.Disks {
		if disk := &host.Disks[i]; disk.Kind == stack.DataDisk && disk.Attachment.Known {
			disks = append(disks, azurevm.Behind(disk))
		}
	}
	return disks
}

// Changed returns the disks that a plan adds to a node, and those that it alters, as they will be.
func Changed(node *plan.Node) (added, altered []azurevm.Attachment) {
	had := node.Work.([]azurevm.Attachment)
	for _, disk := range dataDisks(node.Host.Host) {
		if i := slices.IndexFunc(had, func(was azurevm.Attachment) bool { return was.LUN == disk.LUN }); i < 0 {
			added = append(added, disk)
		} else if had[i] != disk {
			altered = append(altered, disk)
		}
	}
	return added, altered
}

// Script has one of azurefix's writers take the steps of all nodes.
func Script(word string, write func(io.Writer, string, []fix.Step) error) plan.Script {
	return plan.Script{Word: word, Write: func(w io.Writer, title string, p *plan.Plan) error {
		var steps []fix.Step
		for _, node := range p.Nodes {
			steps = append(steps, azurefix.Steps(node.Work.([]azurevm.Attachment), node.Host.Host)...)
		}
		return write(w, title, steps)
	}}
}
