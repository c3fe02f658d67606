package nmon

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/model/history"
)

// section is a tag without the number that continues it on further lines.
type section string

const (
	requests section = "DISKXFER"
	readKiB  section = "DISKREAD"
	writeKiB section = "DISKWRITE"
	busy     section = "DISKBUSY"

	// AIX's. DISKSERV is the mean of the two service times in some releases, and their sum in others.
	aixReads     section = "DISKRXFER"
	service      section = "DISKSERV"
	readService  section = "DISKREADSERV"
	writeService section = "DISKWRITESERV"
	queueTime    section = "DISKWAIT"

	// Linux's, with -D and for the groups of -g. A group's time is that of all its requests.
	linuxReads     section = "DISKREADS"
	groupReads     section = "DGREADS"
	groupWrites    section = "DGWRITES"
	groupReadTime  section = "DGREADSERV"
	groupWriteTime section = "DGWRITESERV"
)

var sections = map[section]bool{
	requests: true, readKiB: true, writeKiB: true, busy: true,
	aixReads: true, "DISKRIO": true, service: true, readService: true, writeService: true, queueTime: true,
	linuxReads: true, groupReads: true, groupWrites: true, groupReadTime: true, groupWriteTime: true,
}

// column returns the first of the sections that a device has.
func (r *reader) column(device string, choices ...section) history.Column {
	for _, s := range choices {
		if c := r.columns[columnKey{s, device}]; c != nil && c.Column != nil {
			return c.Column
		}
	}
	return nil
}

func (r *reader) file() (File, error) {
	file := File{
		Host: cmp.Or(r.about["host"], r.about["NodeName"]), AIX: r.about["AIX"] != "" || strings.HasPrefix(r.about["build"], "AIX"),
		DiskSizes: r.sizes,
	}
	for _, command := range layoutCommands {
		if output := r.output(command.label); output != "" {
			file.Layout = append(file.Layout, Quoted{command.typed, output})
		}
	}
	// Linux writes 10:24.25.
	file.Started, _ = time.Parse(clockLayout, strings.Replace(r.about["time"], ".", ":", 1)+" "+r.about["date"])
	recording := &history.Recording{Machine: history.Machine{Host: file.Host}, Kind: Kind, Tool: "nmon", Clock: history.Local, Notes: r.notes()}
	if booted, ok := r.booted(file.Started); ok {
		recording.Restarts = append(recording.Restarts, booted)
	}
	snapshots := r.addSpans(recording, file)
	numbers, mapped := r.names()
	groupOf, perSecond := r.loneGroups(), r.groupTimesArePerSecond()
	slices.Sort(r.devices)
	for _, name := range slices.Compact(r.devices) {
		if r.column(name, requests, readKiB) == nil || len(snapshots) == 0 {
			continue
		}
		device := history.Device{Name: name, Number: numbers[name], Stable: mapped[name]}
		if file.AIX { // where a disk keeps its name for good
			device.Stable = name
		}
		series := recording.Of(device)
		if err := recording.CheckSize(); err != nil {
			return file, err
		}
		r.putRates(series, snapshots)
		r.putServiceTimes(series, snapshots)
		if group, ok := groupOf[name]; ok {
			r.putGroupTimes(series, group, snapshots, recording.Spans, perSecond)
		}
	}
	if len(recording.Series) > 0 {
		file.Recording = recording
	}
	return file, nil
}

func (r *reader) notes() (notes []string) {
	switch planned, _ := strconv.Atoi(r.about["snapshots"]); {
	case r.cut:
		notes = append(notes, fmt.Sprintf("The file is cut short in snapshot %d.", len(r.ended)))
	case len(r.ended) < planned && planned < 9_999_999: // which stands for no end
		notes = append(notes, fmt.Sprintf("The file ends after %d of %d snapshots: it is cut short, or nmon was stopped or still ran.", len(r.ended), planned))
	}
	for _, rows := range r.early {
		r.torn += len(rows)
	}
	if r.torn > 0 {
		notes = append(notes, "Left out: "+prose.Count(r.torn, "damaged line")+".")
	}
	return notes
}

// addSpans returns the snapshot of each span.
func (r *reader) addSpans(recording *history.Recording, file File) (snapshots []int) {
	seconds, _ := strconv.ParseUint(r.about["interval"], 10, 20)
	interval, before := time.Duration(seconds)*time.Second, file.Started
	for i, ended := range r.ended {
		if ended.IsZero() {
			continue
		}
		length := ended.Sub(before)
		known := !before.IsZero()
		before = ended
		// Linux takes its first snapshot at once, of little but its own start.
		if i == 0 && (known && length < interval/2 || !file.AIX && len(r.ended) > 1) {
			continue
		}
		// Any other step is a lost snapshot, or the clock was set.
		if !known || length <= 0 || interval > 0 && length > interval*3/2 {
			length = interval
		}
		if length > 0 {
			recording.Add(ended, length)
			snapshots = append(snapshots, i)
		}
	}
	return snapshots
}

// valueAt is NaN for a gap, which all arithmetic hands on.
func valueAt(c history.Column, i int) float64 {
	if value, ok := c.At(i); ok {
		return value
	}
	return math.NaN()
}

func (r *reader) putRates(s *history.Series, snapshots []int) {
	name := s.Device.Name
	all, reads := r.column(name, requests), r.column(name, aixReads, "DISKRIO", linuxReads)
	read, written, percent := r.column(name, readKiB), r.column(name, writeKiB), r.column(name, busy)
	for span, i := range snapshots {
		if reading, split := reads.At(i); split {
			s.Set(history.Reads, span, reading)
			s.Set(history.Writes, span, max(0, valueAt(all, i)-reading))
		} else {
			s.Set(history.Requests, span, valueAt(all, i))
		}
		s.Set(history.ReadBytes, span, valueAt(read, i)*float64(units.KiB))
		s.Set(history.WriteBytes, span, valueAt(written, i)*float64(units.KiB))
		s.Set(history.Busy, span, min(1, valueAt(percent, i)/100))
	}
}

func (r *reader) putServiceTimes(s *history.Series, snapshots []int) {
	name := s.Device.Name
	read, write, both, queue := r.column(name, readService), r.column(name, writeService), r.column(name, service), r.column(name, queueTime)
	for span, i := range snapshots {
		queued, _ := queue.At(i)
		if read == nil && write == nil {
			s.Set(history.Wait, span, valueAt(both, i)+queued)
		}
		s.Set(history.ReadWait, span, valueAt(read, i)+queued)
		s.Set(history.WriteWait, span, valueAt(write, i)+queued)
	}
}

// loneGroups gives a disk the group that holds it alone, as each of "-g auto" does.
func (r *reader) loneGroups() map[string]string {
	groupOf := map[string]string{}
	for group, disks := range r.groups {
		if len(disks) == 1 {
			groupOf[disks[0]] = max(groupOf[disks[0]], group)
		}
	}
	return groupOf
}

// groupTimesArePerSecond tells 16n from releases that give the whole milliseconds of an interval under the same title.
func (r *reader) groupTimesArePerSecond() bool {
	for key, c := range r.columns {
		if (key.section == groupReadTime || key.section == groupWriteTime) &&
			slices.ContainsFunc(c.Column, func(value float32) bool { return float64(value) > math.Floor(float64(value)) }) {
			return true
		}
	}
	return false
}

func (r *reader) putGroupTimes(s *history.Series, group string, snapshots []int, spans []history.Span, perSecond bool) {
	reads, writes := r.column(group, groupReads), r.column(group, groupWrites)
	readTime, writeTime := r.column(group, groupReadTime), r.column(group, groupWriteTime)
	for span, i := range snapshots {
		seconds := 1.0
		if !perSecond {
			seconds = spans[span].Length.Seconds()
		}
		reading, writing := valueAt(readTime, i)/seconds, valueAt(writeTime, i)/seconds
		s.Set(history.ReadWait, span, reading/valueAt(reads, i))
		s.Set(history.WriteWait, span, writing/valueAt(writes, i))
		s.Set(history.Wait, span, (reading+writing)/(valueAt(reads, i)+valueAt(writes, i)))
		s.Set(history.Queue, span, (reading+writing)/1000)
	}
}
