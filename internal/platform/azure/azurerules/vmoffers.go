package azurerules

import (
	"slices"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/whatif"
)

// offers names what lifts the limit without more vCPUs: no host cache, and the first newer generation that helps.
func offers(a *rules.Audit, s rules.Bottleneck) (notes []rules.Offer) {
	offer := func(change whatif.Trial, loss string) bool {
		after := rules.BottleneckOf(change.Apply(a.Model), s.Volumes)
		gains := after.Through.Throughput >= worthNaming*s.Through.Throughput || after.Through.IOPS >= worthNaming*s.Through.IOPS && rules.Reaches(after.Through, s.Through)
		if len(after.Unknown) > len(s.Unknown) || !gains {
			return false
		}
		outcome, doubt := whatif.Try(a.Model, change), prose.If(after.Doubtful, "The cached limit behind this figure is not confirmed.")
		bound := slices.ContainsFunc(s.Volumes, func(volume *stack.Volume) bool { return outcome.After.Ceiling(volume.Device).Basis == limits.AtMost })
		price := limits.PriceText(outcome.PerMonth)
		if change.Size != "" {
			price = limits.SizePriceText(a.Host.VM, outcome.PerMonth)
		}
		text := prose.Join(" ", append([]string{"Should the load reach the limit, " + change.String() + ", for " + prose.If(bound, "at most ") + after.Through.String() + "; " +
			price + ".", doubt, limits.Downside(outcome.Lowered)}, append(change.Cautions(), loss)...)...)
		notes = append(notes, rules.Offer{Text: text, Size: change.Size})
		return true
	}
	uncaching, cached := whatif.Uncaching(a.Model, s.Devices...)
	for _, resize := range whatif.Successors(a.Model) {
		if offer(resize, "") {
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
