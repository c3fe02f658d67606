// Package safile reads the disks in sysstat's binary data files, saDD, in their
// three formats and both byte orders. The layouts are those of sysstat's sa.h,
// sa_conv.h and rd_stats.h.
package safile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"sapwood/internal/model/history"
)

// Kind names the format, and Tool what users know it by.
const (
	Kind = "sysstat's data file"
	Tool = "sar"
)

// ErrNoDisks says that the collector was not asked for them.
var ErrNoDisks = errors.New("this file of sysstat holds no disks: add -S DISK to SADC_OPTIONS in /etc/sysconfig/sysstat or /etc/sysstat/sysstat")

// Starts reports whether a file is one of sysstat's, in any format.
func Starts(head []byte) bool { return orderOf(head) != nil }

// The types of record. Those above hold only extra structures.
const (
	statsRecord = 1 + iota
	restartRecord
	lastStatsRecord
	commentRecord
	lastType = 15
)

// record is the head of one.
type record struct {
	kind   byte
	moment time.Time
	// uptime is in hundredths of a second.
	uptime uint64
	extras bool
}

// Read returns the load between each two records. A file that is cut short or damaged gives what comes before.
func Read(text io.Reader) ([]*history.Recording, error) {
	f := &file{text: bufio.NewReaderSize(text, 64<<10)}
	if err := f.readHeader(); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(f.activities, func(a activity) bool { return a.id == diskActivity })
	if at < 0 {
		return nil, ErrNoDisks
	}
	if !f.activities[at].readable() {
		return nil, errors.New(`this file of sysstat keeps its disks in a way that sapwood does not know: give what "sadf -d FILE -- -d -p" prints on its host`)
	}
	r := &recorder{Recording: &history.Recording{Machine: history.Machine{Host: f.host}, Kind: Kind, Tool: Tool, Clock: history.Zoned}, series: map[identity]*history.Series{}}
	for f.more() {
		switch head := f.readRecord(); {
		case f.err != nil:
		case head.kind == restartRecord:
			if f.skipRestart(head); len(r.Restarts) < history.MaxDevices {
				r.Restarts, r.before = append(r.Restarts, head.moment), nil
			}
		case head.kind == commentRecord:
			if f.skip(1, 64); head.extras {
				f.skipExtras()
			}
		default:
			if head.extras {
				f.skipExtras()
			}
			if head.kind != statsRecord && head.kind != lastStatsRecord {
				continue
			}
			if disks := f.readStats(r.spare[:0]); f.err == nil {
				f.err = r.add(head, disks, f.longIs32)
			}
		}
	}
	switch {
	case errors.Is(f.err, history.ErrTooLarge):
		return nil, f.err
	case errors.Is(f.err, io.ErrUnexpectedEOF):
		r.Notes = []string{"It is cut short, and gives what it holds up to there."}
	case f.err != nil:
		r.Notes = []string{fmt.Sprintf("It is damaged (%s), and gives what it holds up to there.", f.err)}
	}
	return []*history.Recording{r.Recording}, nil
}

func (f *file) more() bool {
	if f.err == nil {
		if _, f.err = f.text.Peek(1); errors.Is(f.err, io.EOF) {
			f.err = nil
			return false
		}
	}
	return f.err == nil
}

func (f *file) readRecord() (head record) {
	var seconds uint64
	var clock []byte
	if f.format == format2175 {
		from := f.take(f.recordSize)
		head.uptime, seconds, clock = f.order.Uint64(from), f.order.Uint64(from[8:]), from[f.record.size():]
		head.extras = f.record.ints > 0 && f.intAt(from, f.record.size()-4*f.record.ints) != 0
	} else {
		// These count in the kernel's ticks for users, which are hundredths too.
		from := f.take(48)
		head.uptime, seconds, clock = f.order.Uint64(from[16:]), f.longAt(from, 32), from[40:]
	}
	head.kind = clock[0]
	f.require(head.kind > 0 && head.kind <= lastType && clock[1] < 24 && clock[2] < 60 && clock[3] <= 60 && seconds < 1<<33)
	head.moment = f.inZone(int64(seconds), 3600*int(clock[1])+60*int(clock[2])+int(clock[3]))
	return head
}

// inZone finds the host's offset from UTC by the time of day that its clock showed. That leaves
// +14:00 and -10:00 alike, which the header's date tells apart. Later records stay on that side.
func (f *file) inZone(seconds int64, local int) time.Time {
	const day, quarter, nearestWest, furthestEast = 24 * 3600, 15 * 60, 12 * 3600, 14 * 3600
	offset := (local - int(seconds%day) + day + quarter/2) % day / quarter * quarter
	begunOn := func(offset int) bool { return time.Unix(f.begun+int64(offset), 0).UTC().Day() == f.day }
	switch {
	case f.zone != nil:
		if offset-f.offset > day/2 {
			offset -= day
		}
	case offset > furthestEast, offset >= nearestWest && begunOn(offset-day), offset == furthestEast && !begunOn(offset):
		offset -= day
	}
	if f.zone == nil || offset != f.offset {
		f.zone, f.offset = time.FixedZone("", offset), offset
	}
	return time.Unix(seconds, 0).In(f.zone)
}

func (f *file) skipRestart(head record) {
	if f.format == format2175 {
		if f.take(4); head.extras {
			f.skipExtras()
		}
	}
	for i := 0; i < f.volatile && f.require(f.volatile <= maxActivities); i++ {
		from := f.take(20)
		id, items := f.intAt(from, 0), f.intAt(from, 8)
		if at := slices.IndexFunc(f.activities, func(a activity) bool { return a.id == id }); at >= 0 && items > 0 {
			f.activities[at].items = items
		}
	}
}

func (f *file) readStats(disks []counters) []counters {
	for _, a := range f.activities {
		if a.counted {
			a.items = f.intAt(f.take(4), 0)
		}
		if !f.require(a.items >= 0 && a.items <= maxItems) {
			break
		}
		if a.id != diskActivity || !a.readable() {
			f.skip(a.items*a.parts, a.size)
			continue
		}
		for i := 0; i < a.items && f.require(len(disks) < 2*history.MaxDevices); i++ {
			// The older formats keep empty places for disks to come.
			if disk := f.disk(a); disk.major+disk.minor > 0 {
				disks = append(disks, disk)
			}
		}
	}
	return disks
}

type recorder struct {
	*history.Recording
	series map[identity]*history.Series
	last   record
	before map[identity]counters
	spare  []counters
}

func (r *recorder) add(head record, disks []counters, longIs32 bool) error {
	// The time since boot gives the length, as it does for sar: the clock may have been set.
	length := time.Duration(min(head.uptime-r.last.uptime, 1<<32)) * 10 * time.Millisecond
	if r.before != nil && head.uptime < r.last.uptime {
		r.Restarts, r.before = append(r.Restarts, head.moment.Add(-time.Duration(min(head.uptime, 1<<32))*10*time.Millisecond)), nil
	}
	if r.before == nil {
		r.before = map[identity]counters{}
	} else if length > 0 {
		span := r.Add(head.moment, max(length.Round(time.Second), time.Second))
		for _, disk := range disks {
			before, seen := r.before[disk.identity]
			if sample, ok := disk.since(before, length, longIs32); seen && ok {
				series := r.seriesOf(disk.identity, disks)
				if err := r.CheckSize(); err != nil {
					return err
				}
				series.Put(span, sample, false)
			}
		}
	}
	clear(r.before)
	for _, disk := range disks {
		r.before[disk.identity] = disk
	}
	r.last, r.spare = head, disks
	return r.CheckSize()
}

// seriesOf goes by the number alone for the paths to one disk, which share its WWN.
func (r *recorder) seriesOf(id identity, disks []counters) *history.Series {
	if r.series[id] == nil {
		named := id
		if slices.ContainsFunc(disks, func(other counters) bool {
			return other.identity != id && other.wwn == id.wwn && other.partition == id.partition
		}) {
			named.wwn = [2]uint64{}
		}
		r.series[id] = r.Of(named.device())
	}
	return r.series[id]
}
