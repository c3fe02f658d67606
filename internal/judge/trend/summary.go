package trend

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/stack"
)

// Title names the history.
func (r *Report) Title() string { return "History of " + cmp.Or(r.Host, "an unnamed host") }

// Extent says what the history covers, and on which clock.
func (r *Report) Extent() string {
	const layout = "Mon 2 Jan 2006 15:04"
	text := fmt.Sprintf("%s to %s (%s), in samples of %s", r.From().Format(layout), r.To().Format(layout), r.Clock.Label(r.To()), explain.Elapsed(r.Interval()))
	if missing := 1 - r.Covered().Seconds()/r.To().Sub(r.From()).Seconds(); missing >= 0.02 {
		text += "; " + explain.Percent(missing) + " of that time is gaps"
	}
	if within := lists.Filter(r.Restarts, func(at time.Time) bool { return at.After(r.From()) && at.Before(r.To()) }); len(within) > 0 {
		text += "; " + prose.Count(len(within), "restart")
	}
	return text
}

// Caveat says what long samples hide. It is empty for short ones.
func (r *Report) Caveat() string {
	if !r.Coarse() {
		return ""
	}
	return "Averages over " + explain.Elapsed(r.Interval()) + " cannot rule out shorter throttling."
}

// Lead is the change that matters more than any limit, or nil.
func (r *Report) Lead() *Change {
	if len(r.Changes) == 0 {
		return nil
	}
	// Slower requests are what users notice, and those of a database's data and log most.
	lead := slices.MinFunc(r.Changes, descending(func(c Change) float64 {
		if c.Factor(Latency) > 1 && c.Holds(stack.Data, stack.Log) {
			return 100 * c.Factor(Latency)
		}
		return c.Factor(Latency)
	}))
	if len(r.Troubles) == 0 && len(r.Doubts) == 0 {
		return &lead
	}
	if len(r.Troubles) == 0 || r.Troubles[0].Hurts() || lead.Factor(Latency) <= 1 || lead.Cause == AtLimit {
		return nil
	}
	if t := r.Troubles[0]; lead.Since.Sub(t.Since.From) > day || !t.Parted() && lead.Holds(stack.Data, stack.Log) {
		return &lead
	}
	return nil
}

// Verdict is the whole history in one sentence or two.
func (r *Report) Verdict() string {
	switch lead := r.Lead(); {
	case lead != nil:
		alike := lists.Filter(r.Changes, func(c Change) bool { return c.Load != lead.Load && c.Since.Equal(lead.Since) && c.Factor(Latency) > 1 })
		if len(alike) > 0 {
			return lead.Text() + " That day " + namesOf(alike) + " slowed down too."
		}
		return lead.Text()
	case len(r.Troubles) > 0:
		return r.Headline(r.Troubles[0])
	case len(r.Doubts) > 0:
		return r.Suspicion(r.Doubts[0])
	case len(r.Meters) > 0:
		return fmt.Sprintf("The load stayed at no known limit. The nearest was %s, at up to %s.", r.Meters[0].Title(), explain.Percent(r.Meters[0].Peak))
	}
	return "No limit is known, and the load shows no cap."
}

func namesOf(changes []Change) string {
	names := lists.Map(changes, func(c Change) string { return c.Name })
	if len(names) > 3 {
		return prose.AtMost(3, names)
	}
	return prose.List(names)
}

// Unchanged says how far the lack of any change can be trusted.
func (r *Report) Unchanged() string {
	days := split{calendar: calendarOf(r.total.hours.dates)}
	first := 0
	for workdays := 0; first < len(days.dates) && workdays < 2; first++ {
		if days.workday(first) {
			workdays++
		}
	}
	if first+2 > len(days.dates) {
		return "It takes four workdays or more to find a lasting change."
	}
	shown := func(q Quantity) bool {
		return slices.ContainsFunc(r.Loads, func(l *Load) bool {
			return slices.ContainsFunc(l.hours.cells, func(hours [24]cell) bool {
				return slices.ContainsFunc(hours[:], func(c cell) bool { return !math.IsNaN(c.value(q)) })
			})
		})
	}
	seen := lists.Map(lists.Filter(quantities, shown), Quantity.Title)
	if len(seen) == 0 {
		return "Without requests or bytes, no change can be seen."
	}
	text := fmt.Sprintf("From %s on, no lasting change shows in %s; to see an earlier one, give earlier days.", DateText(days.dates[first]), prose.List(seen))
	if !shown(Latency) {
		text += " Latency was not recorded, and may have changed: nmon needs -d on AIX, and -g auto -D on Linux."
	}
	if slices.ContainsFunc(r.Loads, (*Load).Parted) {
		text += " Across a restart, a change on a disk that got another name may go unseen."
	}
	return text
}

// Brief is the answer for a report that has other things to say too.
func (r *Report) Brief() []string {
	lines, lead := []string{r.Verdict()}, r.Lead()
	switch {
	case len(r.Troubles) > 0:
		t := r.Troubles[0]
		if lead != nil {
			lines = append(lines, r.Headline(t))
		}
		if t.Who() != "" {
			lines = append(lines, "Load from "+t.Who()+".")
		}
		if paid := t.WhoPaid(); len(paid) > 0 {
			lines = append(lines, "It slowed "+paid[0]+".")
		}
	case len(r.Doubts) > 0:
		lines = append(lines, HowToSettle)
	case r.Coarse():
		lines = append(lines, r.Caveat())
	}
	if i := slices.IndexFunc(r.Changes, func(c Change) bool { return c.Cause == Storage }); i >= 0 && lead == nil {
		lines = append(lines, r.Changes[i].Text())
	}
	return lines
}
