// Package vspherevm holds what vSphere says of a VM and its disks.
package vspherevm

import (
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Platform names vSphere in JSON.
const Platform stack.Platform = "vmware"

// HANA is the one database for which VMware has advice of its own.
const HANA stack.Database = "hana"

// Facts are the vSphere side of a host.
type Facts struct {
	Name string
	// Disks are unknown if only the guest was seen.
	Disks stack.Fact[[]VirtualDisk]
	// Guest is what Linux shows of each disk, by kernel name.
	Guest map[string]GuestDisk
	// Planned is true for a VM that does not exist yet, and so has no state to judge.
	Planned bool
}

// Of returns a host's facts, or nil unless it is a VMware guest.
func Of(host *stack.Host) *Facts {
	own, _ := host.Own.(*Facts)
	return own
}

// VirtualDisk returns the virtual disk behind a disk of the guest, or nil.
func (v *Facts) VirtualDisk(device string) *VirtualDisk {
	if v == nil || device == "" {
		return nil
	}
	for i := range v.Disks.Value {
		if v.Disks.Value[i].Device == device {
			return &v.Disks.Value[i]
		}
	}
	return nil
}

// GuestDisk is a virtual disk from inside. Empty fields are unknown.
type GuestDisk struct {
	// WWN is 32 hex digits in lower case. Linux sees one only with disk.EnableUUID.
	WWN string
	// Controller is named as by the kernel, whose numbers are not vSphere's.
	Controller Controller
	Target     stack.Fact[int]
}

// The queue settings of the PVSCSI driver, in Tuning.Settings.
const (
	PVSCSIQueueDepth stack.Setting = "vmw_pvscsi:cmd_per_lun"
	PVSCSIRingPages  stack.Setting = "vmw_pvscsi:ring_pages"
)

// ControllerKind is the hardware that a controller imitates. The empty one is unknown.
type ControllerKind string

// The kinds of controller.
const (
	PVSCSI      ControllerKind = "PVSCSI"
	VirtualNVMe ControllerKind = "NVMe"
	LSILogic    ControllerKind = "LSI Logic"
	BusLogic    ControllerKind = "BusLogic"
	SATA        ControllerKind = "SATA"
	IDE         ControllerKind = "IDE"
)

// Controller is a virtual disk controller.
type Controller struct {
	// Name is unique in its VM, such as "SCSI 1". It is empty if unknown.
	Name string
	Kind ControllerKind
}

// VirtualDisk is a disk as vSphere sees it.
type VirtualDisk struct {
	// Label is vSphere's, such as "Hard disk 2".
	Label string
	// Device is the guest's name for it, if that was found.
	Device string
	// UUID is written as GuestDisk.WWN is.
	UUID       string
	Size       units.Bytes
	Controller Controller
	Unit       int
	// IOPSLimit is the disk's own, beside its policy's; 0 is none.
	IOPSLimit units.IOPS
	Datastore Datastore
	OnVSAN    stack.Fact[bool]
	// Cluster is the one that stores the disk.
	Cluster VSANCluster
	// Policy has no name if the disk has none.
	Policy stack.Fact[Policy]
	// Compliance is vSphere's word, such as compliant or outOfDate.
	Compliance stack.Fact[string]
}

// Datastore holds virtual disks.
type Datastore struct {
	Name string
	// Type is vSphere's word, such as vsan or VMFS. It is empty if unknown.
	Type       string
	Accessible stack.Fact[bool]
	Usage      stack.Fact[stack.Usage]
}

// Architecture is how a vSAN cluster stores data.
type Architecture string

// The architectures: the original one with disk groups, and the express one of vSAN 8.
const (
	OSA Architecture = "OSA"
	ESA Architecture = "ESA"
)

// VSANCluster is a cluster of ESXi hosts.
type VSANCluster struct {
	Name               string
	Architecture       stack.Fact[Architecture]
	Deduplication      stack.Fact[bool]
	PerformanceService stack.Fact[bool]
	Hosts              stack.Fact[int]
	// Disconnected names the hosts that vCenter cannot reach.
	Disconnected stack.Fact[[]string]
}

// Policy is a storage policy, with vSAN's default for each rule that it omits.
type Policy struct {
	Name string
	// ForVSAN is false if it has no rule for vSAN. All values are then unknown.
	ForVSAN bool
	// Default is true for one that vSphere made, and gives to any VM without its own.
	Default bool
	// AutoRAID is true if vSAN chooses Failures and ErasureCoding by the cluster's size.
	AutoRAID bool
	// Failures counts hosts or, in a stretched cluster, sites.
	Failures stack.Fact[int]
	// SiteFailures counts hosts within each site of a stretched cluster.
	SiteFailures stack.Fact[int]
	// ErasureCoding is RAID 5 or 6, where false is RAID 1.
	ErasureCoding stack.Fact[bool]
	StripeWidth   stack.Fact[int]
	// ReservedPercent is 0 for thin and 100 for thick.
	ReservedPercent stack.Fact[int]
	Checksum        stack.Fact[bool]
	// IOPSLimit is 0 for none.
	IOPSLimit stack.Fact[units.IOPS]
}

// DefaultPolicy returns a policy that omits every rule.
func DefaultPolicy(name, origin string) Policy {
	return Policy{
		Name: name, ForVSAN: true, Failures: stack.Seen(1, origin), SiteFailures: stack.Seen(0, origin), ErasureCoding: stack.Seen(false, origin),
		StripeWidth: stack.Seen(1, origin), ReservedPercent: stack.Seen(0, origin), Checksum: stack.Seen(true, origin), IOPSLimit: stack.Seen[units.IOPS](0, origin),
	}
}

// On returns the policy as a cluster applies it. Auto-RAID takes RAID 5 from
// three hosts and RAID 6 from six. Two hosts may mirror, or keep one copy.
func (p Policy) On(cluster VSANCluster) Policy {
	if !p.AutoRAID {
		return p
	}
	hosts := cluster.Hosts
	if !hosts.Known || hosts.Value < RAID5.LeastHosts(1, ESA) {
		why := `Auto-RAID goes by the cluster's hosts, which only "sapwood collect --vsphere" shows`
		if hosts.Known {
			why = "on under three hosts, Auto-RAID keeps a second copy only in a 2-node cluster with a witness, which was not seen"
		}
		p.Failures, p.ErasureCoding = stack.Missing[int](why), stack.Missing[bool](why)
		return p
	}
	origin := fmt.Sprintf("Auto-RAID on %d hosts, if they are one site", hosts.Value)
	p.Failures, p.SiteFailures, p.ErasureCoding = stack.Seen(1, origin), stack.Seen(0, origin), stack.Seen(true, origin)
	if hosts.Value >= RAID6.LeastHosts(2, ESA) {
		p.Failures.Value = 2
	}
	return p
}

// RAID is the level by which a policy protects data within a site.
type RAID int

// The levels. RAID0 keeps a single copy.
const (
	RAID0 RAID = 0
	RAID1 RAID = 1
	RAID5 RAID = 5
	RAID6 RAID = 6
)

func (r RAID) String() string { return fmt.Sprint("RAID ", int(r)) }

// Level works out the RAID level, which a policy does not state.
func (p Policy) Level() stack.Fact[RAID] {
	failures := p.Failures
	if !p.SiteFailures.Known || p.SiteFailures.Value > 0 {
		failures = p.SiteFailures
	}
	switch {
	case !failures.Known:
		return stack.Missing[RAID](failures.Origin)
	case failures.Value == 0:
		return stack.Seen(RAID0, failures.Origin)
	case !p.ErasureCoding.Known:
		return stack.Missing[RAID](p.ErasureCoding.Origin)
	case !p.ErasureCoding.Value:
		return stack.Seen(RAID1, failures.Origin)
	case failures.Value == 1:
		return stack.Seen(RAID5, failures.Origin)
	case failures.Value == 2:
		return stack.Seen(RAID6, failures.Origin)
	default:
		return stack.Missing[RAID](fmt.Sprintf("no erasure coding tolerates %d failures", failures.Value))
	}
}

// LeastHosts is how many hosts can hold a level, with none to rebuild on.
// Only RAID1 goes by the failures to tolerate.
func (r RAID) LeastHosts(failures int, architecture Architecture) int {
	switch {
	case r == RAID6:
		return 6
	case r == RAID5 && architecture == ESA:
		return 3
	case r == RAID5:
		return 4
	default:
		return 2*failures + 1
	}
}
