package trend

import (
	"math"
	"slices"
	"time"

	"sapwood/internal/base/lists"
)

// The thresholds of a step from one level to another.
const (
	// daysBefore and daysAfter bound what is compared, so that slow growth is no step.
	daysBefore, daysAfter = 14, 10
	// The smallest steps: over half a day or more, over fewer hours, and over the hours around those.
	leastFactor, leastBriefFactor, leastWiderFactor = 1.4, 1.6, 1.2
	// agreeing is the share of the workdays on each side that must be nearer to their own level.
	agreeing = 0.8
	// certainty is the step in standard errors, and widerCertainty that over the hours around it.
	certainty, widerCertainty = 5, 3.5
	// leastNoise is assumed between days even where they show less, and blindNoise where too few show any.
	leastNoise, blindNoise = 0.05, 0.07
	// drift is the hours by which a job may start earlier or later.
	drift = 3
	// closingFactor is the most load that is put down to a month's closing.
	closingFactor = 3
)

// window is some hours of the day, with those around them.
type window struct{ hours, wider []int }

var windows = func() (all []window) {
	hours := func(from, length int) (list []int) {
		for h := range min(length, 24) {
			list = append(list, (from+h+24)%24)
		}
		return list
	}
	for _, length := range []int{24, 12, 6, 3, 2} {
		for from := 0; from < 24 && (from == 0 || length < 24); from += max(1, length/3) {
			all = append(all, window{hours(from, length), hours(from-drift, length+2*drift)})
		}
	}
	return all
}()

// split names the days of a grid on the two sides of a step.
type split struct {
	*calendar
	before, after []int
	// given is true if the user chose the sides, so that one day on each will do.
	given bool
	// alike is true if weekends count as workdays, for lack of any others.
	alike bool
}

// calendar has the days of a grid.
type calendar struct {
	dates    []time.Time
	weekdays []time.Weekday
}

func calendarOf(dates []time.Time) *calendar {
	return &calendar{dates, lists.Map(dates, time.Time.Weekday)}
}

// closing reports whether a day is among a month's last three or first two.
func (c *calendar) closing(d int) bool {
	return c.dates[d].AddDate(0, 0, 3).Day() <= 3 || c.dates[d].Day() <= 2
}

func (s split) workday(d int) bool {
	return s.alike || s.weekdays[d] != time.Saturday && s.weekdays[d] != time.Sunday
}

// mean is that of the workdays among some days.
func (s split) mean(values []float64, days []int) float64 {
	var sum, count float64
	for _, d := range days {
		if s.workday(d) && !math.IsNaN(values[d]) {
			sum, count = sum+values[d], count+1
		}
	}
	return sum / count
}

// usual is the median of the workdays before.
func (s split) usual(values []float64) float64 {
	var room [daysBefore]float64
	known := room[:0]
	for _, d := range s.before {
		if s.workday(d) && !math.IsNaN(values[d]) {
			known = append(known, values[d])
		}
	}
	return median(known)
}

// departure is how far a day lies from what the days before lead one to expect of its weekday. It is NaN if nothing is expected.
func (s split) departure(values []float64, d int, usual float64) float64 {
	var room [4]float64
	same := room[:0]
	for _, other := range s.before {
		if other != d && s.weekdays[other] == s.weekdays[d] && !math.IsNaN(values[other]) {
			same = append(same, values[other])
		}
	}
	switch {
	case !s.workday(d):
	case len(same) == 1 && math.Abs(values[d]-same[0]) < math.Abs(values[d]-usual):
	case len(same) == 1:
		same[0] = usual
	default:
		same = append(same, usual)
	}
	return values[d] - median(same)
}

// step is the change of a logarithm between the sides of a split.
type step struct {
	size, usual float64
	// errors is the size in standard errors, and 0 if the days do not agree on it.
	errors float64
	noise  float64
	// days counts those after it that show it, and workdays those among them.
	days, workdays int
}

func (s split) step(values []float64) step {
	found := step{usual: s.usual(values)}
	departures := func(days []int) (known []float64) {
		for _, d := range days {
			if far := s.departure(values, d, found.usual); s.workday(d) && !math.IsNaN(far) {
				known = append(known, far)
			}
		}
		return known
	}
	before, after := departures(s.before), departures(s.after)
	if fewest := min(len(before), len(after)); fewest == 0 || !s.given && len(before) < 2 {
		return found
	}
	// Of two middle days the lesser counts, so that one busy day is no step.
	if found.size = median(after); found.size > 0 {
		found.size = max(after[(len(after)-1)/2], 0)
	} else {
		found.size = min(after[len(after)/2], 0)
	}
	moved := func(far float64) bool { return far/found.size > 0.5 }
	for _, d := range s.after { // a job may rest at weekends, so those count only in favour
		if moved(s.departure(values, d, found.usual)) {
			found.days++
		}
	}
	if found.workdays = len(lists.Filter(after, moved)); float64(found.workdays) < agreeing*float64(len(after)) || float64(len(before)-len(lists.Filter(before, moved))) < agreeing*float64(len(before)) {
		return found
	}
	// The worst fifth is left out, as a month's end or a holiday would be.
	squares := slices.Concat(lists.Map(before, func(far float64) float64 { return far * far }),
		lists.Map(after, func(far float64) float64 { return (far - found.size) * (far - found.size) }))
	slices.Sort(squares)
	squares = squares[:len(squares)-len(squares)/5]
	found.noise = blindNoise
	if free := float64(len(squares) - 2); free > 0 {
		sum := 0.0
		for _, square := range squares {
			sum += square
		}
		// Few days may agree by chance, as in Student's distribution.
		found.noise = max(leastNoise, 1.4*math.Sqrt(sum/free)) * (1 + 3/free)
	}
	if s.given {
		found.noise = min(found.noise, max(blindNoise, 2*math.Sqrt(squares[len(squares)-1])))
	}
	found.errors = math.Abs(found.size) / (found.noise * math.Sqrt(1/float64(len(before))+1/float64(len(after))))
	return found
}

// track is one quantity over one window, day by day.
type track struct {
	*plane
	window
	days, widerDays []float64
}

func tracksOf(g *grid) (tracks []*track) {
	for _, q := range quantities {
		p := g.plane(q)
		for _, w := range windows {
			tracks = append(tracks, &track{plane: p, window: w, days: p.over(w.hours)})
		}
	}
	return tracks
}

// breaks returns the track's step, if it is large, certain and lasting.
func (t *track) breaks(s split) (step, bool) {
	least := math.Log(leastBriefFactor)
	if len(t.hours) >= 12 {
		least = math.Log(leastFactor)
	}
	if !(math.Abs(s.mean(t.days, s.after)-s.mean(t.days, s.before)) > 0.7*least) { // spares the rest nearly always
		return step{}, false
	}
	found := s.step(t.days)
	if math.Abs(found.size) < least || found.errors < certainty || math.Abs(math.Exp(found.usual+found.size)-math.Exp(found.usual)) < t.least() {
		return found, false
	}
	if !s.given && !t.lasts(s, found, least) {
		return found, false
	}
	// A job that only starts later moves load between neighbouring hours.
	if t.widerDays == nil {
		t.widerDays = t.over(t.wider)
	}
	wider := s.step(t.widerDays)
	if s.given { // one day shows no noise, and the sides may have few hours in common
		return found, math.IsNaN(s.mean(t.widerDays, s.after)+wider.usual) || wider.size*found.size > 0 && math.Abs(wider.size) >= math.Log(leastWiderFactor)
	}
	return found, wider.size*found.size > 0 && math.Abs(wider.size) >= math.Log(leastWiderFactor) && wider.errors >= widerCertainty
}

// lasts tells a step from holidays, a month's closing and a few unusual days.
func (t *track) lasts(s split, found step, least float64) bool {
	if first := s.departure(t.days, s.after[0], found.usual); !(first/found.size > 0.5) {
		return false
	}
	if t.isRate() && math.Abs(found.size) < math.Log(closingFactor) {
		plain := s
		if found.size > 0 {
			plain.after = slices.DeleteFunc(slices.Clone(s.after), s.closing)
		} else {
			plain.before = slices.DeleteFunc(slices.Clone(s.before), s.closing)
		}
		if without := plain.step(t.days); without.errors < widerCertainty || without.size/found.size < 0 || math.Abs(without.size) < least || without.days < 2 {
			return false
		}
	}
	switch {
	case t.isRate() && found.size < 0:
		return found.workdays >= 4
	case found.workdays == 1:
		return found.days >= 3
	}
	return found.days >= 3 || math.Abs(found.size) >= math.Log(2)
}

// sighting is a step as one track shows it.
type sighting struct {
	*track
	split
	size, weight float64
}

// strongest returns the best sighting of a step. It has no track if there is none.
func strongest(tracks []*track, s split) (best sighting) {
	for _, t := range tracks {
		if found, ok := t.breaks(s); ok {
			// Means, unlike medians, are furthest apart on the right day.
			apart := math.Abs(s.mean(t.days, s.after) - s.mean(t.days, s.before))
			if weight := apart * math.Sqrt(float64(len(t.hours))/found.noise); weight > best.weight {
				best = sighting{t, s, found.size, weight}
			}
		}
	}
	return best
}

// hourly gives each hour's departures, day by day.
func (p *plane) hourly(s split) (departures [24][]float64) {
	for h := range departures {
		values := lists.Map(p.logs, func(hours [24]float64) float64 { return hours[h] })
		usual := s.usual(values)
		departures[h] = make([]float64, len(values))
		for _, d := range slices.Concat(s.before, s.after) {
			departures[h][d] = s.departure(values, d, usual)
		}
	}
	return departures
}

// profile is the step of each hour on workdays. An hour that took no part in it has 0.
func (v sighting) profile() (steps [24]float64) {
	for h, departures := range v.hourly(v.split) {
		known := lists.Filter(v.after, func(d int) bool { return v.workday(d) && !math.IsNaN(departures[d]) })
		if own := median(lists.Map(known, func(d int) float64 { return departures[d] })); own/v.size >= 0.4 {
			steps[h] = own
		}
	}
	return steps
}

// rests reports whether the weekends after the step's first workday do not show it.
func (v sighting) rests(near split) bool {
	weekends := lists.Filter(v.after[slices.IndexFunc(v.after, v.workday):], func(d int) bool { return !v.workday(d) })
	return len(weekends) > 0 && lists.All(weekends, func(d int) bool { return near.departure(v.days, d, math.NaN())/v.size <= 0.5 })
}

// onset finds the day on which the step began, hour by hour: the moment from which the new level fits best.
func (v sighting) onset() int {
	// What is expected must not rest on days that may already have changed.
	near := v.split
	if kept := max(len(v.before)-3, 7); kept < len(v.before) {
		near.before, near.after = v.before[:kept], slices.Concat(v.before[kept:], v.after)
	}
	departures, steps, rests := v.hourly(near), v.profile(), v.rests(near)
	// A day must win by more than chance.
	margin := min(0.6, float64(len(lists.Filter(steps[:], func(own float64) bool { return own != 0 })))/20)
	best, top, fit := v.after[0], math.Inf(-1), 0.0
	for _, d := range slices.Backward(slices.Concat(v.before[max(1, len(v.before)-3):], v.after[:min(len(v.after), 4)])) {
		for h, own := range slices.Backward(steps[:]) {
			if far := departures[h][d]; own != 0 && !math.IsNaN(far) && (v.workday(d) || !rests) {
				// Each hour has at most one vote, so that a spike cannot move the date.
				fit += min(max(far/own-0.5, -0.5), 0.5) * min(1, own*own/(v.size*v.size))
				if d == best && fit > top || fit > top+margin {
					best, top = d, fit
				}
			}
		}
	}
	return best
}
