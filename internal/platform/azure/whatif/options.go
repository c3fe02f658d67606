package whatif

import (
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// Uncaching is the change that takes the host cache off the devices' data disks.
func Uncaching(m *limits.Model, devices ...*stack.Device) (Trial, bool) {
	trial := Trial{Caching: azurevm.CacheNone}
	for _, device := range devices {
		for _, disk := range m.Host.DisksUnder(device.DiskNames()) {
			if disk.Kind == stack.DataDisk && azurevm.Behind(disk).Cached() {
				trial.Disks = lists.AppendNew(trial.Disks, disk.Name)
			}
		}
	}
	return trial, len(trial.Disks) > 0
}

// Lift is an outcome with what it does for one workload.
type Lift struct {
	Outcome
	// Bound is the limit that binds the workload afterwards.
	Bound limits.Bound
}

// worthwhile is the least gain that is worth a change.
const worthwhile = 1.1

// Lifts returns the cheapest change of each kind that raises a device's rate
// for the workload by a tenth or more, over its limit and over what was measured:
// no cache, faster disks, a larger VM, and a VM that lets the disks do all they can.
// If those VMs are all Conditional, one that is not follows them.
// It leaves out changes whose gain an unknown limit could undo.
func Lifts(m *limits.Model, device *stack.Device, load limits.Workload, measured units.Throughput) []Lift {
	before := m.Bounds(device, load)
	binding, ok := before.Lowest()
	if !ok {
		return nil
	}
	var lifts []Lift
	add := func(trials []Trial, toBeat units.Throughput, suits func(limits.Bound) bool) bool {
		for _, trial := range trials {
			after := trial.Apply(m).Bounds(device, load)
			bound, ok := after.Lowest()
			if ok && len(after.Unknown) <= len(before.Unknown) && bound.Rate.Throughput >= worthwhile*toBeat && suits(bound) {
				lifts = append(lifts, Lift{Try(m, trial), bound})
				return true
			}
		}
		return false
	}
	toBeat, always := max(binding.Rate.Throughput, measured), func(limits.Bound) bool { return true }
	uncaching, cached := Uncaching(m, device)
	if cached {
		add([]Trial{uncaching}, toBeat, always)
	}
	add(FasterDisks(m, device), toBeat, always)
	var resizes []Trial
	for _, resize := range Resizes(m) {
		resizes = append(resizes, resize)
		if cached {
			resize.Disks, resize.Caching = uncaching.Disks, uncaching.Caching
			resizes = append(resizes, resize)
		}
	}
	if add(resizes, toBeat, always) {
		add(resizes, lifts[len(lifts)-1].Bound.Rate.Throughput, func(bound limits.Bound) bool { return !bound.ID.OfVM() })
	}
	if !slices.ContainsFunc(lifts, func(lift Lift) bool { return lift.Size != "" && !lift.Conditional() }) {
		add(slices.DeleteFunc(resizes, Trial.Conditional), toBeat, always)
	}
	return lifts
}

// Figures of Microsoft's disks-types and disks-change-performance pages.
const (
	largestSmallTier = 4096 * units.GiB
	throughputPerIO  = units.MBps / 4
)

// FasterDisks lists the online ways to speed up a device's disks, cheapest first.
func FasterDisks(m *limits.Model, device *stack.Device) []Trial {
	disks := m.Host.DisksUnder(device.DiskNames())
	var fastest units.Rate
	for _, disk := range disks {
		rating := m.Rate(disk.Attachment.Value)
		if !rating.Known || azurevm.Behind(disk).SKU != azurevm.Behind(disks[0]).SKU {
			return nil
		}
		fastest = units.Higher(fastest, rating.Value.Rate)
	}
	if len(disks) == 0 {
		return nil
	}
	first := azurevm.Behind(disks[0])
	var trials []Trial
	switch first.SKU.Type() {
	case azurevm.PremiumSSD:
		for _, tier := range catalog.Of(m).Tiers(string(first.SKU)) {
			offered := !slices.ContainsFunc(disks, func(disk *stack.Disk) bool {
				size := disk.Attachment.Value.Size
				return size > tier.Size || tier.Size > largestSmallTier && size <= largestSmallTier
			})
			if offered && !limits.Falls(fastest, tier.Rate) {
				trials = append(trials, Trial{Disks: device.DiskNames(), Tier: tier.Name})
			}
		}
	case azurevm.PremiumSSDv2, azurevm.UltraDisk:
		most := MostProvisioned(first.SKU, first.Size)
		for _, wanted := range []units.Rate{
			{IOPS: 2 * fastest.IOPS, Throughput: fastest.Throughput},
			{IOPS: max(fastest.IOPS, units.IOPS(2*fastest.Throughput/throughputPerIO)), Throughput: 2 * fastest.Throughput},
		} {
			wanted.IOPS = min(wanted.IOPS, most.IOPS)
			wanted.Throughput = min(wanted.Throughput, most.Throughput)
			trials = append(trials, Trial{Disks: device.DiskNames(), Provisioned: wanted})
		}
	}
	return trials
}

// MostProvisioned is the most that a Premium SSD v2 or Ultra Disk of a size can be given.
func MostProvisioned(sku azurevm.SKU, size units.Bytes) units.Rate {
	gib := units.IOPS(size.CeilIn(units.GiB))
	iops, throughput := min(80_000, max(catalog.FreeShare.IOPS, 500*gib)), 2000*units.MBps
	if sku.Type() == azurevm.UltraDisk {
		iops, throughput = min(400_000, 1000*gib), 10_000*units.MBps
	}
	return units.Rate{IOPS: iops, Throughput: min(throughput, units.Throughput(iops)*throughputPerIO)}
}
