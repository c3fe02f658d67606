package awsrules

import (
	"cmp"
	"math"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/aws/ec2"
)

// Least is the minimum that AWS states for a HANA volume, and zero for other roles. Its MB are decimal.
func Least(role stack.Role) units.Rate {
	switch role {
	case "hana-data":
		return units.Rate{IOPS: 7000, Throughput: 400 * units.MBps}
	case "hana-log":
		return units.Rate{IOPS: 3000, Throughput: 250 * units.MBps}
	}
	return units.Rate{}
}

// Advised is the rate that AWS recommends for HANA's data or log, before rounding, and zero for other roles.
func Advised(role stack.Role, memory units.Bytes) units.Rate {
	_, rate := formula(role, memory)
	return rate
}

// Aim is what a fix gives HANA's data or log: the rate that a plan would, as far as the instance passes it.
func Aim(m *limits.Model, role stack.Role) units.Rate {
	rate := Advised(role, m.Size.Value.Memory)
	if passes := m.Size.Value.Rate; passes.Known() {
		rate = units.Lower(rate, passes)
	}
	return units.Higher(rate, Least(role))
}

// speedUp gets a volume to its Aim, or else to the minimum. It is nil if no setting reaches that.
func speedUp(a *rules.Audit, volume *stack.Volume) *change.Change {
	var aim, least units.Rate
	for _, role := range volume.Roles() {
		aim, least = units.Higher(aim, Aim(a.Model, role)), units.Higher(least, Least(role))
	}
	partitions := a.PartitionsOf(volume)
	return cmp.Or(a.SpeedUp(volume, rules.ShareOf(aim, partitions)), a.SpeedUp(volume, rules.ShareOf(least, partitions)))
}

// formula is AWS's formula for a HANA volume before rounding, and zero for other roles.
func formula(role stack.Role, memory units.Bytes) (units.Bytes, units.Rate) {
	m := memory.In(units.GiB)
	rate := func(iops, mbps float64) units.Rate {
		return units.Rate{IOPS: units.IOPS(math.Ceil(iops)), Throughput: units.Throughput(mbps) * units.MBps}
	}
	switch role {
	case "hana-data":
		most := 2000.0
		if m >= 30_000 {
			most = 4000
		}
		return memory + memory/5, rate(7200+0.45*m, min(450+0.2*m, most))
	case "hana-log":
		return min(max(memory/2, 50*units.GiB), 500*units.GiB), rate(3000, min(300+0.015*m, 500))
	case "hana-shared":
		return min(memory, units.TiB), units.Rate{}
	}
	return 0, units.Rate{}
}

// hundreds rounds as AWS's reference layouts do.
func hundreds[T ~int64 | ~float64](figure, unit T) T {
	return T(math.Round(float64(figure)/float64(100*unit))) * 100 * unit
}

var hanaPerformance = rules.Rule{
	ID:      "hana-performance",
	Title:   "HANA's data and log reach AWS's rates for the instance's memory",
	Problem: "The volume is slower than AWS's minimum for HANA",
	Task:    "Raise the volume's IOPS and throughput to AWS's figures",
	Why:     "Below AWS's minimum, savepoints, starts and large commits miss the KPIs for which the instance type was certified.",
	Verdicts: "Data needs 7,000 IOPS and 400 MB/s, and the log 3,000 IOPS and 250 MB/s; less warns in production, and informs elsewhere. " +
		"Above that, it informs of less than AWS recommends for M GiB of memory, rounded to hundreds: 7,200 + 0.45 M IOPS and 450 + 0.2 M MB/s for data, " +
		"and 300 + 0.015 M MB/s for the log, up to what the instance passes. AWS's older layouts remain valid, so what is as fast as their smallest only informs: " +
		"three gp2 volumes for data, and for the log two gp2 volumes, an io1 with 1,000 IOPS or an io2 with 2,000. MB are decimal, and volumes are provisioned in MiB/s. " +
		"The instance's baseline counts, and data volume partitions count together.",
	Sources: []rules.Source{hanaGuide, hanaLayouts},
	Check: func(a *rules.Audit) {
		for _, volume := range a.VolumesOf(hana) {
			if !a.Misplaced(volume) && (volume.Device != nil || volume.IsNFS()) {
				a.OnMount(volume.Mount, judgeRates(a, volume))
			}
		}
	},
}

// inMB follows one of AWS's figures, in the unit of its guide.
func inMB(rate units.Rate) string {
	return " (" + units.Grouped(rate.Throughput.In(units.MBps)) + " MB/s)"
}

func judgeRates(a *rules.Audit, volume *stack.Volume) rules.Finding {
	var least, advised units.Rate
	memory := cmp.Or(a.Model.Size.Value.Memory, a.Memory())
	for _, role := range volume.Roles() {
		rate := Advised(role, memory)
		rounded := units.Rate{IOPS: hundreds(rate.IOPS, 1), Throughput: hundreds(rate.Throughput, units.MBps)}
		least, advised = units.Higher(least, Least(role)), units.Higher(advised, units.Lower(rate, rounded))
	}
	if passes := a.Model.Size.Value.Rate; passes.Known() {
		advised = units.Higher(least, units.Lower(advised, passes))
	}
	partitions := a.PartitionsOf(volume)
	ceiling, share := rules.PartitionedCeiling(a.Model, partitions), rules.ShareOf(least, partitions)
	if volume.IsNFS() { // no share is sold by IOPS
		ceiling.IOPS = advised.IOPS
	}
	finding := rules.Finding{Status: rules.Info, Got: ceiling.String(), Want: "at least " + least.String() + inMB(least), Seen: "the volume's ceiling"}
	finding.Problem = "It reaches " + ceiling.Throughput.String() + "; HANA needs " + least.Throughput.String() + inMB(least)
	if rules.Reaches(ceiling.Rate, units.Rate{Throughput: least.Throughput}) {
		finding.Problem = "It reaches " + ceiling.IOPS.String() + "; HANA needs " + least.IOPS.String()
	}
	switch enough := rules.Reaches(ceiling.Rate, least); {
	case !ceiling.Exists() || enough && ceiling.Basis == limits.AtMost:
		finding = rules.NotSeen(strings.Join(ceiling.Unknown.Reasons(), "; "))
		finding.NeedsInside = len(ceiling.Unknown) == 1 && ceiling.Unknown.Has(limits.UnknownSpread)
	case enough && memory == 0:
		return rules.NotSeen("the instance's memory, which the rates follow, was not seen")
	case enough:
		if finding.Want = advised.String() + inMB(advised) + " for " + memory.String() + " of memory"; rules.Reaches(ceiling.Rate, advised) {
			finding.Status = rules.Pass
		} else {
			finding.Why = "AWS recommends more for this much memory, so that starts and savepoints do not take longer as the database grows."
			finding.Details = []string{"It meets AWS's minimum of " + least.String() + inMB(least) + ". A layout by AWS's earlier guidance need not change."}
		}
	case len(partitions) > 1 && rules.Reaches(a.Model.VolumeCeiling(volume).Rate, share) && !ceiling.BoundByVM():
		finding.Details = []string{"This partition is fast enough; a slower one holds back the total."}
	case volume.Device != nil && likeAnOlderLayout(a, volume, partitions, share):
		finding.Details = []string{"It is no slower than AWS's older layouts on this type, and those remain valid. A new volume should meet both figures."}
	case !a.Host.InProduction():
		finding.Details = []string{"The minimum is for production."}
	default:
		if finding.Status, finding.Change = rules.Warn, speedUp(a, volume); finding.Change == nil {
			finding.Task = "Choose an instance type and volumes that reach HANA's rates"
			frozen := a.Host.AnyDiskUnder(volume.Device, func(disk *stack.Disk) bool { return disk.Attachment.Value.Shared && ec2.Behind(disk).Type == ec2.IO1 })
			finding.Advice = retype(prose.If(frozen, "AWS cannot change an io1 volume with Multi-Attach. ") + "No known setting of " + prose.If(volume.IsNFS(), "this share or ") + `these volumes reaches the rate. "sapwood plan --platform aws --db hana" finds an instance type and volumes that do.`)
		}
	}
	return finding
}

// olderLayouts are the slowest that AWS's earlier tables certify for production with less than today's minimum, bursts included.
var olderLayouts = map[stack.Role]map[ec2.VolumeType]units.Rate{
	"hana-data": {ec2.GP2: {IOPS: 9000, Throughput: 750 * units.MiBps}}, // 3 of 225 GiB
	"hana-log": {
		ec2.GP2: {IOPS: 6000, Throughput: 500 * units.MiBps}, // 2 of 175 GiB
		ec2.IO1: {IOPS: 1000, Throughput: 250 * units.MiBps},
		ec2.IO2: {IOPS: 2000, Throughput: 500 * units.MiBps},
	},
}

// likeAnOlderLayout is true of volumes that are no slower than one, where the instance is no obstacle.
func likeAnOlderLayout(a *rules.Audit, volume *stack.Volume, partitions []*stack.Volume, least units.Rate) bool {
	disks, reach := a.Host.DisksOf(volume), a.Model.DisksOnly().BurstCeiling(volume.Device).Rate
	return len(disks) > 0 && rules.Reaches(a.Model.Size.Value.Rate, least) && lists.All(volume.Roles(), func(role stack.Role) bool {
		return !Least(role).Known() || lists.All(disks, func(disk *stack.Disk) bool {
			older, listed := olderLayouts[role][ec2.Behind(disk).Type]
			return listed && rules.Reaches(reach, rules.ShareOf(older, partitions))
		})
	})
}
