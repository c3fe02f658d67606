package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/whatif"
)

func (a *audit) hanaOnAzureDisks() []*stack.Volume {
	return slices.DeleteFunc(a.volumesOf(stack.HANA), func(volume *stack.Volume) bool {
		return a.host.VM == nil || volume.Device == nil || a.misplaced(volume)
	})
}

var hanaDiskType = Rule{
	ID:       "hana-disk-type",
	Title:    "On D and E v6 sizes, HANA lies on Premium SSD v2",
	Why:      "These sizes were certified for HANA with Premium SSD v2 and NetApp Files only.",
	Verdicts: "Another type warns. On other sizes, disk-type and write-accelerator cover the choice.",
	Sources:  []Source{qualityCheck, hanaGuide},
	check: func(a *audit) {
		name := strings.TrimPrefix(a.model.Size.Value.Name, "Standard_")
		if !strings.HasSuffix(name, "_v6") || !strings.ContainsAny(name[:1], "DE") {
			return
		}
		for _, volume := range a.hanaOnAzureDisks() {
			finding := Finding{Status: Pass, Got: string(stack.PremiumSSDv2), Want: string(stack.PremiumSSDv2), Seen: "Azure's list of disks"}
			for _, disk := range a.host.DisksOf(volume) {
				if sku := disk.Attachment.Value.SKU; sku.Type() == "" && finding.Status == Pass {
					finding = unknown("the type of " + disk.Label() + " was not seen")
				} else if sku.Type() != "" && sku.Type() != stack.PremiumSSDv2 {
					finding = Finding{Status: Warn, Got: string(sku), Want: string(stack.PremiumSSDv2), Seen: disk.Attachment.Origin,
						Fix: advice(`Build the volume anew on Premium SSD v2: "sapwood plan --db hana --disk-types v2" sizes it.`)}
				}
			}
			a.onMount(volume.Mount, finding)
		}
	},
}

var hanaPerformance = Rule{
	ID:    "hana-performance",
	Title: "HANA's data and log reach Microsoft's rates for the VM's memory",
	Why:   "Below them, savepoints, starts and large commits take too long for that much memory, or miss the KPIs for which the size was certified.",
	Verdicts: "On Premium SSD v2 and Ultra, data needs from 425 MB/s and 3,000 IOPS below 1 TiB to 2,000 MB/s or more from 14 TiB, and the log " +
		"275 to 600 MB/s. On Premium SSD, Microsoft's layouts count: 400 to 2,000 MB/s for data, which also holds for a share, and 250 to 600 for the log. " +
		"A log needs 250 MB/s on a share, and below 1 TiB on Ultra. The volume's ceiling counts, the VM's limit included, and data volume partitions count together. " +
		"It informs if only bursting gets there, as in Microsoft's small layouts, or if only the host cache's limit is in the way, and warns otherwise.",
	Sources: []Source{hanaGuide, hanaPremiumGuide,
		microsoft("HANA on Premium SSD v2", "sap/workloads/hana-vm-premium-ssd-v2"), microsoft("HANA on Ultra Disk", "sap/workloads/hana-vm-ultra-disk")},
	check: func(a *audit) {
		for _, volume := range a.volumesOf(stack.HANA) {
			if a.host.VM != nil && !a.misplaced(volume) && (volume.Device != nil || volume.IsNFS()) {
				a.onMount(volume.Mount, a.judgeHANAPerformance(volume))
			}
		}
	},
}

// hanaNeedOf is the highest rate that any of a volume's roles needs on any of its disks.
func (a *audit) hanaNeedOf(volume *stack.Volume) (least units.Rate) {
	skus := []stack.SKU{stack.PremiumSSD}
	for _, disk := range a.host.DisksOf(volume) {
		skus = append(skus, disk.Attachment.Value.SKU)
	}
	for _, role := range volume.Roles() {
		for _, sku := range skus {
			rate := HANALeastOn(role, a.hanaSize(), sku)
			if volume.IsNFS() && role == "hana-log" {
				rate.Throughput = HANALeast(role)
			}
			least = units.Rate{IOPS: max(least.IOPS, rate.IOPS), Throughput: max(least.Throughput, rate.Throughput)}
		}
	}
	return least
}

// onlyCacheHolds is true where the read cache, which Microsoft allows under HANA's
// data, is all that keeps a volume below its need, and still lets the minimum through.
func (a *audit) onlyCacheHolds(partitions []*stack.Volume, ceiling limits.Ceiling, least units.Rate) bool {
	return ceiling.ThroughputLimit == limits.VMCachedThroughput && reaches(ceiling.Rate, units.Rate{Throughput: HANALeast("hana-data")}) &&
		reaches(partitionedCeiling(a.model.DisksOnly(), partitions).Rate, least)
}

func (a *audit) judgeHANAPerformance(volume *stack.Volume) Finding {
	least, partitions := a.hanaNeedOf(volume), a.partitionsOf(volume)
	text := func(rate units.Rate) string {
		throughput := units.Grouped(rate.Throughput.In(units.MBps)) + " MB/s"
		if least.IOPS == 0 {
			return throughput
		}
		return throughput + " and " + rate.IOPS.String()
	}
	ceiling, share := partitionedCeiling(a.model, partitions), shareOf(least, partitions)
	finding := Finding{Status: Pass, Got: text(ceiling.Rate), Want: text(least), Seen: "the volume's ceiling"}
	if len(partitions) > 1 {
		finding.Seen = fmt.Sprintf("the ceiling of %d data volume partitions together", len(partitions))
	}
	memory := a.hanaSize().Memory
	if memory > 0 {
		finding.Want += " for " + memory.String() + " of memory"
	}
	switch {
	case !ceiling.Exists() || reaches(ceiling.Rate, least) && ceiling.Basis == limits.AtMost:
		return unknown(strings.Join(ceiling.Unknown.Reasons(), "; "))
	case reaches(ceiling.Rate, least) && memory == 0:
		return unknown("the VM's memory, which the rates follow, was not seen")
	case reaches(ceiling.Rate, least):
	case len(partitions) > 1 && reaches(a.model.VolumeCeiling(volume).Rate, share) && !ceiling.BoundByVM():
		finding.Status, finding.Details = Info, []string{"This partition does its share; a slower one sets the pace."}
	case reaches(a.model.BurstCeiling(volume.Device).Rate, share) && (len(partitions) == 1 || !ceiling.BoundByVM()):
		finding.Status, finding.Details = Info, []string{"It gets there only while burst credits last, 30 minutes at most."}
	case volume.IsNFS():
		finding.Status, finding.Fix = Warn, advice("Raise the share's quota or service level, which NetApp Files does online.")
	case a.onlyCacheHolds(partitions, ceiling, least):
		finding.Status, finding.Details = Info, []string{"The disks get there, but the VM's cached limit holds them back. Caching None, which Microsoft also allows, escapes it."}
	default:
		finding.Status, finding.Fix = Warn, a.speedUp(volume, share)
	}
	return finding
}

// speedUp finds the cheapest online change that gets a volume to a rate.
func (a *audit) speedUp(volume *stack.Volume, least units.Rate) *fix.Fix {
	changes := whatif.FasterDisks(a.model, volume.Device)
	if disks := a.host.DisksOf(volume); len(disks) > 0 && disks[0].Attachment.Value.Provisioned.Known() && disks[0].Attachment.Value.SKU.Provisioned() {
		now, width := disks[0].Attachment.Value.Provisioned, float64(len(disks))
		each := units.Rate{Throughput: max(now.Throughput, units.Throughput(math.Ceil(least.Throughput.In(units.MBps)/width))*units.MBps)}
		// Azure gives a quarter of a MB/s for each IOPS at most.
		each.IOPS = max(now.IOPS, units.IOPS(math.Ceil(float64(least.IOPS)/width)), units.IOPS(4*each.Throughput.In(units.MBps)))
		if changes = nil; reaches(whatif.MostProvisioned(disks[0].Attachment.Value.SKU, disks[0].Attachment.Value.Size), each) {
			changes = []whatif.Change{{Disks: diskNames(disks), Provisioned: each}}
		}
	}
	for _, change := range changes {
		if outcome := whatif.Try(a.model, change); reaches(outcome.After.Ceiling(volume.Device).Rate, least) {
			step := fix.Do("Make the change. A Premium SSD's tier can be lowered again after 12 hours.")
			for _, disk := range outcome.After.Host.DisksUnder(change.Disks) {
				step.Do = append(step.Do, fix.SetPerformance{VM: a.host.VM, Disk: disk.Attachment.Value})
			}
			note := fmt.Sprintf("The cheapest way: %s; %s. %s", change, limits.PriceText(outcome.PerMonth), limits.Downside(outcome.Lowered))
			return &fix.Fix{Notes: []string{note}, Steps: []fix.Step{step}}
		}
	}
	return advice(`No faster setting of these disks gets there. "sapwood plan --db hana" finds a VM and disks that do.`)
}
