package trend

import (
	"math"
	"slices"
	"time"

	"sapwood/internal/base/lists"
)

// Growth is what a Change has that came a little each day, and so has no date.
type Growth struct {
	// Weekly is the factor of a week, and below 1 for a decline.
	Weekly float64
	// Early is true if it may have begun before the history.
	Early bool
	// Ended is its last day. It is zero if it goes on.
	Ended time.Time
	// Nearest is the limit that a growing load would meet first, and Used the highest share of it in the last week.
	Nearest *Meter
	Used    float64
}

// DaysLeft is how long the load takes to meet Nearest, if all that is on that limit grows alike.
func (g *Growth) DaysLeft() int { return int(math.Ceil(-7 * math.Log(g.Used) / math.Log(g.Weekly))) }

// A growth lasts so many days, comes to such a factor, and leaves at most such a share of the scatter that steps leave.
const (
	growthDays   = 14
	growthFactor = 1.6
	growthMisfit = 0.6
	// foresight is the most days ahead for which a limit is foretold.
	foresight = 90
)

// point is a workday's logarithm, at so many days after the first.
type point struct{ x, y float64 }

// ramp is level, then a slope, then level again.
type ramp struct{ from, to, slope, misfit float64 }

func bestRamp(points []point) ramp {
	best, stride := ramp{misfit: math.Inf(1)}, 1+len(points)/40
	for i := 0; i < len(points); i += stride {
		for j := len(points) - 1; points[j].x-points[i].x >= growthDays; j = max(j-stride, 0) {
			var n, x, y, xx, xy, yy float64
			for _, p := range points {
				at := min(max(p.x, points[i].x), points[j].x)
				n, x, y, xx, xy, yy = n+1, x+at, y+p.y, xx+at*at, xy+at*p.y, yy+p.y*p.y
			}
			slope := (xy - x*y/n) / (xx - x*x/n)
			misfit := yy - y*y/n - slope*(xy-x*y/n)
			// A bend must earn its place, or chance would give the growth a date.
			for _, bent := range []bool{i > 0, j < len(points)-1} {
				if bent {
					misfit *= 1.3
				}
			}
			if misfit < best.misfit {
				best = ramp{points[i].x, points[j].x, slope, misfit}
			}
		}
	}
	return best
}

// stepsMisfit is the scatter that levels leave which change at the edges, or at the best single day.
func stepsMisfit(points []point, edges []float64) float64 {
	misfit := func(edges ...float64) (sum float64) {
		levels := make([]struct{ n, y float64 }, len(edges)+1)
		for _, p := range points {
			i, _ := slices.BinarySearch(edges, p.x+0.5)
			levels[i].n, levels[i].y, sum = levels[i].n+1, levels[i].y+p.y, sum+p.y*p.y
		}
		for _, level := range levels {
			sum -= level.y * level.y / max(level.n, 1)
		}
		return sum
	}
	least := misfit(edges...)
	for _, p := range points {
		least = min(least, misfit(p.x))
	}
	return least
}

// withGrowth puts one growth in place of the steps that a slope explains better. It also finds one that is too slow to show as steps.
func (r *Report) withGrowth(load *Load, days *calendar, steps []Change) []Change {
	offset := func(date time.Time) float64 { return float64(date.Sub(days.dates[0]) / day) }
	all := split{calendar: days}
	for n, hours := range append(lists.Map(steps, func(c Change) []int { return c.within }), windows[0].hours) {
		var first ramp
		var growing []Quantity
		for _, q := range quantities {
			var points []point
			for d, value := range load.hours.plane(q).over(hours) {
				if all.workday(d) && !days.closing(d) && !math.IsNaN(value) {
					points = append(points, point{offset(days.dates[d]), value})
				}
			}
			edges := lists.Map(lists.Filter(steps, func(c Change) bool { return c.Factor(q) != 1 }), func(c Change) float64 { return offset(c.Since) })
			if n == len(steps) && len(edges) > 0 { // steps that hold in their own hours only blur over the whole day
				continue
			}
			found := bestRamp(points)
			if len(points) >= 8 && math.Abs(found.slope)*(found.to-found.from) >= math.Log(growthFactor) && found.misfit < growthMisfit*stepsMisfit(points, edges) {
				if growing = append(growing, q); len(growing) == 1 {
					first = found
				}
			}
		}
		if len(growing) == 0 {
			continue
		}
		ends, growth := all, &Growth{Weekly: math.Exp(7 * first.slope), Early: first.from <= 7}
		for d, date := range days.dates {
			if x := offset(date); x >= first.from && x < first.from+4 {
				ends.before = append(ends.before, d)
			} else if x > first.to-4 && x <= first.to {
				ends.after = append(ends.after, d)
			}
		}
		shifts := lists.Filter(shiftsOf(load.hours, ends, hours), func(s Shift) bool { return slices.Contains(growing, s.Quantity) })
		if len(shifts) == 0 {
			continue
		}
		c := Change{Load: load, Since: days.dates[ends.before[0]], Hours: hoursOf(marksOf(hours)), Shifts: shifts, Growth: growth, within: hours}
		r.findCause(&c, ends, func(load *Load) *grid { return load.hours })
		if offset(days.dates[len(days.dates)-1])-first.to > 7 {
			growth.Ended = days.dates[slices.Max(ends.after)]
		} else if first.slope > 0 {
			r.foresee(c)
		}
		return append(slices.DeleteFunc(steps, func(step Change) bool {
			x, q := offset(step.Since), step.Main()
			// A sudden rise in latency is news of its own.
			return slices.Contains(growing, q) && (step.Factor(Latency) <= 1 || slices.Contains(growing, Latency)) &&
				(step.Factor(q) > 1) == (c.Factor(q) > 1) && x >= first.from-3 && x <= first.to+3
		}), c)
	}
	return steps
}

// foresee finds the limit that a growing load has not met yet, and would meet first.
func (r *Report) foresee(c Change) {
	g := c.Growth
	for _, m := range r.Meters {
		if !slices.Contains(m.Loads, c.Load) || c.Factor(m.Quantity()) <= 1 {
			continue
		}
		for i := r.Index(r.To().Add(-7 * day)); i < len(r.Spans); i++ {
			if used, ok := m.Used.At(i); ok && used > g.Used && slices.Contains(c.within, middle(r.Spans[i]).Hour()) {
				g.Nearest, g.Used = m, used
			}
		}
	}
	if g.Nearest != nil && (g.Used >= 1 || g.DaysLeft() > foresight || slices.ContainsFunc(r.Troubles, func(t Trouble) bool { return t.Meter == g.Nearest && !r.Past(t) })) {
		g.Nearest = nil
	}
}
