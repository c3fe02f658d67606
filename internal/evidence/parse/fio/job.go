package fio

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// job is one block of results: a job, or several under group_reporting.
type job struct {
	name, host string
	group      int
	threads    int
	failure    string
	// settings are those of one thread.
	settings measure.Job
	options  options

	notes []string

	read, write, mixed, trim side
	flush                    measure.Latency
	flushes                  int64
	cpu                      stack.Fact[measure.CPU]
	// depths are the shares of requests issued at depth 1, 2, 4 and so on to 64.
	depths  []float64
	buckets []measure.Bucket
}

// side is a direction with the time over which its rate was taken.
type side struct {
	measure.Direction
	runtime time.Duration
	printed printed
}

func (j *job) runtime() time.Duration { return max(j.read.runtime, j.write.runtime, j.mixed.runtime) }

func (j *job) iops() float64 { return float64(j.read.Rate.IOPS + j.write.Rate.IOPS) }

// possible reports whether the figures are such as fio can have measured.
func (j *job) possible() bool {
	const mostIOPS, mostThroughput, mostCores = 1e10, 1e14, 1e4
	within := func(value, most float64) bool { return value >= 0 && value <= most }
	for _, s := range []side{j.read, j.write, j.mixed} {
		if !within(float64(s.Rate.IOPS), mostIOPS) || !within(float64(s.Rate.Throughput), mostThroughput) ||
			s.runtime < 0 || s.Latency.Mean < 0 || s.Requests < 0 {
			return false
		}
	}
	return within(j.cpu.Value.Busy(), mostCores)
}

// unmix shares out the one direction of unified_rw_reporting as the job asked.
func (j *job) unmix() bool {
	if !j.mixed.Active() || j.read.Active() || j.write.Active() {
		return false
	}
	reads := 0.5
	switch {
	case j.options["rwmixwrite"] != "":
		reads = 1 - float64(min(j.options.count("rwmixwrite"), 100))/100
	case j.options["rwmixread"] != "":
		reads = float64(min(j.options.count("rwmixread"), 100)) / 100
	}
	reads = j.settings.Pattern.ReadShare(reads)
	part := func(share float64) side {
		if share == 0 {
			return side{}
		}
		s := j.mixed
		s.Rate = measure.Scaled(s.Rate, share)
		s.Requests, s.Bytes, s.Spread = int64(float64(s.Requests)*share), units.Bytes(float64(s.Bytes)*share), scaled(s.Spread, share)
		return s
	}
	j.read, j.write = part(reads), part(1-reads)
	switch {
	case reads == 0 || reads == 1:
		return false
	case j.settings.Pattern == "":
		j.remark("fio reported reads and writes as one (unified_rw_reporting), and its output does not say which they were. Only their total is measured.")
	default:
		j.remark("fio reported reads and writes as one (unified_rw_reporting). Only their total is measured: the split is an estimate from the job.")
	}
	return true
}

// cutShort tells of a job that stopped before its time, for which fio reports no error.
func (j *job) cutShort() string {
	asked := j.options.duration("runtime")
	looped := j.settings.Size > 0 && !j.options.on("loops", "io_size") &&
		float64(j.read.Bytes+j.write.Bytes) > 1.1*float64(j.settings.Size)*float64(j.threads)
	timed := j.options.on("time_based") || looped && !j.options.on("verify", "filesize")
	if !timed || j.options.on("steadystate", "exitall", "number_ios") || j.runtime() >= asked*9/10 {
		return ""
	}
	return fmt.Sprintf("fio stopped after %s of %s", j.runtime().Round(100*time.Millisecond), asked)
}

// runs makes a run of each group. fio starts a group for a job that waits for
// those before it.
func (r report) runs() []measure.Run {
	groups := map[int][]job{}
	for _, j := range r.jobs {
		groups[j.group] = append(groups[j.group], j)
	}
	var runs []measure.Run
	for i, group := range slices.Sorted(maps.Keys(groups)) {
		run := together(groups[group])
		run.Version, run.Failure = r.version, cmp.Or(r.failure, run.Failure)
		run.Hosts = distinct(append(run.Hosts, r.hosts...))
		if len(groups) > 1 {
			// Disk counters and samples span all groups, so they describe none.
			run.Stage = i + 1
			if i == 0 && len(r.disks) > 0 {
				run.PassOver(measure.Omission{Reason: measure.SharedCounters, Names: namesOf(r.disks)})
			}
		} else {
			run.Devices, run.Samples, run.Progress = r.disks, r.samples, r.progress
			if !r.ended.IsZero() {
				run.Started = r.ended.Add(-run.Duration).Round(time.Second)
			}
		}
		if run.Failure == "" && !run.Read.Active() && !run.Write.Active() {
			run.Failure = "the job read and wrote nothing"
		}
		runs = append(runs, run)
	}
	return runs
}

func namesOf(devices []measure.Device) []string {
	names := lists.Map(devices, func(device measure.Device) string { return device.Name })
	return distinct(names)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// together adds up jobs that ran at the same time.
func together(jobs []job) measure.Run {
	run := measure.Run{Tool: measure.Fio, Name: jobs[0].name}
	var reads, writes []side
	var flushes []measure.Weighted
	guessed, trimmed := false, false
	for i := range jobs {
		j := &jobs[i]
		guessed, trimmed = j.unmix() || guessed, trimmed || j.trim.Active()
		run.Notes = append(run.Notes, j.notes...)
		run.Duration = max(run.Duration, j.runtime())
		run.Failure = cmp.Or(run.Failure, j.failure, j.cutShort())
		run.Hosts, run.Flushes = append(run.Hosts, j.host), run.Flushes+j.flushes
		reads, writes = append(reads, j.read), append(writes, j.write)
		flushes = append(flushes, measure.Weighted{Latency: j.flush, Weight: j.iops()})
	}
	run.Notes = distinct(run.Notes)
	if guessed {
		run.Split = measure.EstimatedAll
	}
	if trimmed {
		run.PassOver(measure.Omission{Reason: measure.Trims})
	}
	run.Read, run.Write = sumSides(reads, run.Duration), sumSides(writes, run.Duration)
	run.Flush = measure.MergeLatencies(flushes)
	run.Job = sumSettings(jobs)
	run.Job.Sync = run.Job.Sync || run.Flush.Mean > 0 || run.Flushes > 0
	run.CPU, run.Distribution = meanCPU(jobs), mixBuckets(jobs)
	return run
}

func sumSides(sides []side, duration time.Duration) measure.Direction {
	var sum measure.Direction
	var latencies []measure.Weighted
	for _, s := range sides {
		if !s.Active() {
			continue
		}
		// A job that ended early did not keep up its rate for the whole run.
		part := 1.0
		if s.runtime > 0 && s.runtime < duration*95/100 {
			part = float64(s.runtime) / float64(duration)
		}
		sum.Rate = sum.Rate.Plus(measure.Scaled(s.Rate, part))
		sum.Requests += s.Requests
		sum.Bytes += s.Bytes
		latencies = append(latencies, measure.Weighted{Latency: s.Latency, Weight: float64(s.Rate.IOPS) * part})
		spread := s.Spread
		// Under group_reporting, older fio gives the samples of the average job.
		if spread.Mean > 0 && s.Rate.Throughput > 1.5*spread.Mean {
			spread = scaled(spread, float64(s.Rate.Throughput/spread.Mean))
		}
		sum.Spread = measure.Spread{
			Min: sum.Spread.Min + spread.Min, Max: sum.Spread.Max + spread.Max, Mean: sum.Spread.Mean + spread.Mean,
			Deviation: sum.Spread.Deviation + spread.Deviation, Count: max(sum.Spread.Count, spread.Count),
		}
	}
	sum.Latency = measure.MergeLatencies(latencies)
	return sum
}

func scaled(s measure.Spread, by float64) measure.Spread {
	factor := units.Throughput(by)
	return measure.Spread{Min: s.Min * factor, Max: s.Max * factor, Mean: s.Mean * factor, Deviation: s.Deviation * factor, Count: s.Count}
}

// sumSettings keeps what all jobs agree on, and adds up depths and sizes.
func sumSettings(jobs []job) measure.Job {
	sum := jobs[0].settings
	sum.Depth, sum.Size = 0, 0
	named := map[string]units.Bytes{}
	for _, j := range jobs {
		s := j.settings
		agree(&sum.Pattern, s.Pattern)
		agree(&sum.BlockSize, s.BlockSize)
		agree(&sum.Engine, s.Engine)
		agree(&sum.Target, s.Target)
		agree(&sum.FlushEvery, s.FlushEvery)
		agree(&sum.OptionsSeen, s.OptionsSeen)
		if len(sum.Pacing) == 0 {
			sum.Pacing = s.Pacing
		}
		if s.Direct.Value != sum.Direct.Value || !s.Direct.Known {
			sum.Direct = stack.Fact[bool]{}
		}
		sum.Sync, sum.Paced, sum.Zeros = sum.Sync && s.Sync, sum.Paced || s.Paced, sum.Zeros || s.Zeros
		sum.Jobs += j.threads
		sum.Depth += s.Depth * j.threads
		if len(j.depths) > 0 && slices.Max(j.depths) > 0 {
			sum.DepthReached += j.threads << slices.Index(j.depths, slices.Max(j.depths))
		}
		// Jobs that name one file share it; others get a file each.
		if file := j.options["filename"]; file != "" {
			named[j.host+file] = max(named[j.host+file], s.Size)
		} else {
			sum.Size += s.Size * units.Bytes(j.threads)
		}
	}
	for _, size := range named {
		sum.Size += size
	}
	return sum
}

func agree[T comparable](sum *T, value T) {
	if *sum != value {
		var unknown T
		*sum = unknown
	}
}

func meanCPU(jobs []job) stack.Fact[measure.CPU] {
	var sum measure.CPU
	var threads float64
	for _, j := range jobs {
		if !j.cpu.Known {
			return j.cpu
		}
		sum.User += j.cpu.Value.User * float64(j.threads)
		sum.System += j.cpu.Value.System * float64(j.threads)
		sum.Switches += j.cpu.Value.Switches
		threads += float64(j.threads)
	}
	sum.User, sum.System = sum.User/threads, sum.System/threads
	return stack.Seen(sum, "fio")
}

func mixBuckets(jobs []job) []measure.Bucket {
	shares, total := map[time.Duration]float64{}, 0.0
	for _, j := range jobs {
		for _, bucket := range j.buckets {
			if weight := bucket.Share * j.iops(); weight > 0 {
				shares[bucket.UpTo] += weight
				total += weight
			}
		}
	}
	var mixed []measure.Bucket
	for _, upTo := range slices.Sorted(maps.Keys(shares)) {
		mixed = append(mixed, measure.Bucket{UpTo: upTo, Share: shares[upTo] / total})
	}
	return mixed
}

// times turns a figure of fio's into a duration.
func times(number float64, unit time.Duration) time.Duration {
	return time.Duration(math.Round(min(number*float64(unit), 1<<62)))
}

// wholeLatency joins fio's three latencies. Old versions give no total.
func wholeLatency(submit, complete, total measure.Latency) measure.Latency {
	whole := total
	if whole.Mean == 0 {
		whole = complete
		whole.Mean += submit.Mean
	}
	whole.Submit = submit.Mean
	if len(complete.Percentiles) > 0 {
		whole.Percentiles = complete.Percentiles
	}
	whole.Percentiles = slices.DeleteFunc(whole.Percentiles, func(p measure.Percentile) bool { return p.Percent <= 0 || p.Percent > 100 })
	slices.SortFunc(whole.Percentiles, func(a, b measure.Percentile) int { return cmp.Compare(a.Percent, b.Percent) })
	if whole.Mean == 0 {
		return measure.Latency{}
	}
	return whole
}

func cpuOf(userPercent, systemPercent, switches float64) stack.Fact[measure.CPU] {
	return stack.Seen(measure.CPU{User: userPercent / 100, System: systemPercent / 100, Switches: int64(switches)}, "fio")
}

func diskOf(name string, reads, writes, readMerges, writeMerges float64) measure.Device {
	return measure.Device{
		Name: name, Stacked: measure.StackedName(name),
		Reads: int64(reads), Writes: int64(writes), Merged: int64(readMerges + writeMerges),
	}
}

const kibPerSecond = units.Throughput(units.KiB)
