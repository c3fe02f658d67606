package measure

import (
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Pattern is an access pattern, by fio's name for it.
type Pattern string

// The patterns. Jobs with different ones that run together have the empty Pattern.
const (
	SeqRead     Pattern = "read"
	SeqWrite    Pattern = "write"
	SeqMixed    Pattern = "rw"
	RandomRead  Pattern = "randread"
	RandomWrite Pattern = "randwrite"
	RandomMixed Pattern = "randrw"
)

// ParsePattern reads fio's rw option.
func ParsePattern(text string) (Pattern, bool) {
	name, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	if name == "readwrite" {
		return SeqMixed, true
	}
	if slices.Contains([]Pattern{SeqRead, SeqWrite, SeqMixed, RandomRead, RandomWrite, RandomMixed}, Pattern(name)) {
		return Pattern(name), true
	}
	return "", false
}

// Random reports whether the offsets are random.
func (p Pattern) Random() bool { return strings.HasPrefix(string(p), "rand") }

// ReadShare is the share of reads in the pattern, given that of a mixed one.
func (p Pattern) ReadShare(mixed float64) float64 {
	switch p {
	case SeqRead, RandomRead:
		return 1
	case SeqWrite, RandomWrite:
		return 0
	}
	return mixed
}

// Title is the pattern in prose.
func (p Pattern) Title() string {
	order := "sequential "
	if p.Random() {
		order = "random "
	}
	switch p {
	case SeqRead, RandomRead:
		return order + "reads"
	case SeqWrite, RandomWrite:
		return order + "writes"
	case SeqMixed, RandomMixed:
		return order + "reads and writes"
	}
	return "requests"
}

// Job is what a load generator was asked to do.
type Job struct {
	Pattern Pattern
	// BlockSize is 0 where the requests had several sizes.
	BlockSize units.Bytes
	Engine    string
	// Jobs counts the processes or threads.
	Jobs int
	// Depth is the number of requests in flight that was asked for, over all jobs.
	Depth int
	// DepthReached is the depth that most requests were issued at, over all
	// jobs. fio counts in powers of two up to 64, so the truth may be higher.
	DepthReached int
	Direct       stack.Fact[bool]
	// Sync is true if each write waited to be durable: O_SYNC, O_DSYNC or a flush.
	Sync bool
	// Paced is true if the job was told to hold a rate or to pause.
	Paced bool
	// Pacing holds the options that say so, such as rate_iops or thinktime, where they were shown.
	Pacing []Setting
	// FlushEvery is the number of writes after which fsync or fdatasync was asked for.
	FlushEvery int
	// OptionsSeen is true if all of the job's options were shown, so that what is not set was off.
	OptionsSeen bool
	// Size is how much data the jobs ranged over, all together.
	Size units.Bytes
	// Target is the file, device or directory.
	Target string
	// Ramp is the time that the job ran before it began to count.
	Ramp time.Duration
	// Zeros is true if the data is known to be zeros.
	Zeros bool
}

// Synchronous reports whether the engine keeps one request in flight per job,
// whatever depth is asked for.
func (j Job) Synchronous() bool {
	return slices.Contains([]string{"sync", "psync", "vsync", "pvsync", "pvsync2", "mmap", "splice"}, j.Engine)
}
