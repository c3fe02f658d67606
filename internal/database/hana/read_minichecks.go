package hana

import (
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/database/hana/minichecks"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

const byMiniChecks = "SAP's mini checks"

func readMiniChecks(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
	hosts, err := minichecks.Parse(text)
	return lists.Map(hosts, func(host *minichecks.Host) collect.Facts {
		instance := &stack.Instance{Kind: Kind, Name: host.SID, Own: &System{Host: host.Name, MiniChecks: host.Checks}}
		return collect.Facts{
			Host:   stack.Host{Name: host.Name, Collected: host.Date, Instances: []*stack.Instance{instance}},
			Source: stack.Source{LocalClock: !host.Date.IsZero()},
		}
	}), len(hosts) > 0 || err != nil, err
}

// withMiniChecks adds the rows of a rule's topics to what HANA's counters gave. Each row brings its own limit.
func (r flowRule) withMiniChecks(counted rules.Finding, checks []minichecks.Check) rules.Finding {
	checks = lists.Filter(checks, func(check minichecks.Check) bool { return slices.Contains(r.topics, check.Topic) })
	if len(checks) == 0 {
		return counted
	}
	finding := rules.Finding{Status: rules.Pass, Seen: byMiniChecks}
	if missed := lists.Filter(checks, func(check minichecks.Check) bool { return !check.Met }); len(missed) > 0 {
		checks, finding.Status, finding.Advice = missed, rules.Warn, r.fix()
	}
	var got, want []string
	for _, check := range checks {
		got, want = append(got, check.Value+" for "+check.Description), append(want, check.Expected)
		if !check.Met && check.Topic == minichecks.FailedWrites {
			finding.Status = rules.Fail
		}
	}
	finding.Got, finding.Want = rules.FirstFew(got), rules.FirstFew(want)
	switch {
	case counted.Status == "" || finding.Status.Compare(counted.Status) < 0:
		return finding
	case finding.Status != rules.Pass:
		counted.Details = append(counted.Details, prose.Join(" ", byMiniChecks, "give", finding.Got+"."))
	}
	return counted
}
