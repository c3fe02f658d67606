package check

import (
	"cmp"
	"slices"

	"sapwood/internal/judge/rules"
	"sapwood/internal/judge/trend"
)

// judge fills in the findings. Where only files' times order the
// host's inputs, it judges each order: the worst is shown, with what any other finds wrong.
func (h *Host) judge(set rules.Set) {
	h.Trend = trend.Of(h.Model)
	set.Trend = h.Trend
	h.Findings = findingsOf(set, h.Model)
	readings := []Host{*h}
	for _, rival := range h.Rivals {
		rival.Production, rival.Peers = h.Production, h.Peers
		model := h.Model.For(rival)
		set.Trend = trend.Of(model)
		readings = append(readings, Host{Host: rival, Model: model, Trend: set.Trend, Findings: findingsOf(set, model), Checked: h.Checked})
	}
	*h = slices.MaxFunc(readings, func(a, b Host) int {
		return cmp.Or(a.count(rules.Fail)-b.count(rules.Fail), a.count(rules.Warn)-b.count(rules.Warn))
	})
	for _, other := range readings {
		if other.Host != h.Host {
			h.takeWorse(other)
		}
	}
	h.narrow(set)
}

func (h *Host) count(status rules.Status) (findings int) {
	for _, finding := range h.Findings {
		if finding.Status == status {
			findings++
		}
	}
	return findings
}

// takeWorse also marks the host's own failures and warnings that the other reading lacks.
func (h *Host) takeWorse(other Host) {
	doubt := "The inputs disagree on this, and a file's time does not show which is newer. Leave out the one that is out of date."
	if own, others := h.Declared(), other.Declared(); own != nil && others != nil && (own.Planned || others.Planned) {
		doubt = "The inputs for this VM differ here, and each plan among them is judged. Check the one that you will apply by itself."
	}
	twinIn := func(findings []rules.Finding, finding rules.Finding) int {
		return slices.IndexFunc(findings, func(twin rules.Finding) bool { return twin.Rule == finding.Rule && twin.Subject == finding.Subject })
	}
	isWorse := func(finding rules.Finding, than []rules.Finding) bool {
		twin := twinIn(than, finding)
		return finding.Status.IsFault() && (twin < 0 || finding.Status.Compare(than[twin].Status) < 0)
	}
	for _, finding := range other.Findings {
		if !isWorse(finding, h.Findings) {
			continue
		}
		if twin := twinIn(h.Findings, finding); twin >= 0 {
			h.Findings = slices.Delete(h.Findings, twin, twin+1)
		}
		finding.Details = append(slices.Clip(finding.Details), doubt)
		h.Findings = append(h.Findings, finding)
	}
	for i, finding := range h.Findings {
		if isWorse(finding, other.Findings) && !slices.Contains(finding.Details, doubt) {
			h.Findings[i].Details = append(slices.Clip(finding.Details), doubt)
		}
	}
	rules.Sort(h.Findings)
}
