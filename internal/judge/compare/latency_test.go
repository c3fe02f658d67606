package compare

import (
	"testing"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/measure"
)

// disk has a sample for each wait, in milliseconds.
func disk(name string, iops units.IOPS, waits ...float64) measure.Device {
	device := measure.Device{Name: name}
	for i, wait := range waits {
		device.Samples = append(device.Samples, measure.Sample{
			At: time.Duration(i+1) * time.Minute, Interval: time.Minute,
			Read: units.Rate{IOPS: iops, Throughput: units.Throughput(iops * 8192)}, Wait: time.Duration(wait * 1e6),
		})
	}
	return device
}

func watched(disks ...measure.Device) []*measure.Run {
	return []*measure.Run{new(measure.Observed(measure.Iostat, disks))}
}

func fioAt(paced bool, mean, deviation time.Duration) []*measure.Run {
	run := runAt(8, 1000, 1000, 1000)
	run.Job.Paced, run.Duration, run.Read.Latency = paced, time.Minute, measure.Latency{Mean: mean, Deviation: deviation}
	return []*measure.Run{run}
}

func TestLatencyDecidesWhereTheDemandSetsTheRate(t *testing.T) {
	const ms = time.Millisecond
	quick, busy := watched(disk("sdc", 3000, 1, 1, 1, 1)), disk("sdd", 90000, 1, 1, 1, 1)
	for name, c := range map[string]struct {
		before, after []*measure.Run
		want          Verdict
		device        string
	}{
		"25 times":              {quick, watched(disk("sdc", 3000, 25, 25, 25, 25)), Slower, ""},
		"and back":              {watched(disk("sdc", 3000, 25, 25, 25, 25)), quick, Faster, ""},
		"wild, and far slower":  {quick, watched(disk("sdc", 3000, 5, 60, 10, 25)), Slower, ""},
		"wild, and alike":       {quick, watched(disk("sdc", 3000, 0.5, 2, 0.7, 2)), WithinNoise, ""},
		"3% more":               {quick, watched(disk("sdc", 3000, 1.03, 1.03, 1.03)), WithinNoise, ""},
		"at a higher rate":      {quick, watched(disk("sdc", 4000, 25, 25, 25)), Slower, ""},
		"only the rate":         {quick, watched(disk("sdc", 4000, 1, 1, 1)), Higher, ""},
		"no latency":            {quick, watched(disk("sdc", 3000, 0, 0, 0)), WithinNoise, ""},
		"too few latencies":     {quick, watched(disk("sdc", 3000, 0, 0, 75)), Unknown, ""},
		"beside a busy disk":    {watched(busy, disk("sde", 50, 1, 1, 1, 1)), watched(busy, disk("sde", 50, 25, 25, 25, 25)), Slower, "sde"},
		"a disk that is new":    {watched(busy), watched(busy, disk("sde", 50, 25, 25, 25, 25)), WithinNoise, ""},
		"paced fio":             {fioAt(true, ms, 2*ms), fioAt(true, 4*ms, 8*ms), Slower, ""},
		"paced fio, and alike":  {fioAt(true, 10*ms, 10*ms), fioAt(true, 12*ms, 10*ms), WithinNoise, ""},
		"fio that is not paced": {fioAt(false, ms, ms), fioAt(false, 25*ms, ms), WithinNoise, ""},
	} {
		if got := against(c.before, c.after...)[0].Rows[1]; got.Verdict != c.want || got.Shift.Device != c.device {
			t.Errorf("%s: got %s by %+v, want %s", name, got.Verdict, got.Shift, c.want)
		}
	}
}
