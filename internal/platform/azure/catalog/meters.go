package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// The limits of an Azure VM.
const (
	VMUncachedIOPS       limits.ID = "vm-uncached-iops"
	VMUncachedThroughput limits.ID = "vm-uncached-throughput"
	VMCachedIOPS         limits.ID = "vm-cached-iops"
	VMCachedThroughput   limits.ID = "vm-cached-throughput"
	WriteAcceleratorIOPS limits.ID = "write-accelerator-iops"
)

var (
	// Limits lists them in the order that breaks a tie.
	Limits      = []limits.ID{VMUncachedIOPS, VMUncachedThroughput, VMCachedIOPS, VMCachedThroughput, WriteAcceleratorIOPS}
	cacheLimits = []limits.ID{VMCachedIOPS, VMCachedThroughput}
)

// Machine is a VM with its row of the catalog. It implements limits.Meters.
type Machine struct {
	*Catalog
	Size stack.Fact[VMSize]
	vm   *stack.VM
}

// Meters implements limits.Platform.
func (c *Catalog) Meters(host *stack.Host) limits.Meters {
	if !azurevm.Is(host) {
		return nil
	}
	m := &Machine{Catalog: c, vm: host.VM}
	if !host.VM.Size.Known {
		m.Size.Origin = cmp.Or(host.VM.Size.Origin, "the VM's size is unknown")
		return m
	}
	m.Size.Value, m.Size.Known = c.VM(host.VM.Size.Value)
	m.Size.Origin = "the catalog"
	if !m.Size.Known {
		m.Size.Origin = host.VM.Size.Value + " is not in the catalog: give its limits with --catalog"
	}
	return m
}

// In picks Azure's figures from those of all platforms. Where they lack any, it is Embedded.
func In(figures limits.Platform) *Catalog {
	all, _ := figures.(limits.Platforms)
	for _, platform := range append(slices.Clip(all), figures) {
		if c, ok := platform.(*Catalog); ok {
			return c
		}
	}
	return Embedded()
}

// Of returns the Azure side of a model. For a host elsewhere, its size is unknown.
func Of(model *limits.Model) *Machine {
	if m, ok := model.Meters.(*Machine); ok {
		return m
	}
	return &Machine{Catalog: In(model.Platform), Size: stack.Missing[VMSize]("this is no Azure VM")}
}

// Remote returns the VM's uncached limits with its disk controller.
func (m *Machine) Remote() RemoteLimits {
	if m.Size.Known && m.vm.NVMe && m.Size.Value.RemoteNVMe.Uncached.Known() {
		return m.Size.Value.RemoteNVMe
	}
	return m.Size.Value.Remote
}

// Machine returns the figures that any cloud publishes.
func (m *Machine) Machine() stack.Fact[limits.Machine] {
	size := &m.Size.Value
	machine := limits.Machine{Name: size.Name, VCPUs: size.VCPUs, Memory: size.Memory, Rate: m.Remote().Uncached, CacheSize: size.CacheSize}
	machine.Limits, machine.CacheLimits = Limits, cacheLimits
	if size.CachedDoubtful {
		machine.Doubtful = cacheLimits
	}
	return stack.Fact[limits.Machine]{Value: machine, Known: m.Size.Known, Origin: m.Size.Origin}
}

// Caches reports whether the disk's I/O goes through the host cache.
func (m *Machine) Caches(disk *stack.Disk) bool {
	return azurevm.Behind(disk).Cached()
}

// Platform figures from Microsoft's disks-types and how-to-enable-write-accelerator pages.
const (
	// ioUnit is the most that Azure counts as one operation.
	ioUnit = 256 * units.KiB
	// acceleratedUpTo is the largest write that Write Accelerator takes.
	acceleratedUpTo = 64 * units.KiB
)

// Pass follows a request through the host cache, the disk's limits and the VM's.
func (m *Machine) Pass(disk *stack.Disk, request limits.Request) ([]limits.Meter, limits.Gaps) {
	meters, gaps := request.Room, limits.Gaps(nil)
	pass := func(scope string, rate, burst units.Rate, share float64, lacking func() limits.Gap, ids ...limits.ID) {
		for _, id := range ids {
			switch {
			case share == 0 || request.DisksOnly && id.OfVM():
			case id.Side(rate) == 0:
				gaps = append(gaps, lacking())
			default:
				meters = append(meters, limits.Meter{
					ID: id, Disk: scope, Rate: rate, Burst: burst,
					Operations: share * float64(request.Size.CeilIn(ioUnit)), Bytes: share * float64(request.Size),
				})
			}
		}
	}
	vm, attachment := &m.Size.Value, azurevm.Behind(disk)
	passCache := func() {
		pass("", vm.Cached, vm.CachedBurst, 1, m.lacks("cached limit"), VMCachedIOPS, VMCachedThroughput)
	}
	switch local := disk.Kind == stack.TempDisk || attachment.Ephemeral; {
	case local && disk.NVMe:
		return nil, limits.Gaps{{Why: "the catalog has no figures for local NVMe disks"}}
	case local:
		passCache()
		return meters, gaps
	case !disk.Attachment.Known:
		return nil, limits.Gaps{{Why: disk.Attachment.Origin}}
	}

	missed := 1.0
	if attachment.Cached() {
		passCache()
		if request.Reading || attachment.Caching == azurevm.CacheReadWrite {
			missed -= request.CacheHitShare
		}
	} else if attachment.Caching == "" && attachment.Cachable() && !request.DisksOnly {
		gaps = append(gaps, limits.Gap{Why: "the cache mode is unknown"})
	}
	rating := m.Rate(disk.Attachment.Value)
	pass(disk.Name, rating.Value.Rate, rating.Value.Burst, missed, func() limits.Gap {
		if unseen(attachment) {
			return limits.Gap{Kind: limits.UnseenDisk, Why: rating.Origin}
		}
		return limits.Gap{Why: rating.Origin}
	}, limits.DiskIOPS, limits.DiskThroughput)

	// Premium SSD v2 and Ultra draw on the same budget, at their own rate.
	remote := m.Remote()
	if attachment.SKU.Provisioned() && remote.UltraV2.Known() {
		remote = RemoteLimits{Uncached: remote.UltraV2}
	}
	pass("", remote.Uncached, remote.Burst, missed, m.lacks("uncached limit"), VMUncachedIOPS, VMUncachedThroughput)

	if attachment.WriteAccelerator.Value && (request.EveryLimit || !request.Reading && request.Size <= acceleratedUpTo) {
		pass("", units.Rate{IOPS: vm.WriteAcceleratorIOPS}, units.Rate{}, 1, m.lacks("Write Accelerator limit"), WriteAcceleratorIOPS)
	}
	return meters, gaps
}

func (m *Machine) lacks(what string) func() limits.Gap {
	return func() limits.Gap {
		if !m.Size.Known {
			return limits.Gap{Why: m.Size.Origin}
		}
		return limits.Gap{Why: fmt.Sprintf("no %s is published for %s", what, m.Size.Value.Name)}
	}
}
