package trend

import (
	"slices"
	"time"

	"sapwood/internal/base/lists"
)

// align gives a change that is one of the report's troubles that trouble's hours and latency, so that a reader meets one
// set of figures: changes are found by whole hours. Its rates before are those of earlier, a load of before, up to a date.
func (r *Report) align(c *Change, before *Report, earlier *Load, until time.Time) {
	near := func(a, b Hours) bool { return (a.From-b.From).Abs() <= time.Hour && (a.To-b.To).Abs() <= time.Hour }
	i := slices.IndexFunc(r.Troubles, func(t Trouble) bool {
		return slices.Contains(t.Loads, c.Load) && DateOf(t.Since.From).Sub(c.Since).Abs() <= day && slices.EqualFunc(t.Hours, c.Hours, near)
	})
	if i < 0 || c.Growth != nil || c.Cause != "" && c.Cause != AtLimit {
		return
	}
	t := r.Troubles[i]
	var then, now []int
	var workdays, weekends bool
	for _, e := range t.Episodes[slices.Index(t.Episodes, t.Since):] {
		workdays, weekends = workdays || !weekend(e.From), weekends || weekend(e.From)
		for span := e.first; span <= e.last; span++ {
			now = append(now, span)
		}
	}
	for n, span := range before.Spans {
		moment := middle(span)
		at := time.Duration(60*moment.Hour()+moment.Minute()) * time.Minute
		if ago := until.Sub(DateOf(moment)); ago > 0 && ago <= daysBefore*day && (weekends && weekend(moment) || workdays && !weekend(moment)) &&
			slices.ContainsFunc(t.Hours, func(h Hours) bool { return (at-h.From+day)%day < h.To-h.From }) {
			then = append(then, n)
		}
	}
	shifts := slices.Clone(c.Shifts)
	for n, s := range shifts {
		shifts[n] = Shift{Quantity: s.Quantity, Before: earlier.mean(s.Quantity, then), After: c.mean(s.Quantity, now)}
		if p := slices.IndexFunc(t.Parts, func(p Part) bool { return p.Load == c.Load && p.Paid() }); p >= 0 && s.Quantity == Latency {
			shifts[n] = Shift{Quantity: Latency, Before: milliseconds(t.Parts[p].Usual), After: milliseconds(t.Parts[p].Wait), Usual: true}
		}
		if !((shifts[n].After-shifts[n].Before)*(s.After-s.Before) > 0) { // also where a side has no samples
			return
		}
	}
	c.Hours, c.Shifts = t.Hours, shifts
}

func weekend(moment time.Time) bool {
	return moment.Weekday() == time.Saturday || moment.Weekday() == time.Sunday
}

func (l *Load) mean(q Quantity, spans []int) float64 {
	var sum, count float64
	for _, span := range spans {
		if value, ok := l.Value(q, span); ok {
			sum, count = sum+value, count+1
		}
	}
	return sum / count
}

// guessLimits gives each cap on disks beyond a restart the limit that has its figure, and that
// is of disks with the same names or was reached at the same hours.
func (r *Report) guessLimits() {
	for _, t := range r.Troubles {
		if t.ID != "" || t.Whole || !t.Parted() {
			continue
		}
		load, spans := t.Loads[0], []int{}
		for span := t.Since.first; span <= t.Since.last; span++ {
			spans = append(spans, span)
		}
		fitting := lists.Filter(r.Meters, func(m *Meter) bool {
			if m.Whole || m.Allows == 0 || m.Loads[0].Parted() || len(m.Loads[0].disks) != len(load.disks) {
				return false
			}
			share := load.mean(m.Quantity(), spans) / m.Allows / float64(len(load.disks))
			return share >= atFrom && share <= atTo && (shares(lists.Map(m.Loads[0].disks, called), lists.Map(load.disks, called)) ||
				slices.ContainsFunc(r.Troubles, func(other Trouble) bool {
					return other.Meter == m && len(other.Hours)*len(t.Hours) > 0 && (other.Hours[0].From-t.Hours[0].From).Abs() <= time.Hour
				}))
		})
		if len(fitting) == 1 {
			t.Likely = fitting[0]
		}
	}
}

// markEnds notes the rises in latency that a later fall undid.
func markEnds(changes []Change) {
	for i, c := range changes {
		for _, later := range changes {
			if c.Until.IsZero() && later.Name == c.Name && later.Since.After(c.Since) && later.Growth == nil && 2*len(lists.Filter(c.within, func(h int) bool { return slices.Contains(later.within, h) })) > len(c.within) &&
				c.Factor(Latency) > 1 && later.Factor(Latency) < 1 && c.Factor(Latency)*later.Factor(Latency) < sameWithin {
				c.Until = later.Since
			}
		}
		changes[i] = c
	}
}
