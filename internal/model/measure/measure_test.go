package measure

import (
	"testing"
	"time"

	"sapwood/internal/base/units"
)

func TestMergedLatencyIsThatOfTheMixture(t *testing.T) {
	even := func(from, to time.Duration) Latency {
		l := Latency{Min: from, Mean: (from + to) / 2, Max: to}
		for _, percent := range []float64{25, 50, 90, 100} {
			l.Percentiles = append(l.Percentiles, Percentile{percent, from + time.Duration(float64(to-from)*percent/100)})
		}
		return l
	}
	got := MergeLatencies([]Weighted{{even(1000, 2000), 4}, {even(10000, 20000), 1}, {Latency{}, 9}})
	if got.Min != 1000 || got.Mean != 4200 || got.Max != 20000 || got.At(50) != 1625 || got.At(90) != 15000 || got.At(1) != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestObservedCountsEachRequestOnce(t *testing.T) {
	sample := func(at time.Duration, iops units.IOPS, wait time.Duration) Sample {
		return Sample{At: at, Interval: 1, Read: units.Rate{IOPS: iops, Throughput: units.Throughput(iops) * 10}, Wait: wait}
	}
	run := Observed(Iostat, []Device{
		{Name: "sda", Samples: []Sample{sample(1, 100, 10), sample(2, 100, 10)}},
		{Name: "sdb", Samples: []Sample{sample(2, 200, 40)}},
		{Name: "dm-0", Stacked: true, Samples: []Sample{sample(1, 100, 10), sample(2, 300, 30)}},
	})
	if run.Rate() != (units.Rate{IOPS: 200, Throughput: 2000}) || run.Samples[1].Wait != 30 || run.Duration != 2 {
		t.Errorf("got %v and %+v", run.Rate(), run.Samples)
	}
}
