package fio

import (
	"slices"
	"time"
)

// Terse output does not mark the looks that --status-interval takes at a run.
// Each repeats the jobs, with all they did so far.

// jitter is how far a look may come from its time.
const jitter = 100 * time.Millisecond

func (j *job) moved() float64 { return float64(j.read.Bytes + j.write.Bytes + j.mixed.Bytes) }

// outgrew reports whether the first job both ran longer and moved more than in
// an earlier report. No clone does: it stops at the same time, or the same size.
func (r report) outgrew(earlier report) bool {
	now, then := &r.jobs[0], &earlier.jobs[0]
	return r.damage == nil && earlier.damage == nil && now.name == then.name && now.group == then.group &&
		now.runtime() > then.runtime()+5*jitter && now.moved() > then.moved()
}

// wholeLook reports whether the last report already has all the jobs of a look before it.
func wholeLook(reports []report) bool {
	last := len(reports) - 1
	return last > 0 && len(reports[last].jobs) == len(reports[last-1].jobs) && reports[last].outgrew(reports[last-1])
}

// lastLooks makes one report of three or more that grew by whole seconds.
func lastLooks(reports []report) []report {
	var kept []report
	for len(reports) > 0 {
		count, look := looksAtOneRun(reports), reports[0]
		for _, next := range reports[1:count] {
			next.samples, next.line = next.samplesAfter(look), look.line
			look = next
		}
		kept, reports = append(kept, look), reports[count:]
	}
	return kept
}

func looksAtOneRun(reports []report) int {
	if len(reports) < 3 || !wholeLook(reports[:2]) {
		return 1
	}
	step := func(i int) time.Duration { return reports[i].jobs[0].runtime() - reports[i-1].jobs[0].runtime() }
	interval := step(1).Round(time.Second)
	// The first look comes one interval after fio's start, which is a little before the job's.
	if (step(1)-interval).Abs() > jitter || reports[0].jobs[0].runtime() > interval+jitter {
		return 1
	}
	count := 2
	for count < len(reports) && reports[count].damage == nil && step(count) >= 0 && step(count) <= interval+jitter &&
		reports[count].jobs[0].moved() >= reports[count-1].jobs[0].moved() &&
		slices.EqualFunc(reports[count].jobs, reports[0].jobs, func(a, b job) bool { return a.name == b.name }) {
		count++
	}
	if count < 3 {
		return 1
	}
	return count
}
