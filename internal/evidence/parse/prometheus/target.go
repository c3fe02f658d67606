package prometheus

import (
	"cmp"
	"maps"
	"math"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/prose"
	"sapwood/internal/model/history"
)

// counter is one of node_exporter's, named without "node_disk_" and "_total".
type counter struct {
	stem   string
	metric history.Metric
	// per is set for a time, which the requests of that metric share.
	per history.Metric
}

// Requests come before the times that are divided by them.
var counters = [...]counter{
	{stem: "reads_completed", metric: history.Reads},
	{stem: "writes_completed", metric: history.Writes},
	{stem: "read_bytes", metric: history.ReadBytes},
	{stem: "written_bytes", metric: history.WriteBytes},
	{stem: "io_time_seconds", metric: history.Busy},
	{stem: "io_time_weighted_seconds", metric: history.Queue},
	{"read_time_seconds", history.ReadWait, history.Reads},
	{"write_time_seconds", history.WriteWait, history.Writes},
}

// target is one node_exporter.
type target struct {
	instance, nodename string
	devices            map[string]*device
	// scraped has the host's clock at the scrape that each step shows, and booted its start.
	scraped, booted track
}

type device struct {
	totals, rates [len(counters)]track
	// identities say what the name stood for at which times.
	identities []identity
}

type identity struct {
	number, stable string
	seen           track
}

// track is a series in the order of time, once it is tidy.
type track []point

func (t *track) tidy() {
	slices.SortStableFunc(*t, func(a, b point) int { return cmp.Compare(a.at, b.at) })
	*t = slices.CompactFunc(*t, func(a, b point) bool { return a.at == b.at })
}

func (t track) at(moment int64) (float64, bool) {
	i, ok := slices.BinarySearchFunc(t, moment, func(p point, moment int64) int { return cmp.Compare(p.at, moment) })
	if !ok {
		return 0, false
	}
	return t[i].value, !math.IsNaN(t[i].value)
}

// oftenFalls tells a rate that was given its counter's name.
func (t track) oftenFalls() bool {
	falls := 0
	for i := 1; i < len(t); i++ {
		if t[i].value < t[i-1].value {
			falls++
		}
	}
	return falls > 2 && falls > len(t)/10
}

func (t *target) device(name string) *device {
	if t.devices[name] == nil {
		t.devices[name] = &device{}
	}
	return t.devices[name]
}

// add reports false for a series that is of no use.
func (t *target) add(s series) bool {
	labels := s.Labels
	switch labels["__name__"] {
	case "node_uname_info":
		t.nodename = labels["nodename"]
	case "node_time_seconds":
		t.scraped = append(t.scraped, s.Points...)
	case "node_boot_time_seconds":
		t.booted = append(t.booted, s.Points...)
	case "node_disk_info", "node_disk_device_mapper_info":
		d := t.device(labels["device"])
		d.identities = append(d.identities, identity{prose.Join(":", labels["major"], labels["minor"]), cmp.Or(labels["name"], labels["path"]), s.Points})
	default:
		return labels["device"] != "" && t.addLoad(s)
	}
	return true
}

// addLoad takes a counter, or a rate that has its counter's name in a label, as a recording rule's has.
func (t *target) addLoad(s series) bool {
	for i, c := range counters {
		name := "node_disk_" + c.stem
		isCounter := s.Labels["__name__"] == name+"_total"
		if !isCounter && !slices.ContainsFunc(slices.Collect(maps.Values(s.Labels)), func(value string) bool {
			return value == name+"_total" || strings.Contains(value, name) && strings.Contains(value, "rate")
		}) {
			continue
		}
		if d := t.device(s.Labels["device"]); isCounter && !track(s.Points).oftenFalls() {
			d.totals[i] = append(d.totals[i], s.Points...)
		} else {
			d.rates[i] = append(d.rates[i], s.Points...)
		}
		return true
	}
	return false
}

// host is empty for a lone address, which names no machine.
func (t *target) host(alone bool) string {
	name, _, err := net.SplitHostPort(t.instance)
	if err != nil {
		name = t.instance
	}
	if _, err := netip.ParseAddr(name); err == nil || name == "localhost" {
		if name = t.instance; alone {
			name = ""
		}
	}
	return cmp.Or(t.nodename, name)
}

// steps tidies all tracks, and returns the moments of the query with the usual time between two.
func (t *target) steps() (moments []int64, step int64) {
	t.scraped.tidy()
	t.booted.tidy()
	seen := map[int64]bool{}
	for _, d := range t.devices {
		for i := range counters {
			for _, values := range []*track{&d.totals[i], &d.rates[i]} {
				values.tidy()
				for _, p := range *values {
					seen[p.at] = true
				}
			}
		}
	}
	moments = slices.Sorted(maps.Keys(seen))
	var apart []int64
	for i := 1; i < len(moments); i++ {
		apart = append(apart, moments[i]-moments[i-1])
	}
	if slices.Sort(apart); len(apart) > 0 {
		step = apart[(len(apart)-1)/2]
	}
	return moments, step
}

func (t *target) recording(alone bool) (*history.Recording, error) {
	r := &history.Recording{Machine: history.Machine{Host: t.host(alone)}, Kind: Kind, Tool: "prometheus", Clock: history.UTC}
	moments, step := t.steps()
	if len(moments)*len(t.devices) > history.MaxReadings {
		return nil, history.ErrTooLarge
	}
	names := slices.Sorted(maps.Keys(t.devices))
	for i := 1; i < len(moments); i++ {
		from, to := moments[i-1], moments[i]
		if t.restarted(from, to) {
			r.Restarts = append(r.Restarts, time.UnixMilli(to).UTC())
			continue
		}
		// A step shows the latest scrape before it, which may be the one that the last step showed.
		began, ended := from, to
		before, hadClock := t.scraped.at(from)
		if after, ok := t.scraped.at(to); ok && hadClock && isTime(before) && isTime(after) {
			began, ended = milliseconds(before), milliseconds(after)
		}
		if to-from > step*3/2 || ended <= began {
			continue
		}
		span := r.Add(time.UnixMilli(ended).UTC(), time.Duration(ended-began)*time.Millisecond)
		for _, name := range names {
			t.devices[name].put(r, name, span, from, to)
		}
		if err := r.CheckSize(); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(r.Series, lacksRates) {
		r.Notes = append(r.Notes, "Some devices lack a counter of reads or of writes, so their totals are unknown. Ask for "+Query+".")
	}
	return r, nil
}

func lacksRates(s *history.Series) bool {
	return slices.ContainsFunc(counters[:4], func(c counter) bool { return s.Columns[c.metric] == nil })
}

// restarted goes by the time of boot, which wavers as the clock is set, or else by all devices' counters falling.
func (t *target) restarted(from, to int64) bool {
	before, known := t.booted.at(from)
	if after, ok := t.booted.at(to); ok && known {
		return after-before > 30
	}
	fell := 0
	for _, d := range t.devices {
		if d.fell(from, to) {
			fell++
		}
	}
	return fell > 0 && 2*fell >= len(t.devices)
}

// fell looks at requests and bytes alone: the kernel's counters of time wrap at 32 bits.
func (d *device) fell(from, to int64) bool {
	return slices.ContainsFunc(d.totals[:4], func(totals track) bool {
		before, known := totals.at(from)
		after, ok := totals.at(to)
		return known && ok && after < before
	})
}

func (d *device) put(r *history.Recording, name string, span int, from, to int64) {
	if d.fell(from, to) {
		return
	}
	var s *history.Series
	for i, c := range counters {
		rate, ok := d.rates[i].at(to)
		before, known := d.totals[i].at(from)
		if after, counted := d.totals[i].at(to); known && counted {
			rate, ok = (after-before)/r.Spans[span].Length.Seconds(), true
		}
		if !ok {
			continue
		}
		if s == nil {
			s = r.Of(d.named(name, to))
		}
		if c.per != 0 {
			requests, _ := s.Columns[c.per].At(span)
			rate *= 1000 / requests // no number, and so a gap, without requests
		}
		s.Set(c.metric, span, rate)
	}
}

func (d *device) named(name string, moment int64) history.Device {
	named := history.Device{Name: name}
	for _, known := range d.identities {
		if _, ok := known.seen.at(moment); ok {
			named.Number, named.Stable = cmp.Or(known.number, named.Number), cmp.Or(known.stable, named.Stable)
		}
	}
	return named
}
