package plan

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/history"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// From byDays on, a history is sized by its busiest day, so that quiet days do not hide a month's end.
const byDays = 60 * time.Hour

// Recorded takes a demand from a history, as Observed does from a run. host is the one that it is tied to, or nil.
func Recorded(explainer explain.Explainer, figures limits.Platform, t *history.Timeline, host *stack.Host, nodes []*stack.Host) ([]Demand, error) {
	run, own := measure.RunOf(t), host
	if run.Partial && len(run.Samples) == 0 {
		return nil, errors.New("no sample has both the requests and the bytes of every disk, and a plan needs both: record reads and writes of each")
	}
	if host != nil && len(disksMissingFrom(run, host)) > 0 {
		own = nil
	}
	demands, err := Observed(explainer, figures, []measure.Run{run}, own, nodes)
	if err != nil {
		return nil, err
	}
	demand := &demands[0]
	demand.Input = prose.AtMost(3, t.Inputs)
	demand.Unused = append(demand.Unused, t.Notes...)
	demand.noteLimits(figures, t, host)
	what, data, log := "the data and log volumes", loadOf(own, stack.Data), loadOf(own, stack.Log)
	if tied := len(slices.Concat(periodsOf(t, data)...)); data != nil && len(t.Restarts) > 0 && 10*tied < 9*len(t.Spans) {
		demand.Unused = slices.DeleteFunc(demand.Unused, func(note string) bool { return note == demand.uncounted })
		demand.Doubts = slices.Insert(demand.Doubts, 0, fmt.Sprintf("Only %d of the history's %d samples count: across a restart, disks may have been renamed. "+
			`For all, give names that last, as from "sar -d -j PATH", or the platform's metrics.`, tied, len(t.Spans)))
	} else if len(run.Samples) == len(t.Spans) && t.Covered() < byDays {
		return demands, nil
	}
	demand.Unused = slices.DeleteFunc(demand.Unused, func(note string) bool { return note == run.Excerpt })
	if data == nil {
		what, data, log = "all disks, which count as data", t.Total(), nil
	}
	var peak units.Rate
	demand.Data, demand.Log = units.Rate{}, units.Rate{}
	days, logDays, count := periodsOf(t, data), periodsOf(t, log), 0
	for _, day := range days {
		demand.Data, peak, count = units.Higher(demand.Data, measure.RateAt(day, 0.95)), units.Higher(peak, measure.RateAt(day, 1)), count+len(day)
	}
	for _, day := range logDays {
		demand.Log = units.Higher(demand.Log, measure.RateAt(day, 0.95))
	}
	if len(days) > 1 {
		what += fmt.Sprintf(", on the busiest of %d days", len(days))
	} else {
		what = fmt.Sprintf("%d samples of %s", count, what)
	}
	demand.Basis = fmt.Sprintf("the 95th percentile of %s (data peaked at %s)", what, peak)
	return demands, nil
}

// noteLimits says first if a limit held the load. The history tells that better than one run of it.
func (d *Demand) noteLimits(figures limits.Platform, t *history.Timeline, host *stack.Host) {
	var r *trend.Report
	if host != nil && host.History == t {
		r = trend.Of(limits.New(host, figures))
	} else {
		r = trend.OfTimeline(t)
	}
	var held, limit string
	switch {
	case len(r.Troubles) > 0:
		held, limit = r.Headline(r.Troubles[0])+" On such a plateau it", r.Troubles[0].Title()
	case len(r.Doubts) > 0:
		held, limit = r.Suspicion(r.Doubts[0])+" If so, it", "what may be "+r.Doubts[0].Title()
	default:
		return
	}
	if d.HeldBy != "" {
		d.Doubts = d.Doubts[1:]
	}
	d.Doubts, d.HeldBy = slices.Insert(d.Doubts, 0, held+lowerBound), limit
}

// loadOf is that of the disks under the volumes of one use.
func loadOf(host *stack.Host, use stack.Use) *history.Series {
	if host == nil {
		return nil
	}
	var disks []*stack.Disk
	for _, volume := range host.DatabaseVolumes(use) {
		disks = lists.AppendNew(disks, host.DisksOf(volume)...)
	}
	return host.LoadOn(disks...)
}

// periodsOf gives a long history's samples by day, and a short one's all together.
func periodsOf(t *history.Timeline, load *history.Series) (periods [][]measure.Sample) {
	if load == nil {
		return nil
	}
	long, day := t.Covered() >= byDays, 0
	for i, span := range t.Spans {
		sample, ok := load.Sample(i)
		if !ok {
			continue
		}
		if today := span.Start().YearDay(); periods == nil || long && today != day {
			periods, day = append(periods, nil), today
		}
		periods[len(periods)-1] = append(periods[len(periods)-1], sample)
	}
	return periods
}
