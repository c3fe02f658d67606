package check

import (
	"slices"

	"sapwood/internal/judge/rules"
)

// narrow takes out the findings that call for no further input: those that no
// export can settle, and what was not seen of a VM that is set aside.
func (h *Host) narrow(set rules.Set) {
	if h.Inferred && !h.SetAside.Known {
		h.OutOfSight = set.OutOfSight(h.Host, h.Findings)
	}
	h.Findings = slices.DeleteFunc(h.Findings, func(finding rules.Finding) bool {
		return finding.Status == rules.Unknown && (h.SetAside.Known || h.Inferred && finding.NeedsInside)
	})
}

// Precedence is lower for a host that matters more: production's databases,
// its other hosts, the same two outside production, and what is set aside.
func (h *Host) Precedence() (rank int) {
	if h.SetAside.Known {
		return 4
	}
	if !h.InProduction() {
		rank += 2
	}
	if !h.LikelyRunsDatabase() {
		rank++
	}
	return rank
}
