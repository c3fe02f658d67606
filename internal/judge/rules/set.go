package rules

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/judge/limits"
)

// Set is the rules that judge a host, in the order of the manual.
type Set []Rule

// NewSet ranks rules in the order given.
func NewSet(groups ...[]Rule) Set {
	set := slices.Concat(groups...)
	for i := range set {
		set[i].rank = i
	}
	return set
}

// IDs names all rules.
func (s Set) IDs() []string {
	var ids []string
	for _, rule := range s {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Named finds a rule by its ID, in any letter case.
func (s Set) Named(id string) (Rule, bool) {
	if i := slices.Index(s.IDs(), strings.ToLower(id)); i >= 0 {
		return s[i], true
	}
	return Rule{}, false
}

// Judge applies every rule to a host, but for those with the skipped IDs. It
// returns the findings, worst first.
func (s Set) Judge(model *limits.Model, skipped ...string) []Finding {
	a := newAudit(model)
	for i := range s {
		if a.rule = &s[i]; !slices.Contains(skipped, a.rule.ID) {
			a.rule.check(a)
		}
	}
	Sort(a.findings)
	return a.findings
}

// Compare orders two rules of one Set as the manual does.
func (r *Rule) Compare(other *Rule) int { return r.rank - other.rank }

// Sort puts the worst findings first, and otherwise keeps to the order of the manual.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.Status.Compare(b.Status), a.Rule.Compare(b.Rule)) })
}
