package runreport

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sapwood/internal/judge/compare"
	"sapwood/internal/judge/explain"
	"sapwood/internal/report/view/term"
)

// Joint is a compare.Joint.
type Joint struct {
	Hosts   []string        `json:"hosts"`
	Started time.Time       `json:"started,omitzero"`
	Verdict compare.Outcome `json:"verdict"`
	KPIs    []JointKPI      `json:"kpis,omitempty"`
	Doubts  []string        `json:"doubts,omitempty"`
}

// JointKPI is a compare.JointKPI, in MiB/s or microseconds.
type JointKPI struct {
	Test      string         `json:"test"`
	Metric    explain.Metric `json:"metric"`
	Want      float64        `json:"want"`
	Worst     float64        `json:"worst"`
	WorstHost string         `json:"worst_host"`
	MissedBy  []string       `json:"missed_by,omitempty"`
}

func togetherJSON(verdicts []explain.Verdict) []Joint {
	var all []Joint
	for _, joint := range compare.Together(verdicts) {
		one := Joint{Hosts: joint.Hosts, Started: joint.Started, Verdict: joint.Outcome, Doubts: joint.Doubts}
		for _, kpi := range joint.KPIs {
			one.KPIs = append(one.KPIs, JointKPI{kpi.Test, kpi.Worst.Metric, kpi.Worst.Want, rounded(kpi.Worst.Got), kpi.WorstHost, kpi.MissedBy})
		}
		all = append(all, one)
	}
	return all
}

func togetherTables(verdicts []explain.Verdict) []summary {
	var tables []summary
	for _, joint := range compare.Together(verdicts) {
		t := summary{
			Title: fmt.Sprintf("%s on %d hosts at once: %s", joint.Standard.Title(), len(joint.Hosts), strings.ToUpper(string(joint.Outcome))),
			Bad:   joint.Outcome == compare.Missed, Table: figuresTable("", "worst", "want", "missed by"),
		}
		hosts := "The hosts are " + strings.Join(joint.Hosts, ", ")
		if !joint.Started.IsZero() {
			hosts += "; the first began at " + joint.Started.UTC().Format("2006-01-02 15:04:05 UTC")
		}
		var missers []string
		for _, kpi := range joint.KPIs {
			got, want := kpi.Worst.Figures()
			t.Table.Add(term.Plain, kpi.Test, got, want, fmt.Sprint(len(kpi.MissedBy)))
			missers = append(missers, kpi.MissedBy...)
		}
		if t.Notes = append([]string{hosts + "."}, joint.Doubts...); len(missers) > 0 {
			slices.Sort(missers)
			t.Notes = append(t.Notes, "Missed on "+strings.Join(slices.Compact(missers), ", ")+".")
		}
		tables = append(tables, t)
	}
	return tables
}
