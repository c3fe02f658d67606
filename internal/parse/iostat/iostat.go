// Package iostat reads what sysstat's iostat and sar -d, and AIX's iostat -D,
// print about disks.
package iostat

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sapwood/internal/measure"
	"sapwood/internal/parse/pasted"
	"sapwood/internal/units"
)

// ErrNoResult says that the text holds no table of disks.
var ErrNoResult = errors.New("no output of iostat or sar -d")

// MaxReadings bounds the intervals of a file times its devices.
const MaxReadings = 1_000_000

// maxJSONSize is lower than the limit on text, since JSON is decoded from copies.
const maxJSONSize = 64 * units.MiB

var errTooManyReadings = fmt.Errorf("its reports times its devices are past the limit of %s readings: cut out the slow phase, or record at a longer interval",
	units.Grouped(MaxReadings))

// Parse returns a run for each call of the tool that the text holds.
func Parse(text []byte) ([]measure.Run, error) {
	var calls []*call
	var err error
	switch {
	case pasted.Mentions(text, `"sysstat"`):
		if len(text) > int(maxJSONSize) {
			return nil, fmt.Errorf("larger than the limit of %s for iostat's JSON: record it as text", maxJSONSize)
		}
		calls, err = readJSON(pasted.AllLines(text))
	case pasted.Mentions(text, "avgserv", "qfull"):
		calls, err = readAIX(pasted.Lines(text))
	case pasted.Mentions(text, "Device", "DEV"):
		calls, err = readTables(pasted.Lines(text))
	default:
		return nil, ErrNoResult
	}
	if err != nil {
		return nil, err
	}
	var runs []measure.Run
	room := MaxReadings
	for _, c := range calls {
		if len(c.reports) == 0 {
			continue
		}
		run, err := c.run(room)
		if err != nil {
			return nil, err
		}
		runs, room = append(runs, run), room-len(run.Devices)*len(run.Samples)
	}
	if len(runs) == 0 {
		return nil, ErrNoResult
	}
	return runs, nil
}

// call is what one call of a tool printed.
type call struct {
	tool    measure.Tool
	host    string
	reports []*report
	// whole is true if the output was seen from its start.
	whole bool
	// command is what a command line above the output tells.
	command command
	notes   []string
}

// report is the readings of one interval.
type report struct {
	ended clock
	// began is known where the tool prints it. Otherwise it is the end of the report before.
	began    clock
	readings []reading
}

// reading is one device in one report.
type reading struct {
	name      string
	sample    measure.Sample
	queueFull float64
	errors    int64
}

// clock is a time of day. Dates come in too many orders to be read, and are not needed.
type clock struct {
	at    time.Duration
	known bool
}

var clockPattern = regexp.MustCompile(`(?i)(?:^|[\sT])(\d\d?):(\d\d):(\d\d)(?:\s*([AP])M\b)?`)

func clockIn(text string) clock {
	match := clockPattern.FindStringSubmatch(text)
	if match == nil {
		return clock{}
	}
	var parts [3]int
	for i := range parts {
		parts[i], _ = strconv.Atoi(match[i+1])
	}
	if match[4] != "" {
		if parts[0] %= 12; strings.EqualFold(match[4], "P") {
			parts[0] += 12
		}
	}
	return clock{time.Duration(parts[0]*3600+parts[1]*60+parts[2]) * time.Second, true}
}

// since is 0 if either time is unknown.
func (c clock) since(earlier clock) time.Duration {
	const day = 24 * time.Hour
	if !c.known || !earlier.known {
		return 0
	}
	return (c.at - earlier.at + day) % day
}

// command is what the arguments of iostat say.
type command struct {
	interval time.Duration
	// skipsFirst is -y, which leaves out the report since boot.
	skipsFirst bool
}

var commandLine = regexp.MustCompile(`(?:^|[\s/$#])iostat\s+(-\w.*)`)

func commandIn(line string) (command, bool) {
	if !strings.Contains(line, "iostat") {
		return command{}, false
	}
	match := commandLine.FindStringSubmatch(line)
	if match == nil {
		return command{}, false
	}
	var found command
	for word := range strings.FieldsSeq(match[1]) {
		if seconds, err := strconv.ParseUint(word, 10, 16); err == nil && found.interval == 0 {
			found.interval = time.Duration(seconds) * time.Second
		}
		found.skipsFirst = found.skipsFirst || word[0] == '-' && !strings.HasPrefix(word, "--") && strings.Contains(word, "y")
	}
	return found, true
}

// sinceBoot says how many reports to drop for being averages since boot.
func (c *call) sinceBoot() int {
	switch {
	case c.tool == measure.Sar || c.command.skipsFirst:
		return 0
	case c.tool == measure.AIXIostat && (len(c.reports) > 1 || c.command.interval > 0):
		return 0 // given an interval, AIX prints no such report
	case len(c.reports) == 1 && (!c.whole || c.tool == measure.AIXIostat):
		c.notes = append(c.notes, "The one report may be the average since boot, which says little about any slow phase.")
		return 0
	}
	c.notes = append(c.notes, "The first report is left out: iostat makes it the average since boot.")
	return 1
}

// No disk comes near these. A counter that started anew gives such figures.
const (
	absurdIOPS       units.IOPS       = 1e8
	absurdThroughput units.Throughput = 1e12
)

func reset(r reading) bool {
	s := r.sample
	return s.Rate().IOPS > absurdIOPS || s.Rate().Throughput > absurdThroughput || s.Queue > 1e7 ||
		min(s.Read.IOPS, s.Write.IOPS, s.Unsplit) < 0 || min(s.Read.Throughput, s.Write.Throughput) < 0
}

// run refuses more readings than there is room for.
func (c *call) run(room int) (measure.Run, error) {
	var devices []measure.Device
	index := map[string]int{}
	for _, r := range c.reports {
		for _, reading := range r.readings {
			if _, seen := index[reading.name]; !seen {
				index[reading.name] = len(devices)
				// A copy of the name lets go of the whole text.
				devices = append(devices, deviceNamed(strings.Clone(reading.name)))
			}
		}
	}
	switch {
	case len(devices) > measure.MaxDevices:
		return measure.Run{}, measure.ErrTooManyDevices
	case len(devices)*len(c.reports) > room:
		return measure.Run{}, errTooManyReadings
	}
	for i := range devices {
		devices[i].Samples = slices.Grow(devices[i].Samples, len(c.reports))
	}
	var at time.Duration
	resets := 0
	for i := c.sinceBoot(); i < len(c.reports); i++ {
		r, interval := c.reports[i], c.interval(i)
		at += cmp.Or(interval, time.Second)
		if slices.ContainsFunc(r.readings, reset) {
			resets++
			continue
		}
		// With -z, a device that has no row was idle.
		for j := range devices {
			devices[j].Samples = append(devices[j].Samples, measure.Sample{At: at, Interval: interval})
		}
		for _, reading := range r.readings {
			device := &devices[index[reading.name]]
			reading.sample.At, reading.sample.Interval = at, interval
			device.Samples[len(device.Samples)-1] = reading.sample
			device.QueueFull += reading.queueFull / float64(len(c.reports))
			device.Errors += reading.errors
		}
	}
	if resets > 0 {
		c.notes = append(c.notes, fmt.Sprintf("Reports left out because a counter started anew: %d.", resets))
	}
	if len(devices) > 0 && !slices.ContainsFunc(devices, func(d measure.Device) bool { return !d.Stacked }) {
		c.notes = append(c.notes, "No row is that of a whole disk, so each row is taken for one. Rows that lie on each other count twice in the sum.")
		for i := range devices {
			devices[i].Stacked = false
		}
	}
	run := measure.Observed(c.tool, devices)
	run.Notes = c.notes
	if run.Name = c.host; c.host != "" {
		run.Hosts = []string{c.host}
	}
	return run, nil
}

// interval is the length of a report, and 0 if nothing states it.
func (c *call) interval(i int) time.Duration {
	r := c.reports[i]
	switch {
	case r.began.known:
		return r.ended.since(r.began)
	case i > 0:
		return cmp.Or(r.ended.since(c.reports[i-1].ended), c.command.interval)
	case len(c.reports) > 1:
		return c.interval(1)
	}
	return c.command.interval
}

var numberedDevice = regexp.MustCompile(`^dev(\d+)-(\d+)$`)

// deviceNamed gives a SCSI disk that sar names by number its kernel name.
func deviceNamed(name string) measure.Device {
	match := numberedDevice.FindStringSubmatch(name)
	if match == nil {
		return measure.Device{Name: name, Stacked: measure.StackedName(name)}
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	// The kernel's list of devices gives SCSI disks these majors, and sixteen minors each.
	const xen, extended = 202, 259
	block := slices.Index([]int{8, 65, 66, 67, 68, 69, 70, 71, 128, 129, 130, 131, 132, 133, 134, 135}, major)
	if block < 0 || minor%16 != 0 {
		return measure.Device{Name: name, Stacked: major != extended && (major != xen || minor%16 != 0)}
	}
	letters := ""
	for n := block*16 + minor%256/16 + minor/256*256; n >= 0; n = n/26 - 1 {
		letters = string(rune('a'+n%26)) + letters
	}
	return measure.Device{Name: "sd" + letters}
}

func milliseconds(number float64) time.Duration {
	return time.Duration(min(max(number, 0), 1e9) * float64(time.Millisecond))
}
