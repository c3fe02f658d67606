package measure

import (
	"math"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
)

// Quantile returns the value that a share of the values do not exceed. It is 0 if there is none.
func Quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return sorted[max(int(math.Ceil(share*float64(len(sorted))))-1, 0)]
}

// RateAt is the Quantile of the requests and that of the bytes, each on its own.
func RateAt(samples []Sample, share float64) units.Rate {
	return units.Rate{IOPS: units.IOPS(Quantile(RequestRates(samples), share)), Throughput: units.Throughput(Quantile(Throughputs(samples), share))}
}

// RequestRates gives each sample's requests a second.
func RequestRates(samples []Sample) []float64 {
	return lists.Map(samples, func(sample Sample) float64 { return float64(sample.Rate().IOPS) })
}

// Throughputs gives each sample's bytes a second.
func Throughputs(samples []Sample) []float64 {
	return lists.Map(samples, func(sample Sample) float64 { return float64(sample.Rate().Throughput) })
}
