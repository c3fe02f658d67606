package azurerules

import (
	"slices"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/rules"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/stack"
)

// weighByLoad settles vm-limit's warning by what the history shows, if there is one.
func weighByLoad(r *trend.Report, volumes []*stack.Volume, finding *rules.Finding) {
	fullest, room := r.Room(volumes)
	if fullest == nil {
		return
	}
	peak := "In the history of " + prose.Count(r.VMDemand().Value.Days, "whole day") + ", the load reached at most " + explain.Percent(fullest.Peak) + " of " + fullest.Title() + "."
	switch i := slices.IndexFunc(r.Troubles, func(t trend.Trouble) bool { return t.Whole }); {
	case i >= 0:
		finding.Details = append(finding.Details, r.Headline(r.Troubles[i]))
		finding.Advice = rules.Advice(`The history shows that the VM holds the load back. "sapwood runbook", given the same inputs, plans the cheapest way to lift that.`)
	case room:
		finding.Status, finding.Advice, finding.Offers = rules.Info, nil, nil
		finding.Details = append(finding.Details, prose.Join(" ", peak, "So the VM has room.", r.Caveat()))
	default:
		finding.Details = append(finding.Details, prose.Join(" ", peak, "To show room, it must stay well below that limit on all data and log disks for a day or more.", r.Caveat()))
	}
}
