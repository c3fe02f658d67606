package azurerules

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

var vmLimit = rules.Rule{
	ID:    "vm-limit",
	Title: "The VM lets through what its disks can deliver",
	Why: "Azure caps a VM's disk traffic apart from each disk's. Whatever the disks could do above that cap is " +
		"paid for and never arrives, and faster disks change nothing.",
	Verdicts: "It warns if the VM holds back the data and log volumes, and informs if it binds only while all " +
		"database volumes are busy, or only on Premium SSD v2's free share. " +
		"It also only informs if a day or more of history stays under 90% of the VM's limits, or 80% in samples of more than a minute. " +
		"Without a history it buys nothing: it offers a newer generation of the size, or no host cache, and says how to measure.",
	Sources: []rules.Source{limitsGuide, rules.SAPNote("1928533"), rules.NVMeGuide},
	Check: func(a *rules.Audit) {
		all := a.OnDataDisks()
		if len(all) == 0 {
			return
		}
		hot, everything := bottleneckOf(a, a.OnDataDisks(stack.Data, stack.Log)), bottleneckOf(a, all)
		switch {
		case hot.binds() && losesOnlyFreeSpeed(a, hot):
			finding := describeBottleneck(a, hot, rules.Info, "the data and log disks")
			finding.Details = []string{"What cannot be reached comes free with these disks."}
			a.OnHost(hot.volumes, finding)
		case hot.binds():
			finding := describeBottleneck(a, hot, rules.Warn, "the data and log disks")
			finding.Advice, finding.Offers = measureFirst(a), func() []string { return offers(a, hot) }
			weighByLoad(a.Trend(), hot.volumes, &finding)
			a.OnHost(hot.volumes, finding)
		case len(hot.unknown) > 0:
			a.OnHost(hot.volumes, rules.NotSeen(strings.Join(hot.unknown, "; ")))
		case everything.binds():
			finding := describeBottleneck(a, everything, rules.Info, "all database disks together")
			finding.Details = append(finding.Details, "Data and log alone stay within the VM's limits.")
			a.OnHost(all, finding)
		case len(everything.unknown) > 0:
			a.OnHost(all, rules.NotSeen(strings.Join(everything.unknown, "; ")))
		default:
			a.OnHost(all, rules.Finding{Status: rules.Pass, Got: "the VM lets through all " + everything.disks.String(), Want: everything.disks.String(), Seen: "the catalog"})
		}
	},
}

// VMKeepsUp reports whether vm-limit is known not to warn, without the work of its fix.
func VMKeepsUp(model *limits.Model) bool {
	a := rules.Set{}.Audit(model)
	hot := bottleneckOf(a, a.OnDataDisks(stack.Data, stack.Log))
	return len(hot.unknown) == 0 && (!hot.binds() || losesOnlyFreeSpeed(a, hot))
}

// losesOnlyFreeSpeed reports whether every disk is a Premium SSD v2, and the VM
// lets through each side that was raised above the free share.
func losesOnlyFreeSpeed(a *rules.Audit, s vmBottleneck) bool {
	free := catalog.FreeShare
	var bought units.Rate
	for _, disk := range s.disksOn(a.Host) {
		rate := azurevm.Behind(disk).Provisioned
		if azurevm.Behind(disk).SKU.Type() != azurevm.PremiumSSDv2 || !rate.Known() {
			return false
		}
		if rate.IOPS > free.IOPS {
			bought.IOPS += rate.IOPS
		}
		if rate.Throughput > free.Throughput {
			bought.Throughput += rate.Throughput
		}
	}
	return rules.Reaches(s.through, bought)
}

// vmBottleneck compares what volumes deliver together with what their disks could.
type vmBottleneck struct {
	volumes        []*stack.Volume
	devices        []*stack.Device
	disks, through units.Rate
	limits         []limits.ID
	doubtful       bool
	unknown        []string
}

func bottleneckOf(a *rules.Audit, volumes []*stack.Volume) vmBottleneck {
	s := vmBottleneck{volumes: volumes}
	for _, device := range limits.Devices(volumes) {
		// Without the disks' own figures, nothing shows that the VM is the lower limit.
		bare := a.Model.DisksOnly().Ceiling(device)
		if s.noteUnknown(bare); len(bare.MissingFigures()) == 0 {
			s.devices = append(s.devices, device)
		}
	}
	s.disks = a.Model.DisksOnly().Total(s.devices)
	for _, ceiling := range a.Model.Together(s.devices) {
		s.through = s.through.Plus(ceiling.Rate)
		s.noteUnknown(ceiling)
		s.doubtful = s.doubtful || ceiling.Basis == limits.Doubtful
		for _, id := range []limits.ID{ceiling.IOPSLimit, ceiling.ThroughputLimit} {
			if id != "" && id.OfVM() {
				s.limits = lists.AppendNew(s.limits, id)
			}
		}
	}
	return s
}

func (s *vmBottleneck) noteUnknown(ceiling limits.Ceiling) {
	s.unknown = lists.AppendNew(s.unknown, ceiling.MissingFigures()...)
}

func (s vmBottleneck) disksOn(host *stack.Host) []*stack.Disk {
	return host.DisksUnder(slices.Concat(lists.Map(s.devices, (*stack.Device).DiskNames)...))
}

func (s vmBottleneck) binds() bool { return !rules.Reaches(s.through, s.disks) }

func describeBottleneck(a *rules.Audit, s vmBottleneck, status rules.Status, what string) rules.Finding {
	ids := lists.Map(s.limits, func(id limits.ID) string { return string(id) })
	finding := rules.Finding{
		Status: status,
		Seen:   "the catalog of " + catalog.Date,
		Want:   fmt.Sprintf("%s, which %s could do", s.disks, what),
	}
	lostIOPS, lostBytes := 1-float64(s.through.IOPS/s.disks.IOPS), 1-float64(s.through.Throughput/s.disks.Throughput)
	var lost, through []string
	if lostIOPS > rules.Slack {
		lost, through = append(lost, fmt.Sprintf("%.0f%% of their IOPS", 100*lostIOPS)), append(through, s.through.IOPS.String())
	}
	if lostBytes > rules.Slack {
		lost, through = append(lost, fmt.Sprintf("%.0f%% of their throughput", 100*lostBytes)), append(through, s.through.Throughput.String())
	}
	finding.Got = fmt.Sprintf("%s lets through %s, bound by %s", a.Model.Size.Value.Name, prose.List(through), prose.List(ids))
	finding.Details = []string{prose.List(lost) + " cannot be reached."}
	if s.doubtful {
		finding.Details = append(finding.Details, "The VM's cached limit is a doubtful figure: measure before you act on it.")
	}
	return finding
}
