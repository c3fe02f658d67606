package history

import (
	"math"
	"time"

	"sapwood/internal/base/units"
)

// Metric is one figure that a source may give of a device.
type Metric int

// The metrics. Counts and bytes are per second, and times in milliseconds per request.
const (
	// Requests is for a source that does not tell Reads from Writes.
	Requests Metric = iota
	Reads
	Writes
	ReadBytes
	WriteBytes
	// Wait includes the time in the queue. ReadWait and WriteWait split it.
	Wait
	ReadWait
	WriteWait
	// Queue is the mean number of requests under way.
	Queue
	// Busy is the share of the time with any request under way, from 0 to 1.
	Busy
	metricCount
)

// Column has a value for each span. NaN is a gap, and so is all past its end.
type Column []float32

var gap = float32(math.NaN())

// At reports false for a gap.
func (c Column) At(i int) (float64, bool) {
	if i < 0 || i >= len(c) || math.IsNaN(float64(c[i])) {
		return 0, false
	}
	return float64(c[i]), true
}

// With sets a value. What no counter can give, such as a negative one, is a gap.
func (c Column) With(i int, value float64) Column {
	if !(value >= 0 && value < 1e15) {
		return c
	}
	for len(c) <= i {
		c = append(c, gap)
	}
	c[i] = float32(value)
	return c
}

// Gauge is a platform's own reading of one of its limits, as a share from 0 to 1.
type Gauge struct {
	// Limit is the ID that reports give it, such as vm-uncached-throughput or disk-iops.
	Limit string
	// Credits is true of the share of burst credits that is spent, and false of that of the limit itself.
	Credits bool
}

// Series is one device's load over the spans of its recording or timeline.
type Series struct {
	Device  Device
	Columns [metricCount]Column
	Gauges  map[Gauge]Column
	// Tie is set in a timeline.
	Tie Tie
}

// Set gives a metric its value in a span.
func (s *Series) Set(metric Metric, span int, value float64) {
	s.Columns[metric] = s.Columns[metric].With(span, value)
}

// SetGauge gives a gauge its share in a span.
func (s *Series) SetGauge(gauge Gauge, span int, share float64) {
	if s.Gauges == nil {
		s.Gauges = map[Gauge]Column{}
	}
	s.Gauges[gauge] = s.Gauges[gauge].With(span, share)
}

// pair adds a figure of reads to that of writes. One of the two alone is no total.
func (s *Series) pair(read, write Metric, span int) (float64, bool) {
	r, hasRead := s.Columns[read].At(span)
	w, hasWrite := s.Columns[write].At(span)
	return r + w, hasRead && hasWrite
}

// IOPS counts reads and writes together. Like all that follow, it reports false for a gap.
func (s *Series) IOPS(span int) (units.IOPS, bool) {
	if both, ok := s.pair(Reads, Writes, span); ok {
		return units.IOPS(both), true
	}
	both, ok := s.Columns[Requests].At(span)
	return units.IOPS(both), ok
}

// Throughput is that of reads and writes together.
func (s *Series) Throughput(span int) (units.Throughput, bool) {
	both, ok := s.pair(ReadBytes, WriteBytes, span)
	return units.Throughput(both), ok
}

// RequestSize is the mean one. An idle span has none.
func (s *Series) RequestSize(span int) (units.Bytes, bool) {
	requests, _ := s.IOPS(span)
	bytes, ok := s.Throughput(span)
	if !ok || requests == 0 {
		return 0, false
	}
	return units.Bytes(min(float64(bytes)/float64(requests), float64(units.TiB))), true
}

// Latency is the mean time of a request. An idle span has none.
func (s *Series) Latency(span int) (time.Duration, bool) {
	requests, counted := s.IOPS(span)
	if counted && requests == 0 {
		return 0, false
	}
	wait, ok := s.Columns[Wait].At(span)
	if !ok && counted {
		reads, _ := s.Columns[Reads].At(span)
		writes, _ := s.Columns[Writes].At(span)
		read, hasRead := s.Columns[ReadWait].At(span)
		write, hasWrite := s.Columns[WriteWait].At(span)
		wait, ok = (reads*read+writes*write)/float64(requests), reads+writes > 0 && (hasRead || reads == 0) && (hasWrite || writes == 0)
	}
	return time.Duration(min(wait, 1e9) * float64(time.Millisecond)), ok
}

// Sample is the load in a span, without its times. It reports false unless both requests and bytes are known.
func (s *Series) Sample(span int) (Sample, bool) {
	at := func(metric Metric) float64 { value, _ := s.Columns[metric].At(span); return value }
	requests, counted := s.IOPS(span)
	_, moved := s.Throughput(span)
	sample := Sample{
		Read: units.Rate{Throughput: units.Throughput(at(ReadBytes))}, Write: units.Rate{Throughput: units.Throughput(at(WriteBytes))},
		Unsplit: requests, Queue: at(Queue), Busy: at(Busy),
	}
	if _, split := s.pair(Reads, Writes, span); split {
		sample.Read.IOPS, sample.Write.IOPS, sample.Unsplit = units.IOPS(at(Reads)), units.IOPS(at(Writes)), 0
	}
	if wait, ok := s.Latency(span); ok {
		sample.Wait = wait
	}
	return sample, counted && moved
}

// Partial reports whether a span has some figures of requests and bytes, but not all. No sum with it has what it lacks.
func (s *Series) Partial(span int) bool {
	_, counted := s.IOPS(span)
	if _, moved := s.Throughput(span); counted && moved {
		return false
	}
	for metric := Requests; metric <= WriteBytes; metric++ {
		if _, has := s.Columns[metric].At(span); has {
			return true
		}
	}
	return false
}

// Put stores a sample, for a source that has all of its figures.
func (s *Series) Put(span int, sample Sample, split bool) {
	if split {
		s.Set(Reads, span, float64(sample.Read.IOPS))
		s.Set(Writes, span, float64(sample.Write.IOPS))
	} else {
		s.Set(Requests, span, float64(sample.Rate().IOPS))
	}
	s.Set(ReadBytes, span, float64(sample.Read.Throughput))
	s.Set(WriteBytes, span, float64(sample.Write.Throughput))
	if sample.Wait > 0 || sample.Rate().IOPS == 0 {
		s.Set(Wait, span, float64(sample.Wait)/float64(time.Millisecond))
	}
	s.Set(Queue, span, sample.Queue)
	s.Set(Busy, span, sample.Busy)
}

// Len is the number of spans up to its last value.
func (s *Series) Len() (length int) {
	for _, column := range s.Columns {
		length = max(length, len(column))
	}
	for _, column := range s.Gauges {
		length = max(length, len(column))
	}
	return length
}

// Sum is the load of devices together. It has a gap wherever one of them has.
// It is nil if there is none or one is nil, and the series itself if there is one.
func Sum(parts ...*Series) *Series {
	sum := &Series{}
	for _, part := range parts {
		if part == nil {
			return nil
		}
		sum.Tie.Inferred = sum.Tie.Inferred || part.Tie.Inferred
	}
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	for span := range parts[0].Len() {
		for _, metric := range []Metric{Reads, Writes, ReadBytes, WriteBytes, Queue} {
			total, whole := 0.0, true
			for i := 0; i < len(parts) && whole; i++ {
				var value float64
				value, whole = parts[i].Columns[metric].At(span)
				total += value
			}
			if whole {
				sum.Set(metric, span, total)
			}
		}
		sum.addRequests(parts, span)
	}
	return sum
}

// addRequests weighs each part's latency by its requests.
func (s *Series) addRequests(parts []*Series, span int) {
	var requests, waited float64
	timed := true
	for _, part := range parts {
		own, counted := part.IOPS(span)
		if !counted {
			return
		}
		wait, ok := part.Latency(span)
		requests, waited, timed = requests+float64(own), waited+float64(own)*wait.Seconds()*1000, timed && (ok || own == 0)
	}
	if _, split := s.pair(Reads, Writes, span); !split {
		s.Set(Requests, span, requests)
	}
	if timed && requests > 0 {
		s.Set(Wait, span, waited/requests)
	}
}
