// Package history is the model of load over time: what a source recorded of a
// host's devices, and the one timeline that all recordings of a host join into.
package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"sapwood/internal/base/units"
)

// Clock says what the times of a recording mean.
type Clock string

// The clocks.
const (
	// Local is the host's wall clock in an unknown zone. Such times are held in time.UTC.
	Local Clock = "local"
	// UTC is for true moments, where the host's zone is unknown.
	UTC Clock = "utc"
	// Zoned is for true moments, each in the zone of the host.
	Zoned Clock = "zoned"
)

// Format writes a time for JSON, with an offset only where the source gives one.
func (c Clock) Format(moment time.Time) string {
	if c == Local {
		return moment.Format("2006-01-02T15:04:05")
	}
	return moment.Format(time.RFC3339)
}

// Label names the clock in prose, as it was at a moment.
func (c Clock) Label(moment time.Time) string {
	switch c {
	case Local:
		return "the host's local time"
	case Zoned:
		return "the host's local time, UTC" + moment.Format("-07:00")
	}
	return "UTC"
}

// Span is the stretch of time that a sample is the mean of.
type Span struct {
	End    time.Time
	Length time.Duration
}

// Start is when the span began.
func (s Span) Start() time.Time { return s.End.Add(-s.Length) }

// Device is what a source calls a device. Any of its names may be missing.
type Device struct {
	// Name is the kernel's or the device mapper's: sdc, dm-3, vg-lv or hdisk0.
	Name string
	// Number is the major and minor number, as in 8:32.
	Number string
	// Stable outlasts a restart: a link under /dev/disk or its last element, a WWN, or a mapper's name.
	Stable string
	// Slot is where the platform has attached it.
	Slot Slot
	LUN  int
	// Until is set in a timeline, on a name that counts only up to a restart, or from one on if Since is.
	Since, Until time.Time
}

// Slot is a place in a VM, as its platform sees it.
type Slot string

// The slots. Only DataDisk has a LUN. AllDataDisks is for figures that were not split by it.
const (
	WholeVM      Slot = "vm"
	OSDisk       Slot = "os"
	DataDisk     Slot = "data"
	AllDataDisks Slot = "all-data"
)

// Label names the device in prose.
func (d Device) Label() string {
	if d.Parted() {
		return d.Called() + " " + d.Boot()
	}
	return d.Called()
}

// Called is its Label without the time in which that counts.
func (d Device) Called() string {
	slots := map[Slot]string{WholeVM: "the VM", OSDisk: "the OS disk", DataDisk: fmt.Sprint("LUN ", d.LUN), AllDataDisks: "all data disks"}
	return cmp.Or(d.Name, d.Stable, slots[d.Slot], d.Number)
}

// Parted reports whether a restart lies between it and the host's device of that name.
func (d Device) Parted() bool { return !d.Since.IsZero() || !d.Until.IsZero() }

// Boot says when the name of a Parted device counts.
func (d Device) Boot() string {
	if !d.Since.IsZero() {
		return "after the restart of " + d.Since.Format(minute)
	}
	return "before the restart of " + d.Until.Format(minute)
}

const minute = "2006-01-02 15:04"

// Machine is what a source says of whose load it has. Empty fields are unknown.
type Machine struct {
	// Host is the system's own name.
	Host string
	// VM is the platform's name for it, within Account and Group.
	VM, Account, Group string
}

// Name is the best that there is.
func (m Machine) Name() string { return cmp.Or(m.Host, m.VM) }

// Recording is what one source holds of one machine.
type Recording struct {
	Machine Machine
	// Kind is the format in prose. Input names the file; the loader fills it in.
	Kind, Input string
	// Tool is what recorded it, in one word, where Kind is not that.
	Tool  string
	Clock Clock
	// Zone is the host's, if the user gave it.
	Zone *time.Location
	// Dating is set where a date can be read in more than one order.
	Dating *Dating
	// Spans may come in any order. Time between them is a gap.
	Spans []Span
	// Restarts are the moments at which the host started, or was first seen after it did.
	Restarts []time.Time
	// Booted is the true moment of the last start before it, if the source has that.
	Booted time.Time
	Series []*Series
	// Notes say what the reader left out or assumed, as that the file is cut short.
	Notes []string

	byDevice map[Device]*Series
}

// Add appends a span, and returns its index.
func (r *Recording) Add(end time.Time, length time.Duration) int {
	r.Spans = append(r.Spans, Span{end, length})
	return len(r.Spans) - 1
}

// Of returns a device's series, which it starts if there is none.
func (r *Recording) Of(device Device) *Series {
	if r.byDevice == nil {
		r.byDevice = map[Device]*Series{}
	}
	if r.byDevice[device] == nil {
		r.byDevice[device] = &Series{Device: device}
		r.Series = append(r.Series, r.byDevice[device])
	}
	return r.byDevice[device]
}

// The most that one recording may hold. MaxReadings is spans times devices: a quarter by the minute for 60.
const (
	MaxSpans    = 1_000_000
	MaxDevices  = 10_000
	MaxReadings = 8_100_000
)

// ErrTooLarge refuses a recording past those limits.
var ErrTooLarge = fmt.Errorf("it is past the limit of %s intervals, %s devices or %s readings: give a shorter time or a longer interval",
	units.Grouped(MaxSpans), units.Grouped(MaxDevices), units.Grouped(MaxReadings))

// CheckSize is for a reader to call before it sets the values of another span or device.
// beside counts the readings of the input's other recordings.
func (r *Recording) CheckSize(beside ...int) error {
	readings := len(r.Spans) * len(r.Series)
	for _, count := range beside {
		readings += count
	}
	if len(r.Spans) > MaxSpans || len(r.Series) > MaxDevices || readings > MaxReadings {
		return ErrTooLarge
	}
	return nil
}

// usualLength is the median.
func usualLength(spans []Span) time.Duration {
	if len(spans) == 0 {
		return 0
	}
	lengths := make([]time.Duration, len(spans))
	for i, span := range spans {
		lengths[i] = span.Length
	}
	slices.Sort(lengths)
	return lengths[len(lengths)/2]
}
