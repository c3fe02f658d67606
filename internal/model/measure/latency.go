package measure

import (
	"math"
	"slices"
	"time"
)

// Latency is how long requests took.
type Latency struct {
	// Min, Mean, Max and Deviation count from submission to completion.
	Min, Mean, Max, Deviation time.Duration
	// Submit is the part of Mean that was spent handing the request to the kernel.
	Submit time.Duration
	// Percentiles ascend. They leave out Submit, as fio's do by default.
	Percentiles []Percentile
}

// Percentile says that Percent of the requests took at most Time.
type Percentile struct {
	Percent float64
	Time    time.Duration
}

// Bucket holds the share, from 0 to 1, of the requests that took at most UpTo
// and longer than the bucket before. The last may be open: its UpTo is Forever.
type Bucket struct {
	UpTo  time.Duration
	Share float64
}

// Forever is the bound of an open Bucket.
const Forever = time.Duration(math.MaxInt64)

// At returns a percentile, interpolated between those reported, or 0 if it
// lies outside them.
func (l Latency) At(percent float64) time.Duration {
	for i, upper := range l.Percentiles {
		switch {
		case upper.Percent == percent:
			return upper.Time
		case upper.Percent > percent && i > 0:
			lower := l.Percentiles[i-1]
			return lower.Time + time.Duration(float64(upper.Time-lower.Time)*(percent-lower.Percent)/(upper.Percent-lower.Percent))
		case upper.Percent > percent:
			return 0
		}
	}
	return 0
}

// percentWithin is the inverse of At.
func (l Latency) percentWithin(limit time.Duration) float64 {
	lower := Percentile{0, min(l.Min, l.Percentiles[0].Time)}
	if limit < lower.Time {
		return 0
	}
	for _, upper := range l.Percentiles {
		if limit < upper.Time {
			return lower.Percent + (upper.Percent-lower.Percent)*float64(limit-lower.Time)/float64(upper.Time-lower.Time)
		}
		lower = upper
	}
	return lower.Percent
}

// Weighted is a latency with the number or rate of the requests behind it.
type Weighted struct {
	Latency Latency
	Weight  float64
}

// MergeLatencies returns the latency of several sets of requests together. The
// percentiles are those of the mixture, and absent unless every set has some.
func MergeLatencies(parts []Weighted) Latency {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p Weighted) bool { return p.Weight <= 0 || p.Latency.Mean <= 0 })
	switch len(parts) {
	case 0:
		return Latency{}
	case 1:
		return parts[0].Latency
	}
	merged := Latency{Min: Forever}
	var total, mean, square, submit float64
	for _, part := range parts {
		l := part.Latency
		total += part.Weight
		mean += part.Weight * float64(l.Mean)
		submit += part.Weight * float64(l.Submit)
		square += part.Weight * (float64(l.Mean)*float64(l.Mean) + float64(l.Deviation)*float64(l.Deviation))
		merged.Min, merged.Max = min(merged.Min, l.Min), max(merged.Max, l.Max)
	}
	mean /= total
	merged.Mean, merged.Submit = time.Duration(mean), time.Duration(submit/total)
	merged.Deviation = time.Duration(math.Sqrt(max(square/total-mean*mean, 0)))
	merged.Percentiles = mixPercentiles(parts, total)
	return merged
}

func mixPercentiles(parts []Weighted, total float64) []Percentile {
	var longest time.Duration
	for _, part := range parts {
		if len(part.Latency.Percentiles) == 0 {
			return nil
		}
		longest = max(longest, part.Latency.Percentiles[len(part.Latency.Percentiles)-1].Time)
	}
	var mixed []Percentile
	for _, wanted := range parts[0].Latency.Percentiles {
		low, high := time.Duration(0), longest
		for low < high {
			middle := low + (high-low)/2
			var within float64
			for _, part := range parts {
				within += part.Weight / total * part.Latency.percentWithin(middle)
			}
			if within >= wanted.Percent-1e-9 {
				high = middle
			} else {
				low = middle + 1
			}
		}
		mixed = append(mixed, Percentile{wanted.Percent, low})
	}
	return mixed
}
