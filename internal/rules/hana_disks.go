package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sapwood/internal/fix"
	"sapwood/internal/limits"
	"sapwood/internal/stack"
	"sapwood/internal/units"
	"sapwood/internal/whatif"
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
	Title: "HANA's data and log reach Microsoft's minimum",
	Why:   "Below it, savepoints, starts and large commits miss the KPIs for which the size was certified.",
	Verdicts: "Data needs 400 MB/s and the log 250 MB/s; on Ultra Disk also 7,000 and 2,000 IOPS. The volume's ceiling " +
		"counts, the VM's limit included. It informs if only bursting gets there, as in Microsoft's small layouts, and warns otherwise.",
	Sources: []Source{hanaGuide, hanaPremiumGuide},
	check: func(a *audit) {
		for _, volume := range a.volumesOf(stack.HANA) {
			if a.host.VM != nil && !a.misplaced(volume) && (volume.Device != nil || volume.IsNFS()) {
				a.onMount(volume.Mount, a.judgeHANAPerformance(volume))
			}
		}
	},
}

// HANALeastOn is the least that hana-performance accepts on a disk type.
func HANALeastOn(role stack.Role, sku stack.SKU) units.Rate {
	least := units.Rate{Throughput: HANALeast(role)}
	if sku.Type() == stack.UltraDisk {
		least.IOPS = ultraLeast[role]
	}
	return least
}

var ultraLeast = map[stack.Role]units.IOPS{"hana-data": 7000, "hana-log": 2000}

func (a *audit) judgeHANAPerformance(volume *stack.Volume) Finding {
	var least units.Rate
	onUltra := slices.ContainsFunc(a.host.DisksOf(volume), func(disk *stack.Disk) bool { return disk.Attachment.Value.SKU.Type() == stack.UltraDisk })
	for _, role := range volume.Roles() {
		if least.Throughput = max(least.Throughput, HANALeast(role)); onUltra {
			least.IOPS = max(least.IOPS, ultraLeast[role])
		}
	}
	text := func(rate units.Rate) string {
		throughput := fmt.Sprintf("%.0f MB/s", rate.Throughput.In(units.MBps))
		if least.IOPS == 0 {
			return throughput
		}
		return throughput + " and " + rate.IOPS.String()
	}
	ceiling := a.model.VolumeCeiling(volume)
	finding := Finding{Status: Pass, Got: text(ceiling.Rate), Want: text(least), Seen: "the volume's ceiling"}
	switch {
	case !ceiling.Exists() || reaches(ceiling.Rate, least) && ceiling.Basis == limits.AtMost:
		return unknown(strings.Join(ceiling.Unknown, "; "))
	case reaches(ceiling.Rate, least):
	case reaches(a.model.BurstCeiling(volume.Device).Rate, least):
		finding.Status, finding.Details = Info, []string{"It gets there only while burst credits last, 30 minutes at most."}
	case volume.IsNFS():
		finding.Status, finding.Fix = Warn, advice("Raise the share's quota or service level, which NetApp Files does online.")
	default:
		finding.Status, finding.Fix = Warn, a.speedUp(volume, least)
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
		changes = []whatif.Change{{Disks: diskNames(disks), Provisioned: each}}
	}
	for _, change := range changes {
		if outcome := whatif.Try(a.model, change); reaches(outcome.After.Ceiling(volume.Device).Rate, least) {
			step := fix.Do("Make the change. A Premium SSD's tier can be lowered again after 12 hours.")
			for _, disk := range outcome.After.Host.DisksUnder(change.Disks) {
				step.Do = append(step.Do, fix.SetPerformance{VM: a.host.VM, Disk: disk.Attachment.Value})
			}
			note := fmt.Sprintf("The cheapest way: %s; %s. %s", change, whatif.PriceText(outcome.PerMonth), whatif.Downside(outcome.Lowered))
			return &fix.Fix{Notes: []string{note}, Steps: []fix.Step{step}}
		}
	}
	return advice(`No faster setting of these disks gets there. "sapwood plan --db hana" finds a VM and disks that do.`)
}
