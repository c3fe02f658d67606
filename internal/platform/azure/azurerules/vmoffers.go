package azurerules

import (
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/platform/azure/whatif"
)

// measureFirst is vm-limit's advice where the load is unknown: it buys nothing.
func measureFirst(a *rules.Audit) *fix.Fix {
	history := "the files in /var/log/sa, or --azure --history 30d"
	if a.Site().OnWindows() {
		history = "--azure --history 30d"
	}
	return rules.Advice("Buy neither a larger VM nor faster disks before you know that the load reaches this limit. "+
		"Measure it at a busy time, or check again with a history: "+history+".", fix.WatchDisks)
}

// offers names what lifts the limit without more vCPUs: no host cache, and the first newer generation that helps.
func offers(a *rules.Audit, s vmBottleneck) (notes []string) {
	offer := func(change whatif.Trial, how string) bool {
		after := bottleneckOf(&rules.Audit{Model: change.Apply(a.Model)}, s.volumes)
		gains := after.through.Throughput >= worthNaming*s.through.Throughput || after.through.IOPS >= worthNaming*s.through.IOPS && rules.Reaches(after.through, s.through)
		if len(after.unknown) > len(s.unknown) || !gains {
			return false
		}
		outcome, doubt := whatif.Try(a.Model, change), prose.If(after.doubtful, " by a doubtful figure")
		notes = append(notes, strings.Join(append([]string{"Should the load reach the limit, " + change.String() + ", for " + after.through.String() + doubt + "; " +
			limits.PriceText(outcome.PerMonth) + ".", limits.Downside(outcome.Lowered)}, append(change.Cautions(), how)...), " "))
		return true
	}
	uncaching, cached := whatif.Uncaching(a.Model, s.devices...)
	for _, resize := range whatif.Successors(a.Model) {
		if offer(resize, `"sapwood runbook --vm `+resize.Size+`" writes the steps.`) {
			break
		}
	}
	if cached {
		offer(uncaching, "Reads then lose the host cache.")
	}
	return notes
}

// worthNaming is the least gain of an offer.
const worthNaming = 1.1
