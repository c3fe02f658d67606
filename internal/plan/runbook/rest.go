package runbook

import (
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
)

// This file says what a merged runbook leaves and loses.

// losses compares today with the end, since no state between them ever serves. A new volume has its own note.
// Mounts that lose the same share a note.
func (m *merge) losses() (notes []string) {
	var alike []limits.Drop
	mounts := map[limits.Drop][]string{}
	lowered := limits.Lowered
	if m.resizes() {
		lowered = limits.LoweredByResize
	}
	for _, drop := range lowered(m.Before.Model, m.After.Model) {
		mount, now := drop.Mount, m.After.Volume(drop.Mount)
		stays := mount == limits.AllVolumes || now != nil && len(now.Directories) > 0 && now.Device == m.Before.Volume(mount).Device
		if drop.Mount = ""; !drop.Unsure && stays {
			alike, mounts[drop] = lists.AppendNew(alike, drop), append(mounts[drop], mount)
		}
	}
	for _, drop := range alike {
		drop.Mount = prose.List(mounts[drop])
		notes = append(notes, limits.Losses([]limits.Drop{drop}))
	}
	return notes
}

func (m *merge) resizes() bool {
	return m.Before.VM != nil && m.Before.VM.Size.Value != m.After.VM.Size.Value
}

// accepted are the blockers of the saving that a change brings about.
func (m *merge) accepted(c *change.Change) (texts []string) {
	for _, saving := range m.After.Savings {
		if slices.Contains(saving.Changes, c) {
			texts = append(texts, lists.Map(saving.Blockers, func(blocker rules.Blocker) string { return blocker.Text })...)
		}
	}
	return texts
}

// unsafeFstab names the lines that stay wrong, and on which the steps before the outage would stop.
func (m *merge) unsafeFstab(sequence change.Sequence) string {
	if !slices.ContainsFunc(m.Steps, in(change.Ready)) {
		return ""
	}
	var lines []string
	for _, entry := range m.After.Fstab.Value {
		fails := slices.ContainsFunc(m.After.Findings, func(finding rules.Finding) bool {
			return finding.Status == rules.Fail && finding.About.Name == entry.Mount && (finding.Rule.ID == "fstab-device" || finding.Rule.ID == "barrier-option")
		})
		if sequence.Renames() && fix.UnstableEntry(entry) || m.Outage == change.Machine && fails {
			lines = append(lines, entry.Target+" ("+entry.Source+")")
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "Mend fstab for " + prose.List(lines) + " first. This runbook does not, and the host could mount another disk or fail to boot. " +
		"The steps refuse to open the window until then."
}

// reviewConflicts gives a change that was planned before the resize its reason on the resized host.
func (m *merge) reviewConflicts() {
	if !m.resizes() {
		return
	}
	for _, item := range m.proposed() {
		i := slices.IndexFunc(m.Conflicts, func(o Omitted) bool { return item.same(Item{Rule: o.Rule, Subject: o.Subject}) })
		if i >= 0 && m.after(item.Change) != nil {
			m.Conflicts[i].Why = "It can be done only once the VM is resized: run this runbook, record the host again, and make another."
		}
	}
}

// namedInVain are the findings that --only names, and that neither object nor have a change.
func (m *merge) namedInVain() (left []Omitted) {
	for _, finding := range m.After.Findings {
		if !slices.Contains(m.Only, finding.Rule.ID) || finding.Status != rules.Info || finding.Change != nil {
			continue
		}
		why := prose.Join(" ", strings.Join(finding.Details, " "), gist(finding.Advice), "It is only information, so nothing is changed unless you ask.")
		left = append(left, Omitted{finding.Rule.ID, finding.Subject, statementOf(finding), why})
	}
	return left
}

// advises reports whether a finding's own steps are given. Those that make a change with guards
// of their own are given only if --only names the rule, so that they are not taken for a part of the window.
func (m *merge) advises(finding rules.Finding) bool {
	if finding.Advice == nil || !m.asked(finding.Rule.ID) {
		return false
	}
	if len(m.Only) > 0 {
		return objects(finding) || finding.Status == rules.Info
	}
	return objects(finding) && !finding.Advice.Gated
}

// gist is the first step of some advice that is more than a precaution, with its first note.
func gist(advice *fix.Fix) string {
	if advice == nil {
		return ""
	}
	for _, step := range advice.Steps {
		if step.Say != fix.BackUpFstab.Say {
			return prose.Join(" ", step.Say, strings.Join(advice.Notes[:min(1, len(advice.Notes))], ""))
		}
	}
	return ""
}
