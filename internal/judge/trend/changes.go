package trend

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/history"
)

// Change is a lasting break from a load's own daily and weekly pattern.
type Change struct {
	*Load
	// Since is the first day that shows it. AfterGap is true if the day before was not recorded.
	Since    time.Time
	AfterGap bool
	// Until is the day on which a rise in latency was undone, if it was.
	Until time.Time
	// Growth is nil for a step.
	Growth *Growth
	Hours  []Hours
	// Shifts are what moved in those hours.
	Shifts []Shift
	// Cause says why the latency rose, if it did.
	Cause Cause
	// Limit is the one that was reached, and Rival the load that grew, where that is the Cause.
	Limit *Meter
	Rival *Load
	// SlowDisks are the few of its disks that the Storage slowed down.
	SlowDisks []string
	// Inferred is true if it holds disks against their namesakes beyond a restart.
	Inferred bool

	// within lists the Hours.
	within []int
}

// Shift is a quantity before and after: per second, in bytes or in milliseconds.
type Shift struct {
	Quantity
	Before, After float64
	// Usual is true if Before is that of all hours without an episode.
	Usual bool
}

// Cause is why requests take longer.
type Cause string

// The causes.
const (
	AtLimit   Cause = "limit"
	OwnLoad   Cause = "own-load"
	OtherLoad Cause = "other-load"
	Storage   Cause = "storage"
)

// sameWithin is the factor within which a load counts as unchanged.
const sameWithin = 1.25

// Factor is how a quantity moved, and 1 if it did not.
func (c Change) Factor(q Quantity) float64 {
	if i := slices.IndexFunc(c.Shifts, func(s Shift) bool { return s.Quantity == q }); i >= 0 {
		return math.Exp(q.log(c.Shifts[i].After) - q.log(c.Shifts[i].Before))
	}
	return 1
}

// Main is the quantity that moved most.
func (c Change) Main() Quantity {
	return slices.MinFunc(c.Shifts, descending(func(s Shift) float64 { return math.Abs(math.Log(c.Factor(s.Quantity))) })).Quantity
}

func (r *Report) findChanges() {
	dates, slots := r.slots()
	for _, load := range append(slices.Clip(r.Loads), r.total) {
		load.hours = gridOf(load.Series, dates, slots)
	}
	days := calendarOf(dates)
	for _, load := range r.Loads {
		r.Changes = append(r.Changes, r.changesOf(load, days, slots)...)
	}
	if slices.ContainsFunc(r.Loads, (*Load).Parted) {
		r.findChangesAcrossRestarts(days, slots)
	}
	for i, c := range r.Changes {
		r.align(&r.Changes[i], r, c.Load, c.Since)
	}
	sortChanges(r.Changes)
	markEnds(r.Changes)
}

func (r *Report) changesOf(load *Load, days *calendar, slots []slot) (changes []Change) {
	tracks, dates := tracksOf(load.hours), days.dates
	for d, since := 2, 0; d < len(dates)-1; d++ {
		seen := strongest(tracks, days.splitAt(since, d))
		if seen.track == nil {
			continue
		}
		// Chance may show a step some days early, and faintly.
		for later := d + 1; later < min(seen.after[0]+6, d+daysAfter, len(dates)-1); later++ {
			if other := strongest(tracks, days.splitAt(since, later)); other.weight > seen.weight {
				seen = other
			}
		}
		onset := seen.onset()
		change := r.describe(load, seen, func(load *Load) *grid { return load.hours })
		change.Since, change.AfterGap = dates[onset], dates[onset].Sub(dates[onset-1]) > day
		if change.Cause == Storage {
			change.SlowDisks = r.slowDisks(change, seen.split, slots)
		}
		if len(change.Shifts) > 0 {
			changes = append(changes, change)
		}
		since = max(seen.after[0], onset) + 1
		d = since + 1
	}
	return r.withGrowth(load, days, changes)
}

// slowDisks names the disks of a stripe that slowed down, unless all did.
func (r *Report) slowDisks(c Change, s split, slots []slot) (names []string) {
	for _, series := range c.disks {
		if (Change{Shifts: shiftsOf(gridOf(series, s.dates, slots), s, c.within)}).Factor(Latency) > 1 {
			name := called(series)
			if disk := r.model.Host.Disk(series.Tie.Device); disk != nil && disk.LUN.Known {
				name = fmt.Sprintf("%s (LUN %d)", disk.Name, disk.LUN.Value)
			}
			names = lists.AppendNew(names, name)
		}
	}
	if 2*len(names) > len(lists.AppendNew([]string{}, lists.Map(c.disks, called)...)) {
		return nil
	}
	return names
}

// findChangesAcrossRestarts needs no disk to have kept its name: it looks at all together, and
// at those of one name only where the same load on both sides speaks for their being the same.
func (r *Report) findChangesAcrossRestarts(days *calendar, slots []slot) {
	add := func(c Change) {
		if !slices.ContainsFunc(r.Changes, func(other Change) bool { return other.Since.Sub(c.Since).Abs() <= day && shares(other.disks, c.disks) }) {
			r.Changes = append(r.Changes, c)
		}
	}
	for _, load := range r.Loads {
		names := lists.Map(load.disks, called)
		namesakes := lists.Filter(r.total.disks, func(disk *history.Series) bool { return slices.Contains(names, called(disk)) })
		if len(namesakes) == len(load.disks) {
			continue
		}
		whole := &Load{Name: load.Name, Volumes: load.Volumes, Series: r.sum(namesakes), disks: namesakes}
		if load.Parted() {
			whole.Name = strings.Join(names, "+")
		}
		whole.hours = gridOf(whole.Series, days.dates, slots)
		for _, c := range r.changesOf(whole, days, slots) {
			if c.Inferred = true; len(c.Shifts) == 1 && c.Factor(Latency) > 1 {
				add(c)
			}
		}
	}
	for _, c := range r.changesOf(r.total, days, slots) {
		add(c)
	}
}

// sortChanges puts causes before their effects.
func sortChanges(changes []Change) {
	slices.SortStableFunc(changes, descending(func(c Change) float64 { return c.Factor(Bytes) }))
	slices.SortStableFunc(changes, func(a, b Change) int { return a.Since.Compare(b.Since) })
}

// splitAt has a day as the first after, and none before since.
func (c *calendar) splitAt(since, at int) split {
	s := split{calendar: c}
	for d := max(since, at-daysBefore); d < min(len(c.dates), at+daysAfter); d++ {
		if d < at {
			s.before = append(s.before, d)
		} else {
			s.after = append(s.after, d)
		}
	}
	return s
}

// describe says in which hours a step shows, what else moved then, and why.
func (r *Report) describe(load *Load, seen sighting, grids func(*Load) *grid) Change {
	t, s, steps := seen.track, seen.split, seen.profile()
	var hours []int
	for h, own := range steps {
		// A lone hour between two that changed is taken along, and a lone weak one is noise.
		around := steps[(h+23)%24] != 0 && steps[(h+1)%24] != 0
		lone := steps[(h+23)%24] == 0 && steps[(h+1)%24] == 0 && !slices.Contains(t.hours, h)
		if own != 0 && !lone || around {
			hours = append(hours, h)
		}
	}
	if len(hours) == 0 {
		hours = t.hours
	}
	change := Change{Load: load, Since: s.dates[s.after[0]], Hours: hoursOf(marksOf(hours)), Shifts: shiftsOf(grids(load), s, hours), within: hours}
	r.findCause(&change, s, grids)
	return change
}

func marksOf(hours []int) []bool {
	marked := make([]bool, 24)
	for _, h := range hours {
		marked[h] = true
	}
	return marked
}

// findCause says why the latency rose, if it did.
func (r *Report) findCause(change *Change, s split, grids func(*Load) *grid) {
	load, hours := change.Load, change.within
	grew := func(c Change) bool { return max(c.Factor(Requests), c.Factor(Bytes), c.Factor(RequestSize)) > 1 }
	if change.Factor(Latency) <= 1 {
		return
	}
	change.Cause = Storage
	if change.Limit = r.limitIn(load, s, marksOf(hours)); change.Limit != nil {
		change.Cause = AtLimit
	} else if grew(Change{Shifts: shiftsOf(grids(load), s, hours)}) {
		change.Cause = OwnLoad
	} else if all := (Change{Shifts: shiftsOf(grids(r.total), s, hours)}); max(all.Factor(Requests), all.Factor(Bytes)) > 1 {
		change.Cause = OtherLoad
		most := 0.0
		for _, other := range r.Loads {
			for _, shift := range shiftsOf(grids(other), s, hours) {
				if gain := (shift.After - shift.Before) / shift.least(); shift.isRate() && gain > most {
					change.Rival, most = other, gain
				}
			}
		}
	}
}

// shiftsOf lists the quantities whose usual value in some hours differs between the sides.
func shiftsOf(g *grid, s split, hours []int) (shifts []Shift) {
	if g == nil {
		return nil
	}
	for _, q := range quantities {
		p := g.plane(q)
		level := func(days []int) float64 {
			var sum, count float64
			for _, h := range hours {
				values := lists.Map(p.values, func(day [24]float64) float64 { return day[h] })
				if usual := (split{calendar: s.calendar, before: days, alike: s.alike}).usual(values); !math.IsNaN(usual) {
					sum, count = sum+usual, count+1
				}
			}
			return sum / count
		}
		shift := Shift{Quantity: q, Before: level(s.before), After: level(s.after)}
		if math.Abs(q.log(shift.After)-q.log(shift.Before)) > math.Log(sameWithin) && math.Abs(shift.After-shift.Before) >= q.least()/2 {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}

// limitIn returns the limit that held a load for a quarter of the marked hours after a step, and far less before it.
func (r *Report) limitIn(load *Load, s split, marked []bool) *Meter {
	for _, t := range r.Troubles {
		share := func(days []int) float64 {
			var held time.Duration
			for _, e := range t.Episodes {
				for _, span := range r.Spans[e.first : e.last+1] {
					if moment := middle(span); marked[moment.Hour()] && slices.ContainsFunc(days, func(d int) bool { return s.dates[d].Equal(DateOf(moment)) }) {
						held += span.Length
					}
				}
			}
			return held.Hours() / float64(len(days)*len(lists.Filter(marked, func(mark bool) bool { return mark })))
		}
		if slices.ContainsFunc(t.Loads, func(other *Load) bool { return other == load || shares(other.disks, load.disks) }) {
			if after := share(s.after); after >= 0.25 && (s.given || after > 2*share(s.before)) {
				return t.Meter
			}
		}
	}
	return nil
}

// Difference is what sets one history apart from another, hour of the day by hour.
type Difference struct {
	Changes []Change
	// Unlike is true if one has only workdays and the other only a weekend.
	Unlike bool
}

// fewestCommon is how many hours of the day two histories must share.
const fewestCommon = 6

// Between holds a history against an earlier one by the method that finds changes within one.
// It reports false unless they have a load, and some hours of the day, in common.
func Between(before, after *Report) (Difference, bool) {
	match := func(load *Load) *Load {
		if load == after.total {
			return before.total
		}
		if i := slices.IndexFunc(before.Loads, func(other *Load) bool { return other.Name == load.Name }); i >= 0 {
			return before.Loads[i]
		}
		return nil
	}
	grids := func(load *Load) *grid {
		earlier := match(load)
		if earlier == nil {
			return nil
		}
		return &grid{slices.Concat(earlier.hours.dates, load.hours.dates), slices.Concat(earlier.hours.cells, load.hours.cells)}
	}
	all := grids(after.total)
	s := split{calendar: calendarOf(all.dates), given: true}
	for d := range all.dates {
		if d < len(before.total.hours.dates) {
			s.before = append(s.before, d)
		} else {
			s.after = append(s.after, d)
		}
	}
	worksBefore, worksAfter := slices.ContainsFunc(s.before, s.workday), slices.ContainsFunc(s.after, s.workday)
	s.alike = !worksBefore || !worksAfter
	common := 0
	for _, departures := range all.plane(Bytes).hourly(s) {
		if slices.ContainsFunc(s.after, func(d int) bool { return !math.IsNaN(departures[d]) }) {
			common++
		}
	}
	loads := after.Loads
	if !lists.All(loads, func(load *Load) bool { return grids(load) != nil }) { // the sum stands for those that have no match
		loads = append(lists.Filter(loads, func(load *Load) bool { return grids(load) != nil }), after.total)
	}
	difference := Difference{Unlike: worksBefore != worksAfter}
	for _, load := range loads {
		if seen := strongest(tracksOf(grids(load)), s); seen.track != nil {
			if change := after.describe(load, seen, grids); len(change.Shifts) > 0 {
				after.align(&change, before, match(load), DateOf(before.To()).Add(day))
				difference.Changes = append(difference.Changes, change)
			}
		}
	}
	sortChanges(difference.Changes)
	return difference, before.Clock == after.Clock && common >= fewestCommon
}
