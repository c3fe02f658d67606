package rules

import (
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/change"
)

// Saving is a host's bill less the bill after one change. No two of a host share a dollar.
type Saving struct {
	Kind SavingKind
	// Text names the change in a sentence.
	Text     string
	PerMonth units.Money
	Outage   change.Outage
	Blockers []Blocker
	// Changes bring it about. There are none where only the owner can.
	Changes []*change.Change
}

// SavingKind is what a saving changes.
type SavingKind string

// The kinds.
const (
	SavesOnDiskType   SavingKind = "disk-type"
	SavesOnSize       SavingKind = "size"
	SavesOnUnusedDisk SavingKind = "unused-disk"
)

// Blocker is what must be settled before a saving is banked.
type Blocker struct {
	Text string
	// Accepted is true of what a user who asks for savings takes with them, such as the loss of a cache.
	Accepted bool
}

// Takeable reports whether a runbook may make the change. A lower sustained ceiling is a blocker that is not Accepted.
func (s Saving) Takeable() bool {
	return len(s.Changes) > 0 && !slices.ContainsFunc(s.Blockers, func(blocker Blocker) bool { return !blocker.Accepted })
}

// Savings lists a judged host's. It also sets Wasted in the findings that one of them answers.
func (s Set) Savings(model *limits.Model, findings []Finding) []Saving {
	var savings []Saving
	unused := map[Subject]bool{}
	for _, finding := range findings {
		if finding.Rule.ID != unusedDisk.ID || finding.Status != Warn || finding.Wasted.Amount <= 0 {
			continue
		}
		unused[finding.About] = true
		savings = append(savings, Saving{
			Kind: SavesOnUnusedDisk, Text: "Detach " + finding.Where + ", which is blank and unused, and delete it by hand later.", PerMonth: finding.Wasted,
			Blockers: []Blocker{{Text: "Its owner must say that it is not needed. It is billed until it is deleted."}},
		})
	}
	if find := s.platformOf(model.Host).Savings; find != nil {
		savings = append(find(s.Audit(model), findings, unused), savings...)
	}
	return savings
}

// SavingBy returns the platform with its Savings, which may use its rules' package.
func (p Platform) SavingBy(find func(*Audit, []Finding, map[Subject]bool) []Saving) Platform {
	p.Savings = find
	return p
}
