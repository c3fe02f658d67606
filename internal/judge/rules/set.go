package rules

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/stack"
)

// Set is the rules that judge a host, with what they need to know of the vendors.
type Set struct {
	// All is in the order of the manual.
	All []Rule
	// Now is the time of the check, for the rules that count days. A check keeps one that is set.
	Now time.Time
	// Trend spares reading a history again, if it is that of the model which is judged.
	Trend *trend.Report
	// Cheaper lets the planner buy another type of disk than the host has, where that costs less.
	Cheaper bool
	// Sizing is what a measured load asks of the planner.
	Sizing    trend.Sizing
	databases []Database
	platforms []Platform
}

// NewSet adds the vendors' rules to the general ones. Those that order does not name follow it.
func NewSet(order []string, databases []Database, platforms []Platform) Set {
	all := slices.Clone(General)
	for _, platform := range platforms {
		all = append(all, platform.Rules...)
	}
	for _, database := range databases {
		all = append(all, database.Rules...)
	}
	place := func(rule Rule) int {
		if i := slices.Index(order, rule.ID); i >= 0 {
			return i
		}
		return len(order)
	}
	slices.SortStableFunc(all, func(x, y Rule) int { return place(x) - place(y) })
	for i := range all {
		all[i].rank = i
	}
	return Set{All: all, databases: databases, platforms: platforms}
}

// IDs names all rules.
func (s Set) IDs() []string {
	return lists.Map(s.All, func(rule Rule) string { return rule.ID })
}

// Named finds a rule by its ID, in any letter case.
func (s Set) Named(id string) (Rule, bool) {
	if i := slices.Index(s.IDs(), strings.ToLower(id)); i >= 0 {
		return s.All[i], true
	}
	return Rule{}, false
}

// Judge applies every rule to a host, but for those with the skipped IDs. It
// returns the findings, worst first.
func (s Set) Judge(model *limits.Model, skipped ...string) []Finding {
	a, room := s.Audit(model), rooms.Get().(*[]Finding)
	a.findings = *room
	for i := range s.All {
		if a.rule = &s.All[i]; !slices.Contains(skipped, a.rule.ID) {
			a.rule.Check(a)
		}
	}
	// The changes keep the audit, which must not keep the findings.
	findings := sorted(a.findings)
	clear(a.findings)
	*room, a.findings = a.findings[:0], nil
	rooms.Put(room)
	return findings
}

// rooms are where findings gather, so that the list need not grow anew for each host.
var rooms = sync.Pool{New: func() any { return new([]Finding) }}

// OutOfSight returns the rules that cannot be judged in full of a host that only exports show.
// Those of a vendor count only where they have said so in a finding, since most concern other hosts.
func (s Set) OutOfSight(host *stack.Host, findings []Finding) (unseen []*Rule) {
	for i := range s.All {
		rule := &s.All[i]
		silent := rule.needsMounts && host.OS.Family != stack.Windows && slices.ContainsFunc(General, func(general Rule) bool { return general.ID == rule.ID })
		if silent || slices.ContainsFunc(findings, func(finding Finding) bool { return finding.Rule == rule && finding.NeedsInside }) {
			unseen = append(unseen, rule)
		}
	}
	return unseen
}

// Compare orders two rules of one Set as the manual does.
func (r *Rule) Compare(other *Rule) int { return r.rank - other.rank }

// Sort puts the worst findings first, and otherwise keeps to the order of the manual.
func Sort(findings []Finding) { copy(findings, sorted(findings)) }

// sorted orders places, since findings are large.
func sorted(findings []Finding) []Finding {
	type place struct{ status, rule, index int }
	places := make([]place, 0, 128)
	for i := range findings {
		places = append(places, place{slices.Index(Statuses, findings[i].Status), findings[i].Rule.rank, i})
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(a.status-b.status, a.rule-b.rule, a.index-b.index) })
	return lists.Map(places, func(p place) Finding { return findings[p.index] })
}
