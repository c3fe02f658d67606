package measure

import (
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/history"
)

// A run's samples are those of a history, counted from its own start.
type (
	// Sample is the mean load over one interval.
	Sample = history.Sample
	// TimeOfDay is a reading of a host's clock.
	TimeOfDay = history.TimeOfDay
)

// TimeOfDayAt reads a moment on the clock of its own zone.
func TimeOfDayAt(moment time.Time) TimeOfDay {
	hour, minute, second := moment.Clock()
	return TimeOfDay{SinceMidnight: time.Duration(3600*hour+60*minute+second) * time.Second, Known: true}
}

// Mean is the average of samples, each weighing the same. Its Interval is their sum.
func Mean(samples []Sample) Sample {
	var sum Sample
	var interval time.Duration
	var busy float64
	for _, sample := range samples {
		sum = sum.Plus(sample)
		interval += sample.Interval
		busy += sample.Busy
	}
	count := float64(max(len(samples), 1))
	return Sample{
		At: sum.At, Interval: interval, Read: Scaled(sum.Read, 1/count), Write: Scaled(sum.Write, 1/count),
		Unsplit: sum.Unsplit / units.IOPS(count), Wait: sum.Wait, Queue: sum.Queue / count, Busy: busy / count,
	}
}

// Device is what a tool reported of one block device.
type Device struct {
	// Name is as the tool printed it: sdc, dm-3, dev8-32, vg-lv or hdisk0.
	Name string
	// Stacked is true if the device's requests also show on other devices: a
	// logical volume, an array, a multipath map or a partition.
	Stacked bool
	// Samples is the load over time. Samples of one interval have the same At on
	// every device; a device may lack some.
	Samples []Sample
	// Reads and Writes count the requests of a whole fio run, which gives no Samples.
	Reads, Writes int64
	// Merged counts the further requests that the kernel joined to those.
	Merged int64
	// QueueFull counts the requests that found an AIX disk's queue full, per second.
	QueueFull float64
	// Errors counts the requests that failed or timed out.
	Errors int64
}

// Total adds up the devices that are not Stacked, interval by interval.
func Total(devices []Device) []Sample {
	var series [][]Sample
	for _, device := range devices {
		if !device.Stacked {
			series = append(series, device.Samples)
		}
	}
	return Sum(series...)
}

// Sum adds up series whose samples ascend in At.
func Sum(series ...[]Sample) []Sample {
	var total []Sample
	for _, samples := range series {
		merged := make([]Sample, 0, max(len(total), len(samples)))
		for len(total) > 0 || len(samples) > 0 {
			switch {
			case len(samples) == 0 || len(total) > 0 && total[0].At < samples[0].At:
				merged, total = append(merged, total[0]), total[1:]
			case len(total) == 0 || samples[0].At < total[0].At:
				merged, samples = append(merged, samples[0]), samples[1:]
			default:
				merged, total, samples = append(merged, total[0].Plus(samples[0])), total[1:], samples[1:]
			}
		}
		total = merged
	}
	return total
}

// Observed makes the run of a tool that watches devices: it fills in the
// samples, rates and duration of all disks together.
func Observed(tool Tool, devices []Device) Run {
	devices, paths := foldPaths(devices)
	run := Run{Tool: tool, Devices: devices, Samples: Total(devices)}
	run.nameUncounted(paths)
	mean := Mean(run.Samples)
	run.Duration = mean.Interval
	run.Read.Rate, run.Write.Rate = mean.Read, mean.Write
	// The share of the bytes is the best guess at the share of the requests.
	run.Read.Rate.IOPS += mean.Unsplit * units.IOPS(mean.ReadShare())
	run.Write.Rate.IOPS += mean.Unsplit * units.IOPS(1-mean.ReadShare())
	if mean.Unsplit > 0 && mean.Read.Throughput > 0 && mean.Write.Throughput > 0 {
		run.Split = EstimatedRequests
		run.Notes = append(run.Notes, "This output has one count for reads and writes. The total IOPS are measured; their split is an estimate from the bytes.")
	}
	run.Read.Latency.Mean, run.Write.Latency.Mean = mean.Wait, mean.Wait
	return run
}

// StackedName reports whether a device of this name passes its requests on to another, or is no disk at all.
func StackedName(name string) bool { return history.Stacked(name) }
