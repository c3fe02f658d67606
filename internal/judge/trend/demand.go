package trend

import (
	"fmt"
	"math"
	"slices"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/history"
	"sapwood/internal/model/stack"
)

// Demand is what a history shows that a volume, a disk or the VM was asked for.
type Demand struct {
	// Peak is the highest sample, each side on its own. Need adds headroom, and more for longer samples.
	Peak, Need units.Rate
	// Days counts those that were recorded nearly whole. MonthEnd is true if the last of a month is among them.
	Days     int
	MonthEnd bool
	// Throttled is true if a limit held the load, or may have. That is then only a lower bound of the demand.
	Throttled bool
	// HeldBy are those limits, as far as they are known.
	HeldBy []limits.ID
	// Lacks names what the history would have to show before any speed is given up.
	Lacks []string
}

// DaysToShrink is the least history on which performance may be given up.
const DaysToShrink = 30

// AllowsLess reports whether performance above Need may be given up.
func (d Demand) AllowsLess() bool { return d.Days >= DaysToShrink && len(d.Lacks) == 0 && !d.Throttled }

// fineInterval is the longest sample that shows short throttling. It leaves room for a timer's drift.
const fineInterval = 90 * time.Second

// Headroom is the factor on a sample's mean that leaves room for the peaks within it.
func Headroom(interval time.Duration) float64 {
	switch {
	case interval <= fineInterval:
		return 1.2
	case interval <= 20*time.Minute:
		return 1.5
	}
	return 2
}

// VolumeDemand is that of the volume's own device, or else of its disks with all that lies on them.
// Like all that follow, it accepts a nil Report.
func (r *Report) VolumeDemand(volume *stack.Volume) stack.Fact[Demand] {
	if r == nil {
		return stack.Missing[Demand](noHistory)
	}
	if volume.Device != nil {
		if own := r.Of(volume.Device.Name); own != nil {
			return r.demand(own, func(load *Load) bool { return load.Series == own })
		}
	}
	return r.DiskDemand(r.model.Host.DisksOf(volume)...)
}

// DiskDemand is that of one disk, or of several at the same moments.
func (r *Report) DiskDemand(disks ...*stack.Disk) stack.Fact[Demand] {
	if r == nil {
		return stack.Missing[Demand](noHistory)
	}
	parts := lists.Map(disks, func(disk *stack.Disk) *history.Series { return r.Of(disk.Name) })
	if unseen := lists.Filter(disks, func(disk *stack.Disk) bool { return r.Of(disk.Name) == nil }); len(unseen) > 0 {
		return stack.Missing[Demand]("the history lacks " + prose.AtMost(4, lists.Map(unseen, func(disk *stack.Disk) string { return disk.Name })))
	}
	demand := r.demand(history.Sum(parts...), func(load *Load) bool { return shares(load.disks, parts) })
	if !demand.Known && len(parts) > 0 {
		return stack.Missing[Demand](unmeasured(parts[0]))
	}
	return demand
}

// VMDemand is that of all disks which the history shows.
func (r *Report) VMDemand() stack.Fact[Demand] {
	if r == nil {
		return stack.Missing[Demand](noHistory)
	}
	return r.LoadDemand(r.total)
}

// LoadDemand is that of one of the report's loads, or of its Total.
func (r *Report) LoadDemand(load *Load) stack.Fact[Demand] {
	return r.demand(load.Series, func(other *Load) bool { return other == load || load == r.total })
}

const noHistory = "no history of the load was given"

func (r *Report) demand(series *history.Series, concerns func(*Load) bool) stack.Fact[Demand] {
	var d Demand
	recorded := func(i int) bool {
		requests, counted := series.IOPS(i)
		bytes, moved := series.Throughput(i)
		if counted && moved {
			room := Headroom(r.Spans[i].Length)
			d.Peak = units.Higher(d.Peak, units.Rate{IOPS: requests, Throughput: bytes})
			d.Need = units.Higher(d.Need, units.Rate{IOPS: requests * units.IOPS(room), Throughput: bytes * units.Throughput(room)})
		}
		return counted && moved
	}
	if series == nil {
		return stack.Missing[Demand](unmeasured(&history.Series{}))
	}
	covered := r.coverage(recorded)
	if len(covered.dates) == 0 {
		return stack.Missing[Demand](unmeasured(series))
	}
	for date := range covered.dates {
		if covered.whole(date) {
			d.Days, d.MonthEnd = d.Days+1, d.MonthEnd || date.AddDate(0, 0, 1).Day() == 1
		}
	}
	if d.Lacks = covered.seldomSeen(); d.Days < DaysToShrink && len(d.Lacks) == 0 {
		d.Lacks = []string{fmt.Sprintf("%d of the %d whole days that it takes, with a month's end", DaysToShrink-d.Days, DaysToShrink)}
	}
	if unseen := covered.unseenClose(r.To()); len(d.Lacks) == 0 && len(unseen) > 0 {
		d.Lacks = []string{datesText(unseen) + ", of a month's last three and first two days"}
	}
	for _, load := range lists.Filter(r.Loads, concerns) {
		d.Throttled = d.Throttled || len(r.DoubtsOf(load)) > 0
		for _, t := range r.TroublesOf(load) {
			if d.Throttled = true; t.ID != "" {
				d.HeldBy = lists.AppendNew(d.HeldBy, t.ID)
			}
		}
	}
	return stack.Seen(d, "the history")
}

// unmeasured says which counters a series lacks.
func unmeasured(series *history.Series) string {
	has := func(metric history.Metric) bool {
		return slices.ContainsFunc(series.Columns[metric], func(value float32) bool { return !math.IsNaN(float64(value)) })
	}
	switch read, written := has(history.ReadBytes), has(history.WriteBytes); {
	case read && written:
		return "the history lacks the count of reads or of writes"
	case read:
		return "the history lacks the writes"
	case written:
		return "the history lacks the reads"
	}
	return "the history lacks its requests or bytes"
}

// Room returns the fullest limit of the VM, if a day or more shows the volumes' load to stay well below them all.
func (r *Report) Room(volumes []*stack.Volume) (fullest *Meter, ok bool) {
	if r == nil {
		return nil, false
	}
	i := slices.IndexFunc(r.Meters, func(m *Meter) bool { return m.Whole })
	if i < 0 {
		return nil, false
	}
	fullest, most := r.Meters[i], 0.9
	if r.Coarse() {
		most = 0.8
	}
	shown := func(volume *stack.Volume) bool { return r.VolumeDemand(volume).Value.Days > 0 }
	var gauged time.Duration
	for i, span := range r.Spans {
		if _, ok := fullest.gauged.At(i); ok {
			gauged += span.Length
		}
	}
	return fullest, fullest.Peak <= most && (gauged >= wholeDay || lists.All(volumes, shown))
}
