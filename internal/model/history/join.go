package history

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
)

// Layout is what joining needs of the host. Its zero value is no host.
type Layout struct {
	// Seen is when the host's devices had the names that Find knows, and Booted when it had last started. Either may be zero.
	Seen, Booted time.Time
	// Offsets are the moments from which its clock had each offset from UTC, if they are known.
	Offsets []time.Time
	// Find says what a device of a recording is in the host. Its Tie is Inferred unless a stable name led to it.
	Find func(*Recording, Device) Tie
}

const mostNamed = 5

func (r *Recording) source() string { return cmp.Or(r.Input, r.Kind) }

// Join makes the timeline of one machine's recordings, tied to no host. It is nil if they hold no span.
func Join(recordings ...*Recording) *Timeline { return Layout{}.Join(recordings...) }

// Join makes the timeline of the host. Where recordings overlap, the one with
// the shorter interval counts, and the others add what it lacks.
func (host Layout) Join(given ...*Recording) *Timeline {
	t := &Timeline{}
	var recordings []*Recording
	for _, r := range given {
		for _, note := range r.Notes {
			t.Notes = lists.AppendNew(t.Notes, r.source()+": "+note)
		}
		if slices.ContainsFunc(r.Spans, func(span Span) bool { return span.Length > 0 }) {
			recordings = append(recordings, new(*r))
		}
	}
	if len(recordings) == 0 {
		return nil
	}
	t.Notes = append(t.Notes, settleDates(recordings)...)
	named := givenOffsets(recordings)
	if host.Offsets == nil {
		host.Offsets = named
	}
	known := zonesOf(recordings, host)
	var unused []string
	recordings, t.Clock, unused = oneClock(recordings, known, named != nil)
	if t.Notes = append(t.Notes, unused...); t.Clock == Zoned && host.Offsets == nil {
		t.Notes = append(t.Notes, known.doubts(recordings)...)
	}
	for _, r := range recordings {
		t.Host, t.Inputs, t.Tools = cmp.Or(t.Host, r.Machine.Name()), lists.AppendNew(t.Inputs, r.source()), lists.AppendNew(t.Tools, cmp.Or(r.Tool, r.Kind))
		if t.Restarts = append(t.Restarts, r.Restarts...); !r.Booted.IsZero() && t.Clock == Zoned && r.Booted.Sub(host.Booted).Abs() > time.Minute {
			t.Restarts = append(t.Restarts, known.local(r.Booted))
		}
	}
	sortByWorth(recordings)
	for _, r := range recordings {
		t.cover(r.ordered())
	}
	j := &joining{Timeline: t, host: host, series: map[seriesKey]*Series{}, room: maxCells, namings: make([]naming, len(t.Spans))}
	j.placeHost(known)
	// What can be tied to the host goes first, in case that there is no room for the rest.
	for _, current := range []bool{true, false} {
		for _, r := range recordings {
			j.take(r, current)
		}
	}
	j.foldPaths()
	j.findDisks()
	j.explain()
	t.Restarts = lists.Filter(t.Restarts, t.From().Before) // nmon tells of the last one, however long ago
	return t
}

// sortByWorth puts short intervals first, and of equal ones those with true moments.
func sortByWorth(recordings []*Recording) {
	intervals := map[*Recording]time.Duration{}
	for _, r := range recordings {
		intervals[r] = usualLength(r.Spans).Round(time.Second)
	}
	slices.SortStableFunc(recordings, func(a, b *Recording) int {
		return cmp.Or(cmp.Compare(intervals[a], intervals[b]), cmp.Compare(b.Clock, a.Clock), a.Spans[0].End.Compare(b.Spans[0].End),
			len(b.Series)-len(a.Series), cmp.Compare(a.Input, b.Input))
	})
}

// maxCells bounds a timeline's spans times its series.
const maxCells = 2 * MaxReadings

// naming is a set of the kinds of name under which a span has disks. One disk under two kinds would count twice.
type naming uint8

const (
	byHost naming = 1 << iota
	bySlot
	byStableName
	byKernelName
	byNumber
)

// seriesKey is equal for the series of recordings that are one device.
type seriesKey struct {
	naming naming
	name   string
	// boot counts the restarts before, for a name that does not outlast one.
	boot int
}

type joining struct {
	*Timeline
	host   Layout
	series map[seriesKey]*Series
	// boot is that in which the host was seen, or -1 if that cannot be told.
	boot    int
	room    int
	namings []naming
	// What was left out or not tied, for the notes.
	crowded, twice, renamed []string
}

// bootAt counts the restarts up to a moment.
func (j *joining) bootAt(moment time.Time) int {
	return sort.Search(len(j.Restarts), func(i int) bool { return j.Restarts[i].After(moment) })
}

// placeHost settles the restarts, and finds between which of them the host was seen.
func (j *joining) placeHost(known zones) {
	// A tool notes a restart once it runs, so sources differ by minutes. No zone is further from UTC than widest.
	const sameRestart, widest = 5 * time.Minute, 14 * time.Hour
	seen, booted, doubt := j.host.Seen, j.host.Booted, time.Duration(0)
	switch {
	case j.Clock == Local && len(known) > 0:
		seen, booted = seen.Add(offsetOf(known.local(seen))).UTC(), booted.Add(offsetOf(known.local(booted))).UTC()
	case j.Clock == Local:
		doubt = widest
	case j.Clock == Zoned:
		booted = known.local(booted)
	}
	near := func(moment time.Time, within time.Duration) func(time.Time) bool {
		return func(restart time.Time) bool { return restart.Sub(moment).Abs() < within }
	}
	slices.SortFunc(j.Restarts, time.Time.Compare)
	j.Restarts = slices.CompactFunc(j.Restarts, func(a, b time.Time) bool { return near(a, sameRestart)(b) })
	switch {
	case !j.host.Booted.IsZero():
		if !slices.ContainsFunc(j.Restarts, near(booted, doubt+sameRestart)) && booted.After(j.From()) {
			j.Restarts = slices.Insert(j.Restarts, j.bootAt(booted), booted)
		}
		j.boot = j.bootAt(booted.Add(doubt + sameRestart))
	case j.host.Seen.IsZero():
		j.boot = len(j.Restarts)
	case slices.ContainsFunc(j.Restarts, near(seen, doubt)):
		j.boot = -1
	default:
		j.boot = j.bootAt(seen)
	}
}

// identify says which series of the timeline a device is during one boot.
func (j *joining) identify(device Device, tie Tie, boot int) (seriesKey, Tie) {
	if tie.Device != "" && (!tie.Inferred || boot == j.boot) {
		return seriesKey{byHost, tie.Device, j.boot}, tie
	}
	whole := Tie{Whole: tie.Whole || tie.Device == "" && !Stacked(device.printed())}
	switch {
	case device.Slot != "":
		return seriesKey{bySlot, Device{Slot: device.Slot, LUN: device.LUN}.Label(), j.boot}, Tie{Whole: device.Slot == OSDisk || device.Slot == DataDisk}
	case device.StableName() != "":
		return seriesKey{byStableName, device.StableName(), j.boot}, whole
	case device.Name != "":
		return seriesKey{byKernelName, device.Name, boot}, whole
	}
	return seriesKey{byNumber, device.Number, boot}, whole
}

// take adds a recording's values: those that count in the host's own boot, or else the others.
func (j *joining) take(r *Recording, current bool) {
	if !current && len(j.Restarts) == 0 {
		return
	}
	for moves := j.moves(r.ordered()); len(moves) > 0; {
		bootOf := func(m move) int { return j.bootAt(j.Spans[m.to].End.Add(-time.Nanosecond)) }
		boot := bootOf(moves[0])
		count := sort.Search(len(moves), func(i int) bool { return bootOf(moves[i]) > boot })
		var added naming
		for _, from := range r.Series {
			var found Tie
			if j.host.Find != nil {
				found = j.host.Find(r, from.Device)
			}
			key, tie := j.identify(from.Device, found, boot)
			if (key.boot == j.boot) != current {
				continue
			}
			if found.Device != "" && tie.Device == "" {
				j.renamed = lists.AppendNew(j.renamed, from.Device.Label())
			}
			if j.contradicts(j.series[key], from, r.Spans, moves[:count]) {
				j.Disputed = lists.AppendNew(j.Disputed, r.source())
			}
			if j.add(from, key, tie, moves[:count]) && tie.Whole {
				added |= key.naming
			}
		}
		for _, m := range moves[:count] {
			j.namings[m.to] |= added
		}
		moves = moves[count:]
	}
}

// contradicts reports whether a series has other figures than the timeline for the very same spans.
func (j *joining) contradicts(held, from *Series, spans []Span, moves []move) bool {
	if held == nil {
		return false
	}
	var apart, all units.Throughput
	for _, m := range moves {
		first, has := held.Throughput(m.to)
		if second, ok := from.Throughput(m.from); has && ok && spans[m.from].End.Equal(j.Spans[m.to].End) && spans[m.from].Length == j.Spans[m.to].Length {
			apart, all = apart+max(first-second, second-first), all+max(first, second)
		}
	}
	return apart > all/4+units.MiBps
}

// add reports whether the series gave the timeline any load.
func (j *joining) add(from *Series, key seriesKey, tie Tie, moves []move) bool {
	loads := moves
	named := func(m move) bool { return j.namings[m.to] != 0 && j.namings[m.to]&key.naming == 0 }
	if tie.Whole && slices.ContainsFunc(moves, named) {
		loads, j.twice = slices.DeleteFunc(slices.Clone(moves), named), lists.AppendNew(j.twice, from.Device.Label())
	}
	if len(loads)+len(from.Gauges) == 0 {
		return false
	}
	into, length := j.series[key], len(j.Spans)
	if key.boot != j.boot && key.boot < len(j.Restarts) {
		length = j.Index(j.Restarts[key.boot])
	}
	if into == nil {
		if length > j.room {
			j.crowded = lists.AppendNew(j.crowded, from.Device.Label())
			return false
		}
		into = &Series{Device: from.Device, Tie: tie}
		switch {
		case key.boot == j.boot:
		case key.boot < len(j.Restarts) && (key.boot < j.boot || key.boot == 0):
			into.Device.Until = j.Restarts[key.boot]
		default:
			into.Device.Since = j.Restarts[key.boot-1]
		}
		j.series[key], j.Series, j.room = into, append(j.Series, into), j.room-length
	}
	into.Tie.Inferred, into.Device.Name = into.Tie.Inferred || tie.Inferred, cmp.Or(into.Device.Name, from.Device.Name)
	for metric, column := range from.Columns {
		into.Columns[metric] = into.Columns[metric].fill(column, loads, length)
	}
	for gauge, column := range from.Gauges {
		if into.Gauges == nil {
			into.Gauges = map[Gauge]Column{}
		}
		into.Gauges[gauge] = into.Gauges[gauge].fill(column, moves, length)
	}
	return len(loads) > 0 && len(from.Columns[ReadBytes])+len(from.Columns[Reads])+len(from.Columns[Requests]) > 0
}

// moved is the sum of a series' throughputs over the number of spans.
func (t *Timeline) moved(s *Series) (mean units.Throughput) {
	for span := range s.Len() {
		if own, ok := s.Throughput(span); ok {
			mean += own / units.Throughput(len(t.Spans))
		}
	}
	return mean
}

// foldPaths gives each NVMe disk the load of its paths: on many kernels only they have counters.
func (j *joining) foldPaths() {
	paths := map[Device][]*Series{}
	var disks []Device
	for _, s := range j.Series {
		if disk := (Device{Name: DiskOfPath(s.Device.Name), Since: s.Device.Since, Until: s.Device.Until}); disk.Name != "" {
			paths[disk], disks = append(paths[disk], s), lists.AppendNew(disks, disk)
		}
	}
	for _, disk := range disks {
		own, sum := j.find(func(s *Series) bool {
			return s.Device.Name == disk.Name && s.Device.Since.Equal(disk.Since) && s.Device.Until.Equal(disk.Until)
		}), Sum(paths[disk]...)
		if own == nil {
			own = &Series{Device: disk, Tie: Tie{Whole: true}}
			j.Series = append(j.Series, own)
		}
		if own.Len() == 0 || j.moved(own) < j.moved(sum)/2 {
			own.Columns = sum.Columns
		}
	}
}

// findDisks looks for disks among the series that only their names speak for.
func (j *joining) findDisks() {
	unsure := func(s *Series) bool { return s.Tie.Device == "" && !s.Tie.Whole && s.Device.Slot == "" }
	if !slices.ContainsFunc(j.Series, unsure) {
		return
	}
	series := lists.Filter(j.Series, func(s *Series) bool { return s.Tie.Whole || unsure(s) })
	candidates := lists.Map(series, func(s *Series) Candidate { return Candidate{s.Device.printed(), !s.Tie.Whole, j.moved(s)} })
	j.Notes = append(j.Notes, FindDisks(candidates)...)
	for i, candidate := range candidates {
		series[i].Tie.Whole = !candidate.Stacked
	}
}

// explain notes what is less than certain.
func (j *joining) explain() {
	note := func(names []string, format string) {
		if len(names) > 0 {
			j.Notes = append(j.Notes, fmt.Sprintf(format, prose.AtMost(mostNamed, names)))
		}
	}
	var inferred, foreign, parted []string
	for _, s := range j.Series {
		switch other := s.Device.Parted(); {
		case s.Tie.Inferred:
			inferred = append(inferred, s.Tie.Device)
		case other && j.host.Find == nil:
			parted = lists.AppendNew(parted, s.Device.printed())
		case s.Tie.Whole && s.Tie.Device == "" && !other && j.host.Find != nil:
			foreign = append(foreign, s.Device.Label())
		}
	}
	restarts := prose.AtMost(mostNamed, lists.Map(j.Restarts, func(restart time.Time) string { return restart.Format(minute) }))
	note(inferred, "Inferred: %s are taken for the host's devices of those names or numbers, as far as no restart shows in between.")
	note(j.renamed, "A restart ("+restarts+") may have given %s to other devices, so their load on its far side counts for no disk or volume of the host. "+
		`Names that last come from "sar -d -j PATH", or for volumes from "sar -d -p".`)
	note(parted, "A restart ("+restarts+") may have given %s to other devices, so each counts apart before and after it.")
	note(j.Disputed, "Another input has different figures than %s for the same devices and times, and counts in its place: are they of two machines of one name?")
	note(foreign, "No disk of the host is known to be %s.")
	note(j.twice, "Left out where another input has the same time, since they may be its disks under other names: %s.")
	note(j.crowded, "Left out, since the history is past the limit of "+units.Grouped(maxCells)+" readings: %s.")
}
