package explain_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
)

// described reads "VM DISKS CACHING", with "-" for an unknown VM or caching.
func described(t testing.TB, text string) explain.Setting {
	t.Helper()
	if text == "" {
		return explain.Setting{}
	}
	words := strings.Fields(text)
	disks, err := layout.ParseDisks(words[1], catalog.Embedded())
	if err == nil {
		caching, _ := azurevm.ParseCaching(words[2])
		disks, err = layout.WithCaching(disks, caching)
	}
	if err != nil {
		t.Fatal(err)
	}
	host := layout.Host(strings.TrimPrefix(words[0], "-"), layout.Volume{Mount: "/db", Disks: disks})
	return explain.Setting{Model: limits.New(host, catalog.Embedded()), Described: true}
}

func shared(t *testing.T, path ...string) []byte {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// causes writes the cause and then those in Also.
func causes(v explain.Verdict) string {
	text := string(v.Cause)
	for _, cause := range v.Also {
		text += " " + string(cause)
	}
	return text
}

func flaws(v explain.Verdict) string {
	var names []string
	for _, warning := range v.Warnings {
		names = append(names, string(warning.Flaw))
	}
	return strings.Join(names, " ")
}

type change func(*measure.Run)

// reads makes an unpaced direct run of random reads, whose samples vary by a
// tenth and whose requests all take about as long.
func reads(iops float64, kib units.Bytes, depth int, changes ...change) measure.Run {
	mean := time.Duration(float64(depth) / iops * float64(time.Second))
	throughput := units.Throughput(iops * float64(kib*units.KiB))
	run := measure.Run{
		Tool: measure.Fio, Duration: 30 * time.Second, CPU: stack.Seen(measure.CPU{System: 0.05, Switches: int64(30 * iops)}, ""),
		Job: measure.Job{Pattern: measure.RandomRead, BlockSize: kib * units.KiB, Engine: "libaio", Jobs: 1, Depth: depth, Direct: stack.Seen(true, "")},
		Read: measure.Direction{
			Rate: units.Rate{IOPS: units.IOPS(iops), Throughput: throughput}, Requests: int64(30 * iops),
			Latency: measure.Latency{Min: mean / 2, Mean: mean},
			Spread:  measure.Spread{Min: throughput * 0.8, Max: throughput * 1.2, Mean: throughput, Deviation: throughput / 10, Count: 60},
		},
	}
	for _, percent := range []float64{1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 99.9} {
		run.Read.Latency.Percentiles = append(run.Read.Latency.Percentiles, measure.Percentile{Percent: percent, Time: time.Duration(float64(mean) * (0.8 + percent/250))})
	}
	for _, apply := range changes {
		apply(&run)
	}
	return run
}

func flat(run *measure.Run) { run.Read.Spread.Deviation = run.Read.Spread.Mean / 200 }

// stalling lets a tenth of the requests do nearly all the waiting.
func stalling(run *measure.Run) {
	latency := &run.Read.Latency
	latency.Min = latency.Mean / 20
	for i := range latency.Percentiles {
		if latency.Percentiles[i].Time = latency.Mean / 10; latency.Percentiles[i].Percent > 90 {
			latency.Percentiles[i].Time = 9 * latency.Mean
		}
	}
}

func writing(run *measure.Run) {
	run.Read, run.Write, run.Job.Pattern = run.Write, run.Read, measure.SeqWrite
}

func busy(run *measure.Run) { run.CPU.Value.System = 0.97 }

// counted gives the run fio's counters: the share of its requests that entered
// the volume, and what the disk under it saw of each.
func counted(entered, atDisk, merged float64) change {
	return func(run *measure.Run) {
		requests := entered * float64(run.Read.Requests)
		run.Devices = []measure.Device{
			{Name: "dm-0", Stacked: true, Reads: int64(requests)}, {Name: "sdc", Reads: int64(atDisk * requests), Merged: int64(merged * requests)},
		}
	}
}
