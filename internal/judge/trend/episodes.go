package trend

import (
	"math"
	"slices"
	"time"

	"sapwood/internal/base/lists"
)

// Episode is one stretch at one limit.
type Episode struct {
	From, To time.Time
	*Meter
	// Burst is true if most of it was spent at the limit's burst figure.
	Burst bool
	// Gauged is true if the platform's own figures show it.
	Gauged bool
	// Parts are the loads that had a share in it or paid for it, the busiest first.
	Parts []Part

	// first and last are spans.
	first, last int
	// level is the usual share of the limit, and scatter the usual distance from that.
	level, scatter float64
}

// Part is what one load did while a limit was reached.
type Part struct {
	*Load
	// Share is its part of the load on the limit.
	Share float64
	// Wait is the time that its requests took then, and Usual that at other times. Either is 0 if unknown.
	Wait, Usual time.Duration
}

// Paid reports whether its requests took clearly longer than usual.
func (p Part) Paid() bool {
	return p.Usual > 0 && float64(p.Wait) >= slowerFrom*float64(p.Usual) && milliseconds(p.Wait-p.Usual) >= leastWait
}

// Length is how long it lasted.
func (e *Episode) Length() time.Duration { return e.To.Sub(e.From) }

// The thresholds of an episode.
const (
	// A throttle's meter and the guest's counters differ a little.
	atFrom, atTo = 0.94, 1.13
	// gaugedFrom and lasting are Microsoft's, in its I/O analysis for SQL Server.
	gaugedFrom = 0.95
	lasting    = 5 * time.Minute
	fewestAt   = 3
	// dipFrom is the least share at which a short dip does not end an episode.
	dipFrom    = 0.8
	slowerFrom = 1.5
	// A rate is flat if three quarters of so many spans are this close to their median.
	flatSpans, flatScatter = 5, 0.015
	// partFrom is the least share of the load that is worth naming.
	partFrom  = 0.05
	mostOfSum = 0.9
)

// at returns a span's share of the figure, sustained or burst, that it stands at.
func (m *Meter) at(span int) (share float64, burst, ok bool) {
	if share, ok = m.gauged.At(span); ok {
		return share, false, share >= gaugedFrom
	}
	if share, _ = m.Used.At(span); share > atTo {
		share, burst = share/m.burst, true
	}
	return share, burst, share >= atFrom && share <= atTo
}

// stretches finds where the load stood at the limit, whether or not it was held there.
func (r *Report) stretches(m *Meter) (found []*Episode) {
	if m.Peak < atFrom {
		return nil
	}
	for i := 0; i < len(r.Spans); i++ {
		if _, _, ok := m.at(i); !ok {
			continue
		}
		e := &Episode{Meter: m, first: i}
		var levels []float64
		var bursts, gauged int
		var held time.Duration
		for dips := 0; i < len(r.Spans); i++ {
			span := r.Spans[i]
			// sar's daily files lack the sample around midnight.
			if i > e.first && span.Start().Sub(r.Spans[i-1].End) > span.Length*3/2 {
				break
			}
			share, burst, ok := m.at(i)
			if !ok {
				used, _ := m.Used.At(i)
				if dips++; used < dipFrom || dips > 1 && (dips > 5 || span.End.Sub(r.Spans[e.last].End) > 2*lasting) {
					break
				}
				continue
			}
			if _, own := m.gauged.At(i); own {
				gauged++
			} else if burst {
				bursts++
			}
			e.last, dips, levels, held = i, 0, append(levels, share), held+span.Length
		}
		if i = e.last; len(levels) < fewestAt && held < lasting {
			continue
		}
		e.From, e.To, e.Burst, e.Gauged = r.Spans[e.first].Start(), r.Spans[e.last].End, 2*bursts > len(levels), 2*gauged > len(levels)
		e.level = median(levels)
		distances := slices.Sorted(slices.Values(lists.Map(levels, func(level float64) float64 { return math.Abs(level - e.level) })))
		e.scatter = distances[(len(distances)-1)*3/4]
		if !e.Gauged || held >= lasting {
			found = append(found, e)
		}
	}
	return found
}

func (e *Episode) spans() int { return e.last - e.first + 1 }

func (e *Episode) flat() bool { return e.spans() >= flatSpans && e.scatter <= flatScatter }

// passed reports whether the load was more often well above the limit than at it, as with cache hits or a wrong figure.
func (m *Meter) passed() bool {
	balance := 0
	for i := range m.Used {
		if share, _, ok := m.at(i); ok {
			balance--
		} else if share > atTo {
			balance++
		}
	}
	return balance > 0
}

// held tells a throttle from a load that only passes through the limit's figure.
func (e *Episode) held(passed bool) bool {
	slowerBy := func(factor float64) bool {
		return slices.ContainsFunc(e.Parts, func(p Part) bool {
			return p.Paid() && p.Share >= partFrom && float64(p.Wait) >= factor*float64(p.Usual)
		})
	}
	slower := slowerBy(slowerFrom)
	// A load that never ran at another time has nothing to be slower than.
	unmatched := len(e.Parts) > 0 && e.Parts[0].Usual == 0
	switch {
	case e.Gauged:
		return true
	case e.ID == "":
		return !passed && e.flat() && (e.spans() >= 12 || e.spans() >= 8 && e.scatter <= flatScatter/2) && len(e.Parts) > 0 && (slowerBy(2) || unmatched) && milliseconds(e.Parts[0].Wait) >= queuedWait
	case passed:
		return e.flat() && slower
	case e.flat():
		return slower || unmatched || e.level >= 0.98 && e.spans() >= 2*flatSpans
	}
	if e.spans() < fewestAt {
		return slowerBy(3) && math.Abs(e.level-1) <= 0.025
	}
	return slowerBy(3) || slower && e.scatter <= flatScatter && e.level >= 0.97
}

// yields reports whether another episode explains this one better.
func (e *Episode) yields(other *Episode) bool {
	common := min(e.last, other.last) - max(e.first, other.first) + 1
	if 2*common <= e.spans() || e.Meter == other.Meter || e.Gauged || len(e.Parts) == 0 || !slices.Contains(other.Loads, e.Parts[0].Load) {
		return false
	}
	switch {
	case e.ID != "":
		return other.ID != "" && (other.Gauged || math.Abs(other.level-1) <= 0.02) && math.Abs(e.level-1) > 0.03
	case other.ID != "":
		return true
	case e.Whole && !other.Whole: // one that is capped makes most of a flat sum
		return e.Parts[0].Share >= mostOfSum
	case other.Whole && !e.Whole: // under a cap on all, each is flat
		return other.Parts[0].Share < mostOfSum
	case e.Bytes: // with requests of one size both sides are flat, and nothing tells which is capped
		return e.scatter > 2*other.scatter+0.001
	}
	return other.scatter <= 2*e.scatter+0.001
}

func (r *Report) findEpisodes() {
	var caps []*Meter
	for _, load := range r.findMeters() {
		caps = append(caps, r.capOn(load, true), r.capOn(load, false))
	}
	var found []*Episode
	passed := map[*Meter]bool{}
	for _, m := range slices.Concat(r.Meters, caps) {
		if m != nil && m.Peak >= atFrom {
			found, passed[m] = append(found, r.stretches(m)...), m.passed()
		}
	}
	usual := r.usualWaits(found)
	found = slices.DeleteFunc(found, func(e *Episode) bool {
		e.Parts = r.partsIn(usual, e)
		return !e.held(passed[e.Meter])
	})
	slices.SortStableFunc(found, func(a, b *Episode) int { return a.first - b.first })
	var open []*Episode
	beaten := map[*Episode]bool{}
	for _, e := range found {
		open = slices.DeleteFunc(open, func(other *Episode) bool { return other.last < e.first })
		for _, other := range open {
			if e.yields(other) {
				beaten[e] = true
			} else if other.yields(e) {
				beaten[other] = true
			}
		}
		open = append(open, e)
	}
	r.Episodes = slices.DeleteFunc(found, func(e *Episode) bool { return beaten[e] })
	r.findTroubles(usual)
	r.guessLimits()
	r.findDoubts()
}

// usualWaits gives each load's median latency while it was at work, and at no limit.
func (r *Report) usualWaits(stretches []*Episode) map[*Load]time.Duration {
	usual := map[*Load]time.Duration{}
	for _, load := range r.Loads {
		var limited []bool
		for _, e := range stretches {
			if slices.Contains(e.Loads, load) {
				if limited == nil {
					limited = make([]bool, len(r.Spans))
				}
				for i := e.first; i <= e.last; i++ {
					limited[i] = true
				}
			}
		}
		var waits []float64
		for i := 0; i < len(limited); i += 1 + len(limited)/3000 {
			requests, counted := load.IOPS(i)
			if wait, ok := load.Latency(i); ok && !limited[i] && (requests >= 1 || !counted) {
				waits = append(waits, float64(wait))
			}
		}
		if len(waits) >= fewestAt {
			usual[load] = time.Duration(median(waits))
		}
	}
	return usual
}

// partsIn shares out episodes of one meter among its loads.
func (r *Report) partsIn(usual map[*Load]time.Duration, episodes ...*Episode) (parts []Part) {
	m, all := episodes[0].Meter, 0.0
	for _, load := range m.Loads {
		var moved, requests, waited, spans float64
		for _, e := range episodes {
			for i := e.first; i <= e.last; i++ {
				rate, _ := load.Value(m.Quantity(), i)
				moved, spans = moved+rate, spans+1
				if wait, ok := load.Latency(i); ok {
					count, counted := load.IOPS(i)
					if !counted {
						count = 1
					}
					requests, waited = requests+float64(count), waited+float64(count)*float64(wait)
				}
			}
		}
		part := Part{Load: load, Share: moved, Usual: usual[load]}
		if requests >= spans/2 {
			part.Wait = time.Duration(waited / requests)
		}
		parts, all = append(parts, part), all+moved
	}
	for i := range parts {
		parts[i].Share /= max(all, 1e-9)
	}
	slices.SortStableFunc(parts, descending(func(p Part) float64 { return p.Share }))
	if all == 0 && !m.Whole { // only the platform's percentages are known, but a disk's limit is that disk's
		return parts
	}
	return slices.DeleteFunc(parts, func(p Part) bool {
		return (p.Share == 0 || p.Share < min(partFrom, 1/float64(len(m.Loads)))) && !p.Paid()
	})
}
