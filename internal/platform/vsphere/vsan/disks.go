package vsan

import (
	"fmt"
	"slices"
	"strconv"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/lvm"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/vsphere/vspherevm"
)

const largestDisk = 62 * units.TiB

// freeUnits are those that every PVSCSI controller has, less the OS disk's and its own.
// Linux numbers controllers in its own way, so no two disks get the same unit.
var freeUnits = []int{1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15}

// Data and log are striped, since each disk has a queue of its own in the guest.
var (
	diskCounts  = map[stack.Use]int{stack.Data: 4, stack.Log: 2}
	controllers = map[stack.Use]int{stack.Data: 1, stack.Log: 2, stack.Backup: 3}
)

// group is a volume group with its disks.
type group struct {
	Volume
	plan.Group
	role   stack.Role
	stripe units.Bytes
	// class is the use whose policy it has.
	class stack.Use
}

func (p planner) policyName(class stack.Use) string {
	return fmt.Sprint(p.needs.Database.Title(), " ", p.needs.SID, " ", class)
}

func (p planner) groups() ([]group, error) {
	var groups []group
	free := freeUnits
	for _, part := range p.needs.Parts() {
		use, class := part.Role.Use(), stack.Data
		if use == stack.Backup && p.BackupOnNFS {
			continue
		}
		if use == stack.Log || use == stack.Backup {
			class = use
		}
		count := max(diskCounts[use], int(part.Size.CeilIn(largestDisk)))
		for _, volumes := range part.Groups {
			if count > len(free) {
				return nil, &plan.Refusal{
					Limit:   fmt.Sprintf("a virtual disk holds at most %s, and the host script tells at most %d of them apart", largestDisk, len(freeUnits)),
					Nearest: []string{"smaller volumes, or --backup-to nfs"},
				}
			}
			size := plan.WholeGiB((part.Size + units.Bytes(count) - 1) / units.Bytes(count))
			groups = append(groups, group{Volume{part.Title, controllers[use], free[:count], size, p.policyName(class)}, volumes, part.Role, part.Stripe, class})
			free = free[count:]
		}
	}
	return groups, nil
}

// node builds the host with these policies, and has the rules of check judge it.
func (p planner) node(groups []group, policies []Policy) *plan.Node {
	vm := &vspherevm.Facts{Name: p.Name, Planned: true, Disks: stack.Seen[[]vspherevm.VirtualDisk](nil, plan.Planned)}
	node := &plan.Node{Host: check.Host{Host: &stack.Host{
		Name: p.Name, Platform: vspherevm.Platform, Own: vm, Inside: true, OS: stack.OS{Family: stack.Linux},
		Fstab: stack.Given[[]stack.FstabEntry](stack.OriginPlanned, nil, plan.Planned),
	}}}
	node.Layout.Finder = lvm.DiskFinder{Noun: "SCSI unit", SCSIDriver: "vmw_pvscsi"}
	cluster := vspherevm.VSANCluster{
		Architecture: stack.Seen(p.Architecture, plan.Planned), Deduplication: stack.Seen(false, plan.Planned),
		Hosts: stack.Fact[int]{Value: p.Hosts, Known: p.Hosts > 0, Origin: plan.Planned},
	}
	for _, g := range groups {
		policy := policies[slices.IndexFunc(policies, func(policy Policy) bool { return policy.For == g.class })]
		var members []*stack.Device
		var ids []string
		for _, unit := range g.Units {
			name := fmt.Sprint("unit", unit)
			node.Disks = append(node.Disks, stack.Disk{
				Name: name, Kind: stack.DataDisk, Size: g.DiskSize, Claim: stack.Seen(stack.Claim{By: g.role.Title()}, plan.Planned),
			})
			vm.Disks.Value = append(vm.Disks.Value, vspherevm.VirtualDisk{
				Label: fmt.Sprint("Hard disk ", len(node.Disks)+1), Device: name, Size: g.DiskSize, Unit: unit,
				Controller: vspherevm.Controller{Name: fmt.Sprint("SCSI ", g.Controller), Kind: vspherevm.PVSCSI},
				Datastore:  vspherevm.Datastore{Type: "vsan"}, OnVSAN: stack.Seen(true, plan.Planned), Cluster: cluster, Policy: stack.Seen(policy.Policy, plan.Planned),
			})
			members = append(members, &stack.Device{Name: name, Path: "/dev/" + name, Kind: stack.WholeDisk, Size: g.DiskSize})
			ids = append(ids, strconv.Itoa(unit))
		}
		node.Mount(g.stripe, g.Group, lvm.CreateGroup, members, ids)
	}
	node.Judge(p.figures, p.needs.Rules)
	return node
}

// Addresses names the disks as vSphere's "Virtual Device Node" does.
func (v Volume) Addresses() []string {
	return lists.Map(v.Units, func(unit int) string { return fmt.Sprint(v.Controller, ":", unit) })
}
