package history

import (
	"cmp"
	"time"

	"sapwood/internal/base/units"
)

// TimeOfDay is a reading of a host's clock, without its date or zone.
type TimeOfDay struct {
	SinceMidnight time.Duration
	Known         bool
	// HalfDay is true if the hour may be one of twelve, beside a word that is not AM or PM.
	HalfDay bool
}

// Sample is the mean load over one interval.
type Sample struct {
	// At is when the interval ended, counted from the start of the run.
	At, Interval time.Duration
	// Ended is the same moment on the host's clock.
	Ended       TimeOfDay
	Read, Write units.Rate
	// Unsplit counts the requests of a tool that does not tell reads from
	// writes, as sar does not. Read and Write then hold throughput alone.
	Unsplit units.IOPS
	// Wait is the mean time of a request, its time in the queue included.
	Wait time.Duration
	// Queue is the mean number of requests under way.
	Queue float64
	// Busy is the share of the time with any request under way. On a device that
	// serves many at once it says nothing about how near a limit is.
	Busy float64
}

// Rate is reads and writes together.
func (s Sample) Rate() units.Rate { return s.Read.Plus(s.Write).Plus(units.Rate{IOPS: s.Unsplit}) }

// ReadShare is the share of requests that were reads; of bytes, if they are Unsplit.
func (s Sample) ReadShare() float64 {
	switch total := s.Read.Plus(s.Write); {
	case total.IOPS > 0:
		return float64(s.Read.IOPS / total.IOPS)
	case total.Throughput > 0:
		return float64(s.Read.Throughput / total.Throughput)
	}
	return 0
}

// Plus is the load of two devices over the same interval.
func (s Sample) Plus(other Sample) Sample {
	sum := Sample{
		At: max(s.At, other.At), Interval: max(s.Interval, other.Interval), Ended: cmp.Or(s.Ended, other.Ended),
		Read: s.Read.Plus(other.Read), Write: s.Write.Plus(other.Write), Unsplit: s.Unsplit + other.Unsplit,
		Queue: s.Queue + other.Queue, Busy: max(s.Busy, other.Busy),
	}
	if requests := float64(sum.Rate().IOPS); requests > 0 {
		sum.Wait = time.Duration((float64(s.Wait)*float64(s.Rate().IOPS) + float64(other.Wait)*float64(other.Rate().IOPS)) / requests)
	}
	return sum
}
