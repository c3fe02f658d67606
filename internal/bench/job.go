// Package bench drives fio safely. It writes only to a scratch file that has
// no name, and every figure that it reports is fio's own.
package bench

import (
	"fmt"
	"strings"
	"time"

	"sapwood/internal/measure"
	"sapwood/internal/results"
	"sapwood/internal/units"
)

// Job is one run of fio. No field holds a user's text, so none can change
// what the job file means.
type Job struct {
	Name, Title string
	Pattern     measure.Pattern
	BlockSize   units.Bytes
	// Depth is the total over all Threads.
	Depth, Threads int
	// Durable opens the file with O_DSYNC, as a log writer does.
	Durable bool
	// Once passes over the file a single time, and ends early if Runtime is up.
	Once bool
	// Initial writes to blocks that were never written.
	Initial bool
	// Series names the jobs that differ only in depth.
	Series        string
	HANA          *results.HANATest
	Ramp, Runtime time.Duration
}

// Length is how long the job runs at most.
func (j Job) Length() time.Duration { return j.Ramp + j.Runtime }

func (j Job) writes() bool { return j.Pattern != measure.SeqRead && j.Pattern != measure.RandomRead }

// Load is the job's requests in prose.
func (j Job) Load() string {
	return fmt.Sprintf("%s %s at depth %d", j.BlockSize, j.Pattern.Title(), j.Depth)
}

const (
	// inheritedFile is how fio reaches the file that sapwood opened. In a path
	// of the user's, '#' and ';' would start a comment and ':' a second file.
	inheritedFile = "/proc/self/fd/3"
	// namedFile stands for it in the job files that people run themselves.
	namedFile = "sapwood-bench.tmp"
	// readPercent of an existing file is read. fio rounds a share below 100% down
	// to whole blocks; at a last, partial block its scan would end for good.
	readPercent = 99
)

// dialect is what a job file depends on besides its jobs.
type dialect struct {
	// size is 0 for an existing file: given a size beyond its end, fio would
	// write the file anew, even for a job that only reads.
	size   units.Bytes
	engine string
	// dsync is true if fio knows sync=dsync.
	dsync bool
}

func (d dialect) section(job Job, filename string) string {
	engine, threads := d.engine, max(job.Threads, 1)
	if job.Depth == 1 {
		engine = "psync"
	}
	lines := []string{
		"[" + job.Name + "]", "description=" + job.Title, "stonewall", "filename=" + filename,
		"rw=" + string(job.Pattern), fmt.Sprintf("bs=%dk", job.BlockSize/units.KiB), "direct=1",
		"ioengine=" + engine, fmt.Sprint("iodepth=", job.Depth/threads), fmt.Sprint("numjobs=", threads),
		"thread", "group_reporting", "randrepeat=0",
	}
	add := func(wanted bool, more ...string) {
		if wanted {
			lines = append(lines, more...)
		}
	}
	add(d.size > 0, fmt.Sprintf("size=%dm", d.size/units.MiB))
	add(d.size == 0, fmt.Sprintf("size=%d%%", readPercent), "invalidate=0") // its cached pages are its owner's
	add(filename == inheritedFile, "allow_file_create=0")
	add(job.writes(), "refill_buffers") // fresh random data, against compression
	add(job.Durable && d.dsync, "sync=dsync")
	add(job.Durable && !d.dsync, "sync=1")
	add(job.Once, "end_fsync=1")
	add(!job.Once, "time_based", "norandommap")
	add(job.Ramp > 0, "ramp_time="+fioTime(job.Ramp))
	add(true, "runtime="+fioTime(job.Runtime))
	return strings.Join(lines, "\n") + "\n"
}

// fioTime never gives 0, which to fio means no limit.
func fioTime(d time.Duration) string {
	if d >= time.Second && d%time.Second == 0 {
		return fmt.Sprint(int64(d/time.Second), "s")
	}
	return fmt.Sprint(max(d.Milliseconds(), 1), "ms")
}

// jobFile is the text with which a person repeats the jobs in bare fio.
func (d dialect) jobFile(jobs ...Job) string {
	if d.size == 0 {
		text := "# Reads an existing file. Run as: fio --readonly THIS.fio 3< FILE\n"
		for _, job := range jobs {
			text += "\n" + d.section(job, inheritedFile)
		}
		return text
	}
	text := "# In a directory on the volume, run: fio THIS.fio; rm " + namedFile + "\n"
	filled := false
	for _, job := range jobs {
		if job.Initial {
			text += "\n" + d.section(job, job.Name+"-"+namedFile) + "create_on_open=1\nunlink=1\n"
			continue
		}
		if !filled {
			text, filled = text+"\n"+d.section(fillJob(d.size), namedFile), true
		}
		text += "\n" + d.section(job, namedFile)
	}
	return text
}

// slowestFill bounds the time of the first write, so that every job is finite.
const slowestFill = 256 * units.KiB // a second

// fillJob writes random data over the whole file. What fio lays out by itself
// can be zeros or unwritten blocks, whose reads never reach the disk.
func fillJob(size units.Bytes) Job {
	return Job{
		Name: "fill", Title: "Write random data", Pattern: measure.SeqWrite, BlockSize: units.MiB,
		Depth: int(min(size/units.MiB, 8)), Once: true,
		Runtime: time.Minute + time.Duration(size/slowestFill)*time.Second,
	}
}
