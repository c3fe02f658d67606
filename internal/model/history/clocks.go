package history

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
)

// retime changes the times of a recording, and not those of one that it is a copy of.
func (r *Recording) retime(change func(time.Time) time.Time) {
	r.Restarts = lists.Map(r.Restarts, change)
	r.Spans = lists.Map(r.Spans, func(span Span) Span { return Span{change(span.End), span.Length} })
}

func offsetOf(moment time.Time) time.Duration {
	_, seconds := moment.Zone()
	return time.Duration(seconds) * time.Second
}

// zones are moments in the host's zone, ascending: each from which it had another offset, and the ends of the recordings that show it.
type zones []time.Time

// OffsetsIn returns a moment and each later one, up to another, from which its zone has a new offset from UTC.
func OffsetsIn(moment, until time.Time) []time.Time {
	changes := []time.Time{moment}
	for {
		_, end := moment.ZoneBounds()
		if end.IsZero() || end.After(until) {
			return changes
		}
		// The end of a leap year may be given as a bound that has passed.
		if moment = slices.MaxFunc([]time.Time{end, moment.Add(time.Hour)}, time.Time.Compare); offsetOf(moment) != offsetOf(changes[len(changes)-1]) {
			changes = append(changes, moment)
		}
	}
}

// givenOffsets are those of the zone that the user named, or nil.
func givenOffsets(recordings []*Recording) []time.Time {
	i := slices.IndexFunc(recordings, func(r *Recording) bool { return r.Zone != nil })
	if i < 0 {
		return nil
	}
	starts := lists.Map(recordings, func(r *Recording) time.Time { return r.Spans[0].End })
	return OffsetsIn(slices.MinFunc(starts, time.Time.Compare).AddDate(-1, 0, 0).In(recordings[i].Zone), slices.MaxFunc(starts, time.Time.Compare).AddDate(2, 0, 0))
}

func zonesOf(recordings []*Recording, host Layout) (known zones) {
	for _, r := range recordings {
		for i, span := range r.Spans {
			if r.Clock == Zoned && (i == 0 || i == len(r.Spans)-1 || offsetOf(span.End) != offsetOf(r.Spans[i-1].End)) {
				known = append(known, span.End)
			}
		}
	}
	known = append(known, host.Offsets...)
	slices.SortFunc(known, time.Time.Compare)
	return known
}

// local gives a true moment the host's zone.
func (z zones) local(moment time.Time) time.Time {
	next := sort.Search(len(z), func(i int) bool { return z[i].After(moment) })
	return moment.In(z[max(next-1, 0)].Location())
}

// fromWall is the true moment at which the host's clock showed a time. When summer
// time ends it shows an hour twice, and then that is the first moment after another.
func (z zones) fromWall(wall, after time.Time) time.Time {
	const day = 24 * time.Hour
	first, second := z.local(wall.Add(-offsetOf(z.local(wall.Add(-day))))), z.local(wall.Add(-offsetOf(z.local(wall.Add(day)))))
	shows := func(moment time.Time) bool { return moment.Add(offsetOf(moment)).Equal(wall) }
	if shows(second) && (!shows(first) || !first.After(after)) {
		return second
	}
	return first
}

// doubts names the recordings that were given an offset which only other days show.
func (z zones) doubts(recordings []*Recording) []string {
	// No zone leaves an offset and is back within a month.
	const near, month = 36 * time.Hour, 28 * 24 * time.Hour
	unsure := func(span Span) bool {
		next := sort.Search(len(z), func(i int) bool { return z[i].After(span.End) })
		before, after := z[max(next-1, 0)], z[min(next, len(z)-1)]
		between := next > 0 && next < len(z) && offsetOf(before) == offsetOf(after) && after.Sub(before) < month
		return !between && span.End.Sub(before).Abs() > near && span.End.Sub(after).Abs() > near
	}
	var names []string
	for _, r := range recordings {
		if r.Clock != Zoned && slices.ContainsFunc(r.Spans, unsure) {
			names = lists.AppendNew(names, r.source())
		}
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf(`The offset from UTC for %s is taken from other days, and is an hour off if summer time began or ended in between. `+
		`Give --timezone, or a new recording by "sapwood collect".`, prose.AtMost(mostNamed, names))}
}

// oneClock puts the recordings on one clock. Where nothing gives the offset
// between local time and UTC, it keeps those of the clock that covers more.
func oneClock(recordings []*Recording, known zones, named bool) (kept []*Recording, clock Clock, notes []string) {
	covered := map[Clock]time.Duration{}
	for _, r := range recordings {
		covered[r.Clock] += (&Timeline{Spans: r.Spans}).Covered()
	}
	switch {
	case len(covered) == 1 && (covered[UTC] == 0 || !named):
		return recordings, recordings[0].Clock, nil
	case len(known) > 0:
		for _, r := range recordings {
			switch r.Clock {
			case Local:
				var last time.Time
				r.Restarts = lists.Map(r.Restarts, func(wall time.Time) time.Time { return known.fromWall(wall, time.Time{}) })
				r.Spans = lists.Map(r.Spans, func(span Span) Span {
					last = known.fromWall(span.End, last)
					return Span{last, span.Length}
				})
			case UTC:
				r.retime(known.local)
			}
		}
		return recordings, Zoned, nil
	}
	clock, other := UTC, Local
	if covered[Local] > covered[UTC] {
		clock, other = other, clock
	}
	var left []string
	for _, r := range recordings {
		if r.Clock == clock {
			kept = append(kept, r)
		} else {
			left = lists.AppendNew(left, r.source())
		}
	}
	return kept, clock, []string{fmt.Sprintf(`Not used: %s. The clock there is %s, that of the rest is %s, and no input gives the offset. `+
		`Give --timezone, one of the host's binary sa files, or a new recording by "sapwood collect".`,
		prose.AtMost(mostNamed, left), other.Label(time.Time{}), clock.Label(time.Time{}))}
}
