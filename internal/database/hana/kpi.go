package hana

import (
	"fmt"
	"slices"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// mostTriggerRatio caps the time to submit over the I/O time, in every cell.
const mostTriggerRatio = 0.1

// Targets returns the KPIs of the 2019 HCMT workbook for enterprise storage,
// whose MB are MiB.
func Targets() []explain.Target {
	var targets []explain.Target
	for _, row := range []struct {
		volume                   stack.Use
		block                    units.Bytes
		initial, overwrite, read units.Throughput
		latency                  time.Duration
	}{
		{stack.Log, 4 * units.KiB, 0, 30, 0, time.Millisecond},
		{stack.Log, 16 * units.KiB, 0, 120, 0, time.Millisecond},
		{stack.Log, units.MiB, 0, 250, 250, 0},
		{stack.Data, 16 * units.KiB, 40, 100, 0, 0},
		{stack.Data, 64 * units.KiB, 100, 150, 250, 0},
		{stack.Data, units.MiB, 150, 200, 300, 0},
		{stack.Data, 16 * units.MiB, 200, 250, 400, 0},
		{stack.Data, 64 * units.MiB, 200, 250, 400, 0},
	} {
		targets = append(targets,
			explain.Target{Volume: row.volume, BlockSize: row.block, Access: measure.InitialWrite, Throughput: row.initial * units.MiBps},
			explain.Target{Volume: row.volume, BlockSize: row.block, Access: measure.Overwrite, Throughput: row.overwrite * units.MiBps, Latency: row.latency},
			explain.Target{Volume: row.volume, BlockSize: row.block, Access: measure.HANARead, Throughput: row.read * units.MiBps})
	}
	return slices.DeleteFunc(targets, func(target explain.Target) bool { return target.Throughput == 0 })
}

type assessment struct {
	*explain.Verdict
	explain.Tested
}

// assessKPIs holds the run against its cell. Where nothing tells the data volume
// from the log, it does so against both.
func assessKPIs(v *explain.Verdict, tested explain.Tested) {
	t := assessment{v, tested}
	test := t.Run.KPITest
	if test == nil {
		return
	}
	t.Targets = Targets()
	volume := test.Volume
	if volume == "" && t.Volume != nil && t.Volume.Holds(stack.Data) != t.Volume.Holds(stack.Log) {
		if volume = stack.Log; t.Volume.Holds(stack.Data) {
			volume = stack.Data
		}
	}
	for _, target := range t.Targets {
		if target.BlockSize != t.Run.BlockSize() || target.Access != test.Access || volume != "" && target.Volume != volume {
			continue
		}
		add := func(metric explain.Metric, got, want float64, met bool) {
			kpi := explain.KPI{Volume: target.Volume, Metric: metric, Got: got, Want: want, Met: met}
			if !met {
				kpi.Governs = t.governing(metric, target)
			}
			t.KPIs = append(t.KPIs, kpi)
		}
		if !test.LatencyOnly {
			add(explain.KPIThroughput, t.Throughput.In(units.MiBps), target.Throughput.In(units.MiBps), t.Throughput >= target.Throughput)
		}
		for i := range t.Remedies {
			if remedy := &t.Remedies[i]; remedy.Rate.Known() && remedy.Rate.Throughput < target.Throughput && !test.LatencyOnly {
				remedy.Text += fmt.Sprintf(" That still misses the %s volume's KPI.", target.Volume)
			}
		}
		if target.Latency > 0 && test.Latency > 0 {
			add(explain.KPILatency, float64(test.Latency)/float64(time.Microsecond), float64(target.Latency.Microseconds()), test.Latency <= target.Latency)
		}
		if test.TriggerRatio.Known {
			add(explain.KPITriggerRatio, test.TriggerRatio.Value, mostTriggerRatio, test.TriggerRatio.Value <= mostTriggerRatio)
		}
	}
}

// governing lists the settings behind a missed KPI, the likeliest first.
func (t assessment) governing(metric explain.Metric, target explain.Target) []string {
	test := t.Run.KPITest
	submit := []string{t.parameter("async_write_submit_active", "on"), t.parameter("async_write_submit_blocks", "all")}
	if test.Access == measure.HANARead {
		submit = []string{t.parameter("async_read_submit", "on")}
	}
	parallel := t.parameter("max_parallel_io_requests", "")
	if t.Run.Tool == measure.Fio {
		submit, parallel = nil, "the job's depth" // HANA's parameters play no part in it
	}
	switch metric {
	case explain.KPILatency:
		return []string{
			t.Hints.FastDisks,
			"on other storage, its write path: RAID level, checksums and synchronous mirrors",
		}
	case explain.KPITriggerRatio:
		return append(submit, t.parameter("size_kernel_io_queue", ""))
	}
	var first, guessed, last []string
	for _, bound := range t.Bounds {
		text := fmt.Sprintf("%s, which allows only %s", bound.ID.Title(), bound.Rate.Throughput)
		switch {
		case bound.Rate.Throughput >= target.Throughput:
		case t.Assumed != "" && bound.ID.OfVM():
			guessed = append(guessed, text+" if the VM is "+t.Assumed)
		default:
			first = append(first, text)
		}
	}
	first = append(first, guessed...)
	storage := []string{"the number and tier of the disks, and their stripe size", "the VM's size and the disks' caching"}
	if len(first) > 0 || t.Volume != nil && len(t.Unseen) == 0 {
		storage = nil
	}
	if stripe, known := t.stripeSize(); known && storage != nil {
		storage = []string{"the number and tier of the disks", stripe, storage[1]}
	} else if storage == nil && target.Volume == stack.Data {
		storage = []string{stripe}
	}
	single := float64(t.Run.BlockSize()) / max(test.Latency.Seconds(), 1e-9)
	switch {
	case test.TriggerRatio.Value > mostTriggerRatio:
		// Requests that are submitted one by one never fill the storage's queue.
		last = slices.Concat(submit, []string{parallel}, storage)
	case test.Latency > 0 && float64(t.Throughput) < 1.5*single:
		// Many requests at once were hardly faster than one: the storage is full.
		last = slices.Concat(storage, []string{parallel}, submit)
	default:
		last = slices.Concat([]string{parallel}, storage, submit)
	}
	return append(first, last...)
}

// stripeSize names the stripe size of the tested volume, with its value if that is known.
func (t assessment) stripeSize() (text string, known bool) {
	if t.Volume == nil {
		return "the stripe size", false
	}
	stripes := t.Volume.Device.Stripes()
	switch disks := len(t.Volume.Device.DiskNames()); {
	case !stripes.Known:
	case stripes.Value[0].Width == 1 && disks > 1:
		return fmt.Sprintf("the stripe size (none: the volume is not striped throughout over its %d disks)", disks), true
	case stripes.Value[0].Width == 1:
		return "the stripe size (none: the volume lies on one disk)", true
	case stripes.Value[0].Chunk > 0:
		return fmt.Sprintf("the stripe size (%s over %d disks)", stripes.Value[0].Chunk, stripes.Value[0].Width), true
	}
	return "the stripe size", false
}

// parameter names a [fileio] parameter with its value in the test, and HANA 2's default if it differs.
func (t assessment) parameter(name, usual string) string {
	for _, setting := range t.Run.KPITest.Settings {
		switch {
		case setting.Name != name:
		case usual != "" && setting.Value != usual:
			return fmt.Sprintf("%s (%s in the test; HANA 2 has %s)", name, setting.Value, usual)
		default:
			return fmt.Sprintf("%s (%s in the test)", name, setting.Value)
		}
	}
	return name
}
