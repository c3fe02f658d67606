package explain

import (
	"math"
	"slices"
	"time"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/measure"
)

// limitPlateau is a limit that a load stayed at, with a throttle's signs.
type limitPlateau struct {
	load  string
	usage Usage
	// during is the load's mean over the samples at the limit.
	during measure.Sample
	disks  []*watched
}

// plateausOf returns the limits that held a load: it stayed at them rather than
// passing through, and was flat there or had requests waiting.
func plateausOf(load Load, disks []*watched) []limitPlateau {
	var plateaus []limitPlateau
	for _, usage := range load.Limits {
		var at []measure.Sample
		var shares []float64
		for i, share := range usage.Shares {
			if atLimit(share) {
				at, shares = append(at, load.Samples[i]), append(shares, share)
			}
		}
		during := measure.Mean(at)
		flat := len(at) >= fewestAtLimit && (variation(shares) <= ruledVariation || 3*level(shares) >= 2*len(at))
		// A few intervals count if they are all there is, or long ones.
		lasted := len(at) >= min(fewestAtLimit, len(load.Samples)) || during.Interval >= time.Minute
		if lasted && len(at) > beyond(load, usage) && (during.Queue >= backlog || flat && during.Queue >= 0.8) {
			plateaus = append(plateaus, limitPlateau{load.Name, usage, during, disks})
		}
	}
	return plateaus
}

// level counts the values close to their median. A load's first and last
// intervals are partial, and would spoil a deviation.
func level(values []float64) int {
	median, count := measure.Quantile(values, 0.5), 0
	for _, value := range values {
		if math.Abs(value-median) <= levelWithin*median {
			count++
		}
	}
	return count
}

// beyond counts the samples above a limit that credits do not explain.
func beyond(load Load, usage Usage) int {
	count := 0
	for i, share := range usage.Shares {
		if share > fitTo && !bursting(load, usage, i) {
			count++
		}
	}
	return count
}

// bursting reports whether credits explain a sample above a sustained limit.
func bursting(load Load, usage Usage, sample int) bool {
	return !usage.Burst && slices.ContainsFunc(load.Limits, func(u Usage) bool {
		return u.ID == usage.ID && u.Burst && u.Shares[sample] <= fitTo
	})
}

func namePlateaus(v *Verdict, plateaus []limitPlateau) {
	first, all := plateaus[0], len(v.Run.Samples)
	var said []gauge
	for _, h := range plateaus {
		g := gauge{h.usage.ID, h.usage.Burst}
		if slices.Contains(said, g) {
			continue
		}
		said = append(said, g)
		var names []string
		for _, other := range plateaus {
			if (gauge{other.usage.ID, other.usage.Burst}) == g {
				names = append(names, other.load)
			}
		}
		v.saw("On %s, the load stayed at %s for %s: %s, with %.0f requests under way, each taking %s.",
			h.load, h.usage.Title(), span(h.usage.AtLimit, h.usage.TimeAtLimit, all),
			Side(g.id, h.during.Rate()), h.during.Queue, Elapsed(h.during.Wait))
		if len(names) > 1 {
			v.saw("It did so on %s too.", prose.List(names[1:]))
		}
		// Limits that were reached at other times are findings of their own, not rivals.
		together := 0
		for i, share := range h.usage.Shares {
			if atLimit(share) && atLimit(first.usage.Shares[i]) {
				together++
			}
		}
		if 2*together >= first.usage.AtLimit {
			v.name(h.usage.cause())
			if len(said) > 1 {
				v.test(v.hints.AllMetrics)
			}
		}
	}
	v.boundBy("%s in %s", first.usage.Title(), span(first.usage.AtLimit, first.usage.TimeAtLimit, all))
	if v.Nature = Sustained; first.usage.Burst {
		v.Nature = Bursting
	}
}
