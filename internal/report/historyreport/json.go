// Package historyreport writes what a host's history shows, for the reports of check, explain and compare.
package historyreport

import (
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/history"
	"sapwood/internal/report/view"
)

// History is a trend.Report in JSON. A time has an offset only where its source gives one.
type History struct {
	Host     string        `json:"host,omitempty"`
	From     string        `json:"from"`
	To       string        `json:"to"`
	Interval float64       `json:"interval_seconds"`
	Clock    history.Clock `json:"clock"`
	Inputs   []string      `json:"inputs,omitempty"`
	Summary  string        `json:"summary"`
	Episodes []Episode     `json:"episodes"`
	// Possible are stretches in which cache hits may hide an episode.
	Possible []Episode `json:"possible_episodes,omitempty"`
	Changes  []Change  `json:"changes"`
	Demand   []Demand  `json:"demand,omitempty"`
	Notes    []string  `json:"notes,omitempty"`
}

// Episode is a trend.Episode. Disks under no known volume stand in for mounts.
type Episode struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Limit is "unknown" for a cap that no known limit explains.
	Limit   string   `json:"limit"`
	Burst   bool     `json:"burst,omitempty"`
	Gauged  bool     `json:"by_platform,omitempty"`
	Mounts  []string `json:"mounts"`
	Busiest string   `json:"busiest,omitempty"`
	Paid    []Paid   `json:"paid,omitempty"`
}

// Paid is a volume whose requests took longer in an episode.
type Paid struct {
	Mount string  `json:"mount"`
	Wait  float64 `json:"latency_ms"`
	Usual float64 `json:"usual_latency_ms"`
}

// Change is a trend.Change.
type Change struct {
	Since  string      `json:"since"`
	Mount  string      `json:"mount"`
	Text   string      `json:"text"`
	Shifts []Shift     `json:"shifts"`
	Cause  trend.Cause `json:"latency_cause,omitempty"`
	// Weekly is the factor of a week, if it came gradually. Since is then only where that first shows.
	Weekly float64 `json:"weekly_factor,omitempty"`
	// Until is the day on which a rise in latency was undone.
	Until string `json:"until,omitempty"`
}

// Shift is in requests or bytes per second, bytes, or milliseconds.
type Shift struct {
	Quantity trend.Quantity `json:"quantity"`
	Before   float64        `json:"before"`
	After    float64        `json:"after"`
}

// Demand is a volume's trend.Demand, or without a mount the whole machine's.
type Demand struct {
	Mount      string      `json:"mount,omitempty"`
	PeakIOPS   float64     `json:"peak_iops"`
	PeakMiBps  float64     `json:"peak_mibps"`
	NeedIOPS   float64     `json:"need_iops"`
	NeedMiBps  float64     `json:"need_mibps"`
	Days       int         `json:"days"`
	MonthEnd   bool        `json:"month_end"`
	LowerBound bool        `json:"lower_bound"`
	HeldBy     []limits.ID `json:"held_by,omitempty"`
}

// JSON converts reports, and leaves out those that are nil.
func JSON(reports []*trend.Report) (all []History) {
	for _, r := range reports {
		if r == nil {
			continue
		}
		h := History{
			Host: r.Host, From: r.Clock.Format(r.From()), To: r.Clock.Format(r.To()), Interval: view.Rounded(r.Interval().Seconds(), 3), Clock: r.Clock,
			Inputs: r.Inputs, Summary: r.Verdict(), Changes: view.Each(r.Changes, ChangeJSON), Notes: notesOf(r),
			Episodes: view.Each(r.Episodes, func(e *trend.Episode) Episode { return episodeOf(r, e) }),
		}
		for _, d := range r.Doubts {
			h.Possible = append(h.Possible, lists.Map(d.Episodes, func(e *trend.Episode) Episode { return episodeOf(r, e) })...)
		}
		for _, load := range append(lists.Filter(r.Loads, func(l *trend.Load) bool { return l.Holds() }), r.Total()) {
			if demand := r.LoadDemand(load); demand.Known {
				d := demand.Value
				row := Demand{"", view.Rounded(float64(d.Peak.IOPS), 0), view.Rounded(d.Peak.Throughput.In(units.MiBps), 2),
					view.Rounded(float64(d.Need.IOPS), 0), view.Rounded(d.Need.Throughput.In(units.MiBps), 2), d.Days, d.MonthEnd, d.Throttled, d.HeldBy}
				if load != r.Total() {
					row.Mount = load.Name
				}
				h.Demand = append(h.Demand, row)
			}
		}
		all = append(all, h)
	}
	return all
}

func episodeOf(r *trend.Report, e *trend.Episode) Episode {
	episode := Episode{From: r.Clock.Format(e.From), To: r.Clock.Format(e.To), Limit: string(e.ID), Burst: e.Burst, Gauged: e.Gauged, Mounts: []string{}}
	if e.ID == "" {
		episode.Limit = "unknown"
	}
	for i, part := range e.Parts {
		if episode.Mounts = append(episode.Mounts, part.Names()...); i == 0 {
			episode.Busiest = part.Name
		}
		if part.Paid() {
			episode.Paid = append(episode.Paid, Paid{part.Name, view.Rounded(1000*part.Wait.Seconds(), 2), view.Rounded(1000*part.Usual.Seconds(), 2)})
		}
	}
	return episode
}

// ChangeJSON converts one change.
func ChangeJSON(c trend.Change) Change {
	out := Change{c.Since.Format(time.DateOnly), c.Name, c.Text(), view.Each(c.Shifts, func(s trend.Shift) Shift {
		return Shift{s.Quantity, view.Rounded(s.Before, 2), view.Rounded(s.After, 2)}
	}), c.Cause, 0, ""}
	if c.Growth != nil {
		out.Weekly = view.Rounded(c.Growth.Weekly, 2)
	}
	if !c.Until.IsZero() {
		out.Until = c.Until.Format(time.DateOnly)
	}
	return out
}
