package history

import (
	"slices"
	"sort"
	"time"
)

// Timeline is all that was recorded of one host, each moment once.
type Timeline struct {
	Host  string
	Clock Clock
	// Spans ascend and do not overlap, and may differ in length. Time between them is a gap.
	Spans    []Span
	Restarts []time.Time
	Series   []*Series
	// Inputs name the files that it rests on, and Tools what recorded them.
	Inputs, Tools []string
	// Disputed are the inputs that gave way to another with different figures for the same time.
	Disputed []string
	// Notes say what was left out, assumed or inferred.
	Notes []string
}

// Tie says what a series is in its host. Without a host it has only Whole.
type Tie struct {
	// Device is the host's name for the block device, and empty if the series fits none.
	Device string
	// Whole is true of a whole disk, and false of a layer whose requests the disks count too.
	Whole bool
	// Inferred is true if the tie rests on a name or number that a restart can change.
	Inferred bool
}

// From is when the first span began. A timeline has at least one.
func (t *Timeline) From() time.Time { return t.Spans[0].Start() }

// To is when the last span ended.
func (t *Timeline) To() time.Time { return t.Spans[len(t.Spans)-1].End }

// Interval is the usual length of a span.
func (t *Timeline) Interval() time.Duration { return usualLength(t.Spans) }

// Covered is the time that has samples.
func (t *Timeline) Covered() (sum time.Duration) {
	for _, span := range t.Spans {
		sum += span.Length
	}
	return sum
}

// Index is that of the first span that ends after a moment, or the number of spans.
func (t *Timeline) Index(moment time.Time) int {
	return sort.Search(len(t.Spans), func(i int) bool { return t.Spans[i].End.After(moment) })
}

func (t *Timeline) find(test func(*Series) bool) *Series {
	if t == nil {
		return nil
	}
	if i := slices.IndexFunc(t.Series, test); i >= 0 {
		return t.Series[i]
	}
	return nil
}

// Of returns the series of one of the host's disks or other block devices, or nil.
func (t *Timeline) Of(device string) *Series {
	return t.find(func(s *Series) bool { return device != "" && s.Tie.Device == device })
}

// VM returns what the platform recorded of the VM as a whole, or nil.
func (t *Timeline) VM() *Series {
	return t.find(func(s *Series) bool { return s.Device.Slot == WholeVM })
}

// Total is the load of all whole disks, whatever they were called. Unlike Sum, it adds those that a span has.
func (t *Timeline) Total() *Series {
	total, disks := &Series{}, t.Disks()
	for span := range t.Spans {
		var sum Sample
		found := false
		for _, disk := range disks {
			if sample, ok := disk.Sample(span); ok {
				sum, found = sum.Plus(sample), true
			} else if disk.Partial(span) {
				found = false
				break
			}
		}
		if found {
			total.Put(span, sum, sum.Unsplit == 0)
		}
	}
	return total
}

// Disks returns the series of whole disks, tied or not. Their sum counts each request once.
func (t *Timeline) Disks() []*Series {
	return slices.DeleteFunc(slices.Clone(t.Series), func(s *Series) bool { return !s.Tie.Whole })
}
