package advisor

import (
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/limits"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

// The IDs of the options.
const (
	PerformancePlus  = "performance-plus"
	OnDemandBursting = "on-demand-bursting"
)

// DiskOptions has performance plus first: it leaves a lower limit to be met by chance.
func (Advisor) DiskOptions() []explain.DiskOption {
	return []explain.DiskOption{{
		ID: PerformancePlus, Title: "performance plus",
		Test:      "Read creationData.performancePlus with az disk show. A higher performance tier shows there too, as tier.",
		AtVMLimit: "On-demand bursting or a higher performance tier would let the disks reach that limit too.",
		Apply: onEachDisk(func(disk *azurevm.Attachment, tier catalog.Tier) bool {
			offered := tier.PerformancePlus.Known() && !disk.PerformancePlus && !disk.Provisioned.Known()
			disk.PerformancePlus = true
			return offered
		}),
	}, {
		ID: OnDemandBursting, Title: "on-demand bursting", Bursts: true,
		Test: "Read burstingEnabled with az disk show. On-demand bursting does not run out, but is billed by use.",
		Apply: onEachDisk(func(disk *azurevm.Attachment, tier catalog.Tier) bool {
			disk.Provisioned = tier.Burst
			return tier.BurstModel == catalog.BurstOnDemand
		}),
	}}
}

// onEachDisk sets an option on copies of the disks. set reports whether the disk's tier offers it.
func onEachDisk(set func(*azurevm.Attachment, catalog.Tier) bool) func(*limits.Model, []string) (*limits.Model, bool) {
	return func(m *limits.Model, names []string) (*limits.Model, bool) {
		with := whatif.Trial{}.Apply(m)
		disks := with.Host.DisksUnder(names)
		for _, disk := range disks {
			attachment := azurevm.Behind(disk)
			// The disk's size decides what is offered, not a performance tier above it.
			if tier, _ := catalog.Of(m).Tier(string(attachment.SKU), attachment.Size); !set(&attachment, tier) {
				return nil, false
			}
			disk.Attachment.Value = attachment.Listed()
		}
		return with, len(disks) > 0
	}
}
