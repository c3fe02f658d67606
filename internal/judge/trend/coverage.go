package trend

import (
	"slices"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
)

// This file finds the times that a history has not seen, in which a load may hide.

const (
	// wholeDay allows for the change of the clock, and for the sample that sar lacks at midnight.
	wholeDay = 22 * time.Hour
	// Times of day are counted in ticks. A hole of so many hides no job worth sizing for.
	tick, shortHole = 10 * time.Minute, 3
	ticksADay       = int(day / tick)
)

// coverage is when a load was recorded.
type coverage struct {
	dates map[time.Time]time.Duration
	// week counts how often each tick of each weekday was seen.
	week [7][ticksADay]int
}

func (r *Report) coverage(recorded func(span int) bool) *coverage {
	c := &coverage{dates: map[time.Time]time.Duration{}}
	var next time.Time
	for i, span := range r.Spans {
		if !recorded(i) {
			continue
		}
		c.dates[DateOf(middle(span))] += span.Length
		if first := middle(span).Add(-span.Length/2 + min(span.Length, tick)/2).Truncate(tick); first.After(next) {
			next = first
		}
		for ; next.Add(tick / 2).Before(span.End); next = next.Add(tick) {
			at := next.In(span.End.Location())
			c.week[at.Weekday()][(at.Hour()*60+at.Minute())/int(tick.Minutes())]++
		}
	}
	return c
}

func (c *coverage) whole(date time.Time) bool { return c.dates[date] >= wholeDay }

// holes are the longer runs of a day's ticks that were seldom seen.
func holes(seldom func(tick int) bool) (found []Hours) {
	marked := func(i int) bool { return seldom(i % ticksADay) }
	start := 0
	for start < ticksADay && marked(start) {
		start++
	}
	if start == ticksADay {
		return []Hours{{To: day}}
	}
	for i := start; i < start+ticksADay; i++ {
		from := i
		for marked(i) {
			i++
		}
		if i-from > shortHole {
			found = append(found, Hours{From: time.Duration(from) * tick, To: time.Duration(i) * tick})
		}
	}
	return found
}

// seldomSeen names the hours that most days lack or, in a month, those of the week that came less than twice.
func (c *coverage) seldomSeen() (times []string) {
	daily := holes(func(i int) bool {
		seen := 0
		for weekday := range c.week {
			seen += c.week[weekday][i]
		}
		return 2*seen < len(c.dates)
	})
	if len(c.dates) > 2 && len(daily) > 0 {
		return []string{"most days " + hoursText(daily, "from %s to %s")}
	}
	for weekday := range c.week {
		if weekly := holes(func(i int) bool { return c.week[weekday][i] < 2 }); len(weekly) > 0 && len(c.dates) >= DaysToShrink {
			times = append(times, time.Weekday(weekday).String()+"s "+hoursText(weekly, "from %s to %s"))
		}
	}
	return times
}

// placeInClose counts a month's last three and first two days from 1, and is 0 for the others.
func placeInClose(date time.Time) int {
	if place := date.AddDate(0, 0, 3).Day(); place <= closeDays {
		return place
	}
	return 0
}

const closeDays = 5

// unseenClose gives, for each day of a month's close that no month shows whole, its last date up to the end.
func (c *coverage) unseenClose(end time.Time) (dates []time.Time) {
	var seen [closeDays + 1]bool
	for date := range c.dates {
		seen[placeInClose(date)] = seen[placeInClose(date)] || c.whole(date)
	}
	for date := DateOf(end); slices.Contains(seen[1:], false); date = date.AddDate(0, 0, -1) {
		if place := placeInClose(date); place > 0 && !seen[place] {
			seen[place], dates = true, append(dates, date)
		}
	}
	slices.Reverse(dates)
	return dates
}

// datesText joins ascending days that follow each other.
func datesText(dates []time.Time) string {
	const layout, shown = "2 January", 5
	var runs [][2]time.Time
	for _, date := range dates {
		if last := len(runs) - 1; last >= 0 && date.Sub(runs[last][1]) == day {
			runs[last][1] = date
		} else {
			runs = append(runs, [2]time.Time{date, date})
		}
	}
	return prose.AtMost(shown, lists.Map(runs, func(run [2]time.Time) string {
		if run[0].Equal(run[1]) {
			return run[0].Format(layout)
		}
		return run[0].Format(layout) + " to " + run[1].Format(layout)
	}))
}

// Gaps says which hours and days the history lacks. It is empty if it has them all.
func (r *Report) Gaps() string {
	c := r.coverage(func(int) bool { return true })
	var partial []time.Time
	for date := DateOf(r.From()).Add(day); date.Before(DateOf(r.To().Add(-time.Minute))); date = date.Add(day) {
		if !c.whole(date) {
			partial = append(partial, date)
		}
	}
	times := c.seldomSeen()
	if len(partial) > 0 && (len(times) == 0 || 2*len(partial) < len(c.dates)) {
		times = append(times, "all or part of "+datesText(partial))
	}
	return prose.Join("; ", times...)
}
