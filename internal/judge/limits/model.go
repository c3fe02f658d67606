package limits

import (
	"cmp"
	"fmt"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

// Model joins a host with the published figures of its VM and disks.
type Model struct {
	Host    *stack.Host
	Catalog *catalog.Catalog
	// Size is the catalog's row for the VM.
	Size stack.Fact[catalog.VMSize]
	// withoutVM leaves the disks' own limits only.
	withoutVM bool
}

// New models a host.
func New(host *stack.Host, figures *catalog.Catalog) *Model {
	m := &Model{Host: host, Catalog: figures}
	switch {
	case host.VM == nil:
		m.Size.Origin = "this is no Azure VM"
	case !host.VM.Size.Known:
		m.Size.Origin = cmp.Or(host.VM.Size.Origin, "the VM's size is unknown")
	default:
		m.Size.Value, m.Size.Known = figures.VM(host.VM.Size.Value)
		m.Size.Origin = "the catalog"
		if !m.Size.Known {
			m.Size.Origin = host.VM.Size.Value + " is not in the catalog: give its limits with --catalog"
		}
	}
	return m
}

// DisksOnly models the same disks behind a VM that limits nothing.
func (m *Model) DisksOnly() *Model {
	bare := *m
	bare.withoutVM = true
	return &bare
}

// Remote returns the VM's uncached limits with its disk controller.
func (m *Model) Remote() catalog.RemoteLimits {
	if m.Size.Known && m.Host.VM.NVMe && m.Size.Value.RemoteNVMe.Uncached.Known() {
		return m.Size.Value.RemoteNVMe
	}
	return m.Size.Value.Remote
}

// Rating is what one managed disk is good for.
type Rating struct {
	// Tier is empty for Premium SSD v2 and Ultra.
	Tier string
	// Burst equals Rate unless the disk bursts without being asked to.
	Rate, Burst units.Rate
}

// FreeShare is what every Premium SSD v2 has at least, and gets for nothing.
var FreeShare = units.Rate{IOPS: 3000, Throughput: 125 * units.MBps}

// Rate returns a managed disk's own limits.
func (m *Model) Rate(attachment stack.Attachment) stack.Fact[Rating] {
	if attachment.SKU.Provisioned() {
		if !attachment.Provisioned.Known() {
			return stack.Missing[Rating]("Azure does not tell a VM what was provisioned for its " + attachment.SKU.Title())
		}
		return stack.Seen(Rating{Rate: attachment.Provisioned, Burst: attachment.Provisioned}, "provisioned")
	}
	tier, ok := m.Catalog.Tier(string(attachment.SKU), attachment.Size)
	if attachment.Tier != "" {
		tier, ok = m.Catalog.TierNamed(attachment.Tier)
	}
	if attachment.SKU == "" && !ok || attachment.Size == 0 {
		return stack.Missing[Rating](`a disk's type or size was not seen: add the output of "az disk list"`)
	}
	if !ok {
		return stack.Missing[Rating](fmt.Sprintf("the catalog has no tier for a disk of type %q and %s", attachment.SKU, attachment.Size))
	}
	rating := Rating{Tier: tier.Name, Rate: tier.Rate}
	if attachment.PerformancePlus {
		rating.Rate = higher(tier.Rate, tier.PerformancePlus)
	}
	// Azure's own record of a disk outranks the table.
	if attachment.Provisioned.Known() {
		rating.Rate = attachment.Provisioned
	}
	if rating.Burst = rating.Rate; tier.BurstModel == catalog.BurstCredit {
		rating.Burst = higher(rating.Rate, tier.Burst)
	}
	return stack.Seen(rating, "the catalog")
}

func higher(a, b units.Rate) units.Rate {
	return units.Rate{IOPS: max(a.IOPS, b.IOPS), Throughput: max(a.Throughput, b.Throughput)}
}

// Platform figures from Microsoft's disks-types and how-to-enable-write-accelerator pages.
const (
	// ioUnit is the most that Azure counts as one operation.
	ioUnit = 256 * units.KiB
	// acceleratedUpTo is the largest write that Write Accelerator takes.
	acceleratedUpTo = 64 * units.KiB
)

// passDisk charges one request to each limit between the kernel and a disk.
func (w *walk) passDisk(disk *stack.Disk, size units.Bytes) cost {
	m, charged := w.model, make(cost, 0, 6)
	charge := func(iops, throughput ID, scope string, sustained, burst units.Rate, share float64, lacking func() string) {
		if share == 0 || m.withoutVM && iops.OfVM() {
			return
		}
		amounts := [...]float64{float64(size.CeilIn(ioUnit)), float64(size)}
		for i, id := range [...]ID{iops, throughput} {
			switch amount := amounts[i]; {
			case id == "":
			case id.side(sustained) == 0:
				w.unknown(lacking())
			case w.load.Burst:
				*charged.on(meter{id, scope}) = share * amount / id.side(higher(sustained, burst))
			default:
				*charged.on(meter{id, scope}) = share * amount / id.side(sustained)
			}
		}
	}
	vm, attachment := &m.Size.Value, disk.Attachment.Value
	passCache := func() {
		charge(VMCachedIOPS, VMCachedThroughput, "", vm.Cached, vm.CachedBurst, 1, m.lacks("cached limit"))
	}
	if disk.Kind == stack.TempDisk || attachment.Ephemeral {
		if disk.NVMe {
			w.unknown("the catalog has no figures for local NVMe disks")
		} else {
			passCache()
		}
		return charged
	}
	if !disk.Attachment.Known {
		w.unknown(disk.Attachment.Origin)
		return charged
	}

	missed := 1.0
	if attachment.Cached() {
		passCache()
		if w.reading || attachment.Caching == stack.CacheReadWrite {
			missed -= w.load.CacheHitShare
		}
	} else if attachment.Caching == "" && attachment.Cachable() && !m.withoutVM {
		w.unknown("the cache mode is unknown")
	}
	rating := m.Rate(attachment)
	charge(DiskIOPS, DiskThroughput, disk.Name, rating.Value.Rate, rating.Value.Burst, missed, func() string { return rating.Origin })

	// Premium SSD v2 and Ultra draw on the same budget, at their own rate.
	remote := m.Remote()
	if attachment.SKU.Provisioned() && remote.UltraV2.Known() {
		remote = catalog.RemoteLimits{Uncached: remote.UltraV2}
	}
	charge(VMUncachedIOPS, VMUncachedThroughput, "", remote.Uncached, remote.Burst, missed, m.lacks("uncached limit"))

	if attachment.WriteAccelerator.Value && (w.everyLimit || !w.reading && size <= acceleratedUpTo) {
		charge(WriteAcceleratorIOPS, "", "", units.Rate{IOPS: vm.WriteAcceleratorIOPS}, units.Rate{}, 1, m.lacks("Write Accelerator limit"))
	}
	return charged
}

func (m *Model) lacks(what string) func() string {
	return func() string {
		if !m.Size.Known {
			return m.Size.Origin
		}
		return fmt.Sprintf("no %s is published for %s", what, m.Size.Value.Name)
	}
}
