package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
)

func compare(first, second Side) Pair {
	pair := Pair{First: first, Second: second, Outlook: outlookOf(first, second)}
	// Subjects are matched under the second host's SID.
	rename := func(subject string) string { return subject }
	if from, to := sidsOf(first.Host), sidsOf(second.Host); len(from) == 1 && len(to) == 1 && from[0] != to[0] {
		rename = func(subject string) string { return strings.ReplaceAll(subject, from[0], to[0]) }
		pair.Notes = append(pair.Notes, fmt.Sprintf("%s of the first is compared with %s of the second.", from[0], to[0]))
	}
	pair.compareFindings(rename)
	if second.isAbsent() && !first.isAbsent() {
		pair.Changes = slices.DeleteFunc(pair.Changes, func(change Change) bool { return change.SecondStatus == "" })
		pair.Changes = append(pair.Changes, Change{Section: Machine, Subject: "host", Kind: Removed, First: "the plan keeps nothing of it"})
		return pair
	}
	for _, section := range sections[1:] {
		a, aSeen := describers[section](first)
		b, bSeen := describers[section](second)
		switch {
		case aSeen && bSeen:
			pair.compareItems(section, a, b, rename)
		case aSeen:
			pair.Notes = append(pair.Notes, fmt.Sprintf("The %s are not compared: the second input does not show them.", section))
		case bSeen:
			pair.Notes = append(pair.Notes, fmt.Sprintf("The %s are not compared: the first input does not show them.", section))
		}
	}
	return pair
}

func sidsOf(host check.Host) []string {
	var sids []string
	for _, volume := range host.Volumes {
		for _, directory := range volume.Directories {
			sids = append(sids, directory.SID)
		}
	}
	for _, instance := range host.Instances {
		sids = append(sids, instance.Name)
	}
	slices.Sort(sids)
	return slices.DeleteFunc(slices.Compact(sids), func(sid string) bool { return sid == "" })
}

func (p *Pair) compareItems(section Section, first, second []item, rename func(string) string) {
	for _, a := range first {
		subject := rename(a.subject)
		i := slices.IndexFunc(second, func(b item) bool { return b.subject == subject })
		if i < 0 {
			p.Changes = append(p.Changes, Change{Section: section, Subject: a.subject, Kind: Removed, First: a.summary})
			continue
		}
		b := second[i]
		second = slices.Delete(second, i, i+1)
		for _, name := range propertyNames(a, b) {
			change := Change{Section: section, Subject: subject, Property: name, Kind: Changed, First: a.value(name), Second: b.value(name)}
			if change.First == "" || change.Second == "" {
				change.Kind = Unseen
			}
			if change.First != change.Second && rename(change.First) != change.Second {
				p.Changes = append(p.Changes, change)
			}
		}
	}
	for _, b := range second {
		p.Changes = append(p.Changes, Change{Section: section, Subject: b.subject, Kind: Added, Second: b.summary})
	}
}

func propertyNames(a, b item) []string {
	var names []string
	for _, property := range slices.Concat(a.properties, b.properties) {
		names = lists.AppendNew(names, property.Name)
	}
	return names
}

// compareFindings goes by status. A finding's wording holds kernel names and
// fill levels, which differ between any two recordings.
func (p *Pair) compareFindings(rename func(string) string) {
	type key struct{ rule, subject string }
	earlier := map[key]rules.Finding{}
	for _, finding := range p.First.Findings {
		earlier[key{finding.Rule.ID, rename(finding.Subject)}] = finding
	}
	add := func(id key, a, b rules.Finding) {
		if cmp.Or(a.Status, rules.Pass) == cmp.Or(b.Status, rules.Pass) {
			return
		}
		change := Change{Findings, id.subject, id.rule, Changed, a.Got, b.Got, a.Status, b.Status}
		switch {
		case !judges(p.First, id.rule, a) || !judges(p.Second, id.rule, b):
			change.Kind = Unseen
		case a.Status == "":
			change.Kind = Added
		case b.Status == "":
			change.Kind = Removed
		}
		p.Changes = append(p.Changes, change)
	}
	for _, finding := range p.Second.Findings {
		id := key{finding.Rule.ID, finding.Subject}
		add(id, earlier[id], finding)
		delete(earlier, id)
	}
	for _, finding := range p.First.Findings {
		id := key{finding.Rule.ID, rename(finding.Subject)}
		add(id, earlier[id], rules.Finding{})
	}
}

// judges tells a subject that is gone from a rule that had nothing to go by, as in an export.
func judges(side Side, rule string, finding rules.Finding) bool {
	if finding.Status == "" && side.Declared() != nil && !side.Declared().Planned { // a state has none of a plan's faults
		return true
	}
	if finding.Status != "" {
		return finding.Status != rules.Unknown
	}
	return slices.ContainsFunc(side.Findings, func(other rules.Finding) bool { return other.Rule.ID == rule && other.Status != rules.Unknown })
}
