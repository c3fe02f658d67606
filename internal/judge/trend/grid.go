package trend

import (
	"math"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/history"
)

const day = 24 * time.Hour

// DateOf is the day that a moment's own clock shows, as its midnight in UTC.
func DateOf(moment time.Time) time.Time {
	year, month, date := moment.Date()
	return time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
}

func middle(span history.Span) time.Time { return span.End.Add(-span.Length / 2) }

// Quantity is what can change in a load.
type Quantity string

// The quantities.
const (
	Requests    Quantity = "iops"
	Bytes       Quantity = "throughput"
	RequestSize Quantity = "request-size"
	Latency     Quantity = "latency"
)

var quantities = []Quantity{Requests, Bytes, RequestSize, Latency}

func (q Quantity) isRate() bool { return q == Requests || q == Bytes }

// The least differences that matter, per second and in milliseconds. Below leastActive requests, size and latency are noise.
const (
	leastRequests = 15
	leastBytes    = float64(units.MiBps) / 2
	leastWait     = 0.2
	leastActive   = 3
)

func (q Quantity) least() float64 {
	switch q {
	case Requests:
		return leastRequests
	case Bytes:
		return leastBytes
	case Latency:
		return leastWait
	}
	return float64(units.KiB)
}

// cell sums up one hour of a load.
type cell struct {
	// counted and moved are the seconds for which requests and bytes are known, and timed the requests whose time is.
	requests, counted, bytes, moved, waited, timed float64
}

// value is NaN for an hour that is mostly a gap, or too idle to have a size or a latency.
func (c cell) value(q Quantity) float64 {
	const half = 1800
	switch {
	case q == Bytes && c.moved >= half:
		return c.bytes / c.moved
	case q == Bytes || c.counted < half:
	case q == Requests:
		return c.requests / c.counted
	case q == RequestSize && c.moved >= half && c.requests >= leastActive*c.counted:
		return c.bytes / c.moved / (c.requests / c.counted)
	case q == Latency && c.timed >= leastActive*c.counted && c.waited > 0:
		return c.waited / c.timed
	}
	return math.NaN()
}

// grid is a load by day and hour, on the timeline's clock. Days without samples are left out.
type grid struct {
	dates []time.Time
	cells [][24]cell
}

// slot is the part of a span that lies in one hour.
type slot struct {
	span, day, hour int
	seconds         float64
}

// slots places each span on the grid. One of several hours has a slot in each.
func (r *Report) slots() (dates []time.Time, slots []slot) {
	days := map[time.Time]int{}
	for i, span := range r.Spans {
		pieces := min(max(1, int(span.Length/time.Hour)), 24)
		length := span.Length / time.Duration(pieces)
		for piece := range pieces {
			moment := span.End.Add(-length*time.Duration(pieces-piece) + length/2)
			date := DateOf(moment)
			if _, known := days[date]; !known {
				days[date], dates = len(dates), append(dates, date)
			}
			slots = append(slots, slot{i, days[date], moment.Hour(), length.Seconds()})
		}
	}
	return dates, slots
}

func gridOf(series *history.Series, dates []time.Time, slots []slot) *grid {
	g := &grid{dates, make([][24]cell, len(dates))}
	for _, s := range slots {
		c := &g.cells[s.day][s.hour]
		if bytes, ok := series.Throughput(s.span); ok {
			c.bytes, c.moved = c.bytes+float64(bytes)*s.seconds, c.moved+s.seconds
		}
		if rate, ok := series.IOPS(s.span); ok {
			requests := float64(rate) * s.seconds
			c.requests, c.counted = c.requests+requests, c.counted+s.seconds
			if wait, ok := series.Latency(s.span); ok {
				c.waited, c.timed = c.waited+requests*milliseconds(wait), c.timed+requests
			}
		}
	}
	return g
}

// plane is one quantity of a grid, and its logarithm, in which a change by a factor is a step.
type plane struct {
	Quantity
	values, logs [][24]float64
	recorded     [][24]bool
}

func (q Quantity) log(value float64) float64 {
	if q.isRate() { // an idle hour must not weigh without bound
		value += q.least() / 4
	}
	return math.Log(value)
}

func (g *grid) plane(q Quantity) *plane {
	p := &plane{q, make([][24]float64, len(g.cells)), make([][24]float64, len(g.cells)), make([][24]bool, len(g.cells))}
	for d := range g.cells {
		for h, c := range g.cells[d] {
			p.values[d][h] = c.value(q)
			p.logs[d][h], p.recorded[d][h] = q.log(p.values[d][h]), !math.IsNaN(c.value(Requests))
		}
	}
	return p
}

// over gives each day's logarithm for some hours: that of the mean rate, or the mean
// of those of sizes and latencies. A day that lacks one of the hours has NaN.
func (p *plane) over(hours []int) []float64 {
	days := make([]float64, len(p.values))
	for d := range days {
		var sum, count float64
		for _, h := range hours {
			switch {
			case p.isRate():
				sum, count = sum+p.values[d][h], count+1
			case !p.recorded[d][h]:
				sum = math.NaN()
			case !math.IsNaN(p.logs[d][h]):
				sum, count = sum+p.logs[d][h], count+1
			}
		}
		if days[d] = sum / count; p.isRate() {
			days[d] = p.log(days[d])
		}
	}
	return days
}

// Day is one row of a map of days by hours.
type Day struct {
	Date  time.Time
	Hours [24]Hour
}

// Hour is all disks' load in one hour. A figure is NaN where there is none.
type Hour struct {
	// Recorded is false for a gap.
	Recorded              bool
	Requests, Bytes, Wait float64
	// Used is the highest share of any limit, which is Fullest's.
	Used    float64
	Fullest *Meter
	// Held is the time that episodes took of it.
	Held time.Duration
}

// Days maps the history by day and hour.
func (r *Report) Days() []Day {
	dates, slots := r.slots()
	days := make([]Day, len(dates))
	for d, date := range dates {
		days[d].Date = date
		for h, c := range r.total.hours.cells[d] {
			days[d].Hours[h] = Hour{Requests: c.requests / c.counted, Bytes: c.bytes / c.moved, Wait: c.waited / c.timed}
		}
	}
	held := make([]bool, len(r.Spans))
	for _, e := range r.Episodes {
		for i := e.first; i <= e.last; i++ {
			held[i] = true
		}
	}
	for _, s := range slots {
		hour := &days[s.day].Hours[s.hour]
		if hour.Recorded = true; held[s.span] {
			hour.Held += time.Duration(s.seconds * float64(time.Second))
		}
		for _, m := range r.Meters {
			if used, ok := m.Used.At(s.span); ok && (used > hour.Used || hour.Fullest == nil) {
				hour.Used, hour.Fullest = used, m
			}
		}
	}
	return days
}
