package runbook

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// This file says what a merged runbook leaves, loses and could add.

// Offer is a change that a runbook takes only when asked.
type Offer struct {
	// Flag takes it, such as "--cheaper". It is empty if something must be settled first.
	Flag, Text string
}

// offers are the savings that were not asked for, or else what a finding would try first.
func (m *merge) offers() (offers []Offer) {
	resizes := m.VM != ""
	for _, saving := range m.After.Savings {
		if m.Cheaper || len(saving.Changes) == 0 || saving.Kind == rules.SavesOnSize && m.VM != "" {
			continue
		}
		offer := Offer{Text: strings.TrimSuffix(saving.Text, ".") + ": " + saving.PerMonth.String() + " less a month."}
		if saving.Takeable() {
			offer.Flag = "--" + ForSaving
		}
		if saving.Kind == rules.SavesOnSize {
			if trial := m.after(saving.Changes[0]); trial != nil {
				offer.Flag, offer.Text = "--"+ForSize+" "+trial.After.VM.Size.Value, prose.Join(" ", offer.Text, m.gain(trial))
			}
			resizes = true
		}
		if offer.Flag == "" {
			offer.Text = "Not until its blocker is settled: " + offer.Text
		}
		// What a saving lowers is counted from today's figures.
		if i := slices.IndexFunc(m.Before.Savings, func(today rules.Saving) bool { return today.Text == saving.Text && today.Takeable() }); i >= 0 && m.VM != "" && saving.Takeable() {
			saving = m.Before.Savings[i]
		}
		for _, blocker := range saving.Blockers {
			offer.Text += " " + blocker.String()
		}
		offers = append(offers, offer)
	}
	for _, finding := range lists.Filter(m.After.Findings, objects) {
		if finding.Offers != nil && !resizes && m.asked(finding.Rule.ID) {
			offers = append(offers, lists.Map(finding.Offers(), func(text string) Offer { return Offer{Text: text} })...)
		}
	}
	return offers
}

// gain names the first data or log volume that a trial makes faster.
func (m *merge) gain(trial *merge) string {
	for _, volume := range m.After.DatabaseVolumes(stack.Data, stack.Log) {
		was, is := m.After.Ceilings[volume].Alone, trial.After.Ceilings[trial.After.Volume(volume.Mount)].Alone
		if !was.OnlyBound() && limits.Falls(is.Rate, was.Rate) && !limits.Falls(was.Rate, is.Rate) {
			return fmt.Sprintf("%s then gets %s, in place of %s.", volume.Mount, is.Rate, was.Rate)
		}
	}
	return ""
}

// losses compares today with the end, since no state between them ever serves. A new volume has its own note.
// Mounts that lose the same share a note.
func (m *merge) losses() (notes []string) {
	var alike []limits.Drop
	mounts := map[limits.Drop][]string{}
	for _, drop := range limits.Lowered(m.Before.Model, m.After.Model) {
		mount, now := drop.Mount, m.After.Volume(drop.Mount)
		if drop.Mount = ""; !drop.Unsure && now != nil && len(now.Directories) > 0 && now.Device == m.Before.Volume(mount).Device {
			alike, mounts[drop] = lists.AppendNew(alike, drop), append(mounts[drop], mount)
		}
	}
	for _, drop := range alike {
		drop.Mount = prose.List(mounts[drop])
		notes = append(notes, limits.Losses([]limits.Drop{drop}))
	}
	return notes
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
		if sequence.Renames() && fix.UnstableName(entry.Source) || m.Outage == change.Machine && fails {
			lines = append(lines, entry.Target+" ("+entry.Source+")")
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "Mend fstab for " + prose.List(lines) + ", as sapwood check says. This runbook does not, and the host could mount another disk or fail to boot. " +
		"The steps refuse to open the window until then."
}

// reviewConflicts gives a change that was planned before the resize its reason on the resized host.
func (m *merge) reviewConflicts() {
	if m.Before.VM == nil || m.Before.VM.Size.Value == m.After.VM.Size.Value {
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
		why := prose.Join(" ", strings.Join(finding.Details, " "), gist(finding.Advice), "It only informs, so no change is taken unasked.")
		left = append(left, Omitted{finding.Rule.ID, finding.Subject, finding.Got, why})
	}
	return left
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
