// Package bench drives fio safely. It writes only to a scratch file that has
// no name, and every figure that it reports is fio's own.
package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/load/results"
	"sapwood/internal/model/measure"
)

// Job is one run of fio. No field holds a user's text, so none can change
// what the job file means.
type Job struct {
	Name      string
	Pattern   measure.Pattern
	BlockSize units.Bytes
	// Depth is the total over all Threads.
	Depth, Threads int
	// Durable opens the file with O_DSYNC, as a log writer does.
	Durable bool
	// Once passes over the file a single time, and ends early if Runtime is up.
	Once bool
	// Initial writes to blocks that were never written.
	Initial bool
	// Series names the jobs that differ only in depth.
	Series string
	KPI    *results.HANATest
	// Runtime has no ramp before it. After one, fio counts the requests then in
	// flight in its bytes but not in its IOPS, which a deep queue sets 10% apart.
	Runtime time.Duration

	// The rest is for the backup profile.
	Backup *measure.BackupPart
	file   fileID
	// with are jobs that run beside this one, and for as long.
	with []Job
	// pace holds the job to a rate, and jobs of one stream above 0 to each other's.
	pace   units.IOPS
	stream int
}

// parts returns the job and those beside it.
func (j Job) parts() []Job {
	parts := append([]Job{j}, j.with...)
	for i := range parts {
		parts[i].Runtime = j.Runtime
	}
	return parts
}

func (j Job) writes() bool { return j.Pattern != measure.SeqRead && j.Pattern != measure.RandomRead }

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

// The names of each fileID, inherited and for bare fio, which expands variables.
var (
	inheritedFiles = []string{inheritedFile, "/proc/self/fd/4", "/proc/self/fd/5"}
	namedFiles     = []string{namedFile, "${DATA}/sapwood-data.tmp", "${LOG}/sapwood-log.tmp"}
)

// dialect is what a job file depends on besides its jobs.
type dialect struct {
	// size is 0 for an existing file: given a size beyond its end, fio would
	// write the file anew, even for a job that only reads.
	size   units.Bytes
	engine string
	// dsync is true if fio knows sync=dsync.
	dsync bool
	// flowWeights is true if fio takes flow as a weight, and not as a signed count.
	flowWeights bool
}

func (d dialect) sizeOf(file fileID) units.Bytes {
	if file == onLog {
		return min(d.size, largestLogFile)
	}
	return d.size
}

// global holds the options that all jobs share. It names no file: a job's own
// filename would add to that one, not replace it.
func (d dialect) global() string {
	text := "[global]\n"
	if d.size > 0 {
		// refill_buffers makes each write's data anew, against compression.
		text += fmt.Sprintf("size=%dm\nrefill_buffers\n", d.size/units.MiB)
	} else {
		text += fmt.Sprintf("size=%d%%\ninvalidate=0\n", readPercent) // its cached pages are its owner's
	}
	return text + "ioengine=" + d.engine + "\ndirect=1\nthread\nstonewall\ngroup_reporting\nrandrepeat=0\n"
}

func (d dialect) section(job Job, filename string) string {
	threads := max(job.Threads, 1)
	lines := []string{
		"\n[" + job.Name + "]", "filename=" + filename, "rw=" + string(job.Pattern), fmt.Sprintf("bs=%dk", job.BlockSize/units.KiB),
	}
	add := func(wanted bool, more ...string) {
		if wanted {
			lines = append(lines, more...)
		}
	}
	add(slices.Contains(inheritedFiles, filename), "allow_file_create=0")
	add(job.file == onLog, fmt.Sprintf("size=%dm", d.sizeOf(onLog)/units.MiB))
	add(job.Depth == 1, "ioengine=psync")
	add(job.Depth > 1, fmt.Sprint("iodepth=", job.Depth/threads))
	add(threads > 1, fmt.Sprint("numjobs=", threads))
	add(job.Durable && d.dsync, "sync=dsync")
	add(job.Durable && !d.dsync, "sync=1")
	add(job.pace > 0, fmt.Sprintf("rate_iops=%.0f", float64(job.pace)))
	add(job.stream > 0, d.inStep(job)...)
	add(job.Once, "end_fsync=1")
	add(!job.Once, "time_based")
	add(!job.Once && job.Pattern.Random(), "norandommap")
	add(true, "runtime="+fioTime(job.Runtime))
	return strings.Join(lines, "\n") + "\n"
}

// sections lets a job's parts start together, and has each reported apart.
func (d dialect) sections(job Job, filenames []string) (text string) {
	for i, part := range job.parts() {
		if text += d.section(part, filenames[part.file]); i > 0 {
			text += "stonewall=0\nnew_group\n"
		}
	}
	return text
}

// input is what bench feeds fio for one job.
func (d dialect) input(job Job) string { return d.global() + d.sections(job, inheritedFiles) }

// fioTime never gives 0, which to fio means no limit.
func fioTime(d time.Duration) string {
	if d >= time.Second && d%time.Second == 0 {
		return fmt.Sprint(int64(d/time.Second), "s")
	}
	return fmt.Sprint(max(d.Milliseconds(), 1), "ms")
}

// jobFile is the text with which a person repeats the jobs in bare fio.
func (d dialect) jobFile(jobs ...Job) string {
	text, filenames := "# Reads an existing file. Run as: fio --readonly THIS.fio 3< FILE\n"+d.global(), inheritedFiles
	switch {
	case slices.ContainsFunc(jobs, func(job Job) bool { return job.Backup != nil }):
		text, filenames = "# In a directory on the backup volume, run: DATA=DIR LOG=DIR fio THIS.fio\n"+
			"# Then remove sapwood-*.tmp from all three directories.\n"+d.global(), namedFiles
		for _, file := range []fileID{mainFile, onData, onLog} {
			text += d.sections(d.fill(file), filenames)
		}
	case d.size > 0:
		text, filenames = "# In a directory on the volume, run: fio THIS.fio; rm -f "+namedFile+"\n"+d.global(), namedFiles
		if slices.ContainsFunc(jobs, func(job Job) bool { return !job.Initial }) {
			text += d.sections(d.fill(mainFile), filenames)
		}
	}
	for _, job := range jobs {
		if job.Initial {
			// Made only when its turn comes, so that one such file exists at a time.
			text += d.section(job, job.Name+"-"+namedFile) + "create_on_open=1\nunlink=1\n"
		} else {
			text += d.sections(job, filenames)
		}
	}
	return text
}

func (d dialect) fill(file fileID) Job {
	job := fillJob(d.sizeOf(file))
	job.Name, job.file = job.Name+[]string{"", "-data", "-log"}[file], file
	return job
}

// slowestFill bounds the time of the first write, so that every job is finite.
const slowestFill = 256 * units.KiB // a second

// fillJob writes random data over the whole file. What fio lays out by itself
// can be zeros or unwritten blocks, whose reads never reach the disk.
func fillJob(size units.Bytes) Job {
	return Job{
		Name: "fill", Pattern: measure.SeqWrite, BlockSize: units.MiB,
		Depth: int(min(size/units.MiB, 8)), Once: true,
		Runtime: time.Minute + time.Duration(size/slowestFill)*time.Second,
	}
}
