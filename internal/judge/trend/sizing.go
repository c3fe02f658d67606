package trend

import (
	"cmp"
	"maps"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/history"
	"sapwood/internal/model/stack"
)

// Figures holds a value for each limit, per second.
type Figures map[limits.ID]float64

// Raise keeps the higher value of each limit.
func (f Figures) Raise(other Figures) {
	for id, value := range other {
		f[id] = max(f[id], value)
	}
}

// Cover reports whether the figures give what is wanted of each limit among those passed, within a throttle's tolerance.
func (f Figures) Cover(wanted, passed Figures) bool {
	for id, figure := range wanted {
		if passed[id] > 0 && f[id] < 0.98*figure {
			return false
		}
	}
	return true
}

// Wanted is what a history asks of the limits of the machine, or of a volume's disks together. All include headroom.
type Wanted struct {
	// Lift gives room to the hours at a limit, and is empty if none bound.
	Lift Figures
	// Need gives room to every sample, and Kept is as much of that as today's limits allow.
	Need, Kept Figures
	// Held is true if any limit held the load, which is then only a lower bound of the demand.
	Held bool
	// MayLower is true if what exceeds Need can be given up.
	MayLower bool
}

// DiskRate reads the disks' two limits.
func (f Figures) DiskRate() units.Rate {
	return units.Rate{IOPS: units.IOPS(f[limits.DiskIOPS]), Throughput: units.Throughput(f[limits.DiskThroughput])}
}

// Sizing is what a history asks of a host.
type Sizing struct {
	Machine Wanted
	// Volumes are by mount point.
	Volumes map[string]Wanted
}

// Over reports whether a trouble has stayed away for more than a week of samples, and twice as long as ever before.
// One at a month's close is not over until a month has passed without it.
func (r *Report) Over(t Trouble) bool {
	wait, last := 8*day, t.Episodes[len(t.Episodes)-1]
	for i, e := range t.Episodes {
		if i > 0 {
			wait = max(wait, 2*e.From.Sub(t.Episodes[i-1].To))
		}
		if placeInClose(DateOf(e.From)) > 0 {
			wait = max(wait, 36*day)
		}
	}
	for _, span := range r.Spans[last.last+1:] {
		wait -= span.Length
	}
	return wait < 0
}

// Slowed are the lasting rises of a load's latency.
func (r *Report) Slowed(load *Load) []Change {
	return lists.Filter(r.Changes, func(c Change) bool { return c.Load == load && c.Factor(Latency) > 1 })
}

// Growing are the rises of a load that still go on, and so will use up any headroom.
func (r *Report) Growing(load *Load) []Change {
	return lists.Filter(r.Changes, func(c Change) bool {
		return c.Load == load && c.Growth != nil && c.Growth.Ended.IsZero() && max(c.Factor(Requests), c.Factor(Bytes)) > 1
	})
}

// Sizing lifts only the limits that held one of the named mounts, and those that are Over only if asked. It accepts a nil Report.
func (r *Report) Sizing(hurt []string, alsoOver bool) Sizing {
	s := Sizing{Volumes: map[string]Wanted{}}
	if r == nil {
		return s
	}
	var ofMachine []*Episode
	plateau := r.plateaus(r.total)
	for _, load := range lists.Filter(r.Loads, func(load *Load) bool { return len(load.Volumes) > 0 }) {
		var own []*Episode
		for _, t := range r.TroublesOf(load) {
			switch {
			case t.ID == "" || !shares(load.Names(), hurt) || !alsoOver && r.Over(t):
			case t.Whole:
				ofMachine = append(ofMachine, t.Episodes...)
			default:
				own = append(own, t.Episodes...)
			}
		}
		flat := plateau || r.plateaus(load)
		for _, volume := range load.Volumes {
			disks := r.model.Host.DisksOf(volume)
			w := r.wanted(r.metersOf(disks), own, len(disks), r.DiskDemand(disks...), flat)
			if w.Held = w.Held || len(r.TroublesOf(load)) > 0; len(w.Need) > 0 {
				// Slower storage gets fewer requests than the database would make.
				w.MayLower = w.MayLower && len(w.Need) == 2 && len(r.Slowed(load))+len(r.Growing(load)) == 0
				s.Volumes[volume.Mount] = w
			}
		}
	}
	for _, t := range r.Troubles {
		// Where the history shows no volume, the machine's limit held them all.
		if t.Whole && t.ID != "" && (alsoOver || !r.Over(t)) && !slices.ContainsFunc(r.Loads, func(load *Load) bool { return len(load.Volumes) > 0 }) {
			ofMachine = append(ofMachine, t.Episodes...)
		}
	}
	s.Machine = r.wanted(withFigures(lists.Filter(r.Meters, func(m *Meter) bool { return m.Whole }), FiguresOf(r.model, true)), ofMachine, 1, r.VMDemand(), plateau)
	for _, volume := range r.model.Host.DatabaseVolumes() {
		s.Machine.MayLower = s.Machine.MayLower && (volume.Device == nil || s.Volumes[volume.Mount].MayLower)
	}
	return s
}

// plateaus finds a load that queued at one level, as it did under a limit that has been lifted since.
func (r *Report) plateaus(load *Load) bool {
	return slices.ContainsFunc([]*Meter{r.capOn(load, true), r.capOn(load, false)}, func(m *Meter) bool {
		return m != nil && slices.ContainsFunc(r.stretches(m), (*Episode).flat)
	})
}

// metersOf keeps each disk's meters apart, since their figures may differ.
func (r *Report) metersOf(disks []*stack.Disk) (meters []*Meter) {
	for _, disk := range disks {
		if series := r.Of(disk.Name); series != nil {
			own := &meterSet{report: r}
			r.charge(series, nil, own, &meterSet{report: r, whole: true})
			own.takeGauges(series, nil)
			meters = append(meters, withFigures(own.close(), FiguresOf(r.model, false, disk))...)
		}
	}
	return meters
}

// withFigures completes the meters that only the platform's percentages show.
func withFigures(meters []*Meter, figures Figures) []*Meter {
	return lists.Map(meters, func(m *Meter) *Meter {
		whole := *m
		whole.Allows = cmp.Or(m.Allows, figures[m.ID])
		return &whole
	})
}

// wanted sizes each of so many disks like the busiest.
func (r *Report) wanted(meters []*Meter, episodes []*Episode, count int, demand stack.Fact[Demand], flat bool) Wanted {
	w := Wanted{Lift: Figures{}, Need: Figures{}, Kept: Figures{}, Held: flat || demand.Value.Throttled, MayLower: demand.Value.AllowsLess() && !flat}
	for _, m := range lists.Filter(meters, func(m *Meter) bool { return m.Allows > 0 }) {
		all := m.Allows * float64(count)
		for i, span := range r.Spans {
			if share, ok := m.Used.At(i); ok {
				w.Need[m.ID] = max(w.Need[m.ID], all*share*Headroom(span.Length))
			}
		}
		w.Kept[m.ID] = max(w.Kept[m.ID], min(w.Need[m.ID], all))
		for _, e := range episodes {
			// Whatever seems to pass a limit came from a cache.
			most := 1.0
			if e.Burst {
				most = m.burst
			}
			for i := e.first; i <= e.last; i++ {
				if share, ok := m.Used.At(i); ok {
					w.Lift[m.ID] = max(w.Lift[m.ID], all*min(share, most)*Headroom(r.Spans[i].Length))
				}
			}
		}
	}
	return w
}

// FiguresOf gives the limits that a model's disks pass: the machine's, or else the disks' own. Of several figures, the lowest counts.
func FiguresOf(m *limits.Model, ofMachine bool, disks ...*stack.Disk) Figures {
	if ofMachine {
		for i := range m.Host.Disks {
			disks = append(disks, &m.Host.Disks[i])
		}
	}
	figures := Figures{}
	for _, disk := range disks {
		passed, _ := m.Pass(disk, limits.Request{Size: units.Sector, EveryLimit: true})
		for _, p := range passed {
			if old, value := figures[p.ID], p.ID.Side(p.Rate); p.ID.OfVM() == ofMachine && (old == 0 || value < old) {
				figures[p.ID] = value
			}
		}
	}
	return figures
}

// Carried is a host's history for the same host after a change. The platform's own readings are shares of the
// limits of their time, so they are converted to the new figures, or left out where one of the two is unknown.
func Carried(before, after *limits.Model) *history.Timeline {
	if before.Host.History == nil {
		return nil
	}
	carried := *before.Host.History
	carried.Series = lists.Map(carried.Series, func(series *history.Series) *history.Series {
		if len(series.Gauges) == 0 {
			return series
		}
		figures := func(m *limits.Model) Figures {
			return FiguresOf(m, series.Device.Slot == history.WholeVM, m.Host.DisksUnder([]string{series.Tie.Device})...)
		}
		was, is, converted := figures(before), figures(after), *series
		resized := series.Device.Slot == history.WholeVM && before.Size.Value.Name != after.Size.Value.Name
		converted.Gauges = maps.Clone(series.Gauges)
		for gauge, column := range series.Gauges {
			switch old, now := was[limits.ID(gauge.Limit)], is[limits.ID(gauge.Limit)]; {
			case old == now && (old > 0 || !resized):
			case old == 0 || now == 0 || gauge.Credits:
				delete(converted.Gauges, gauge)
			default:
				converted.Gauges[gauge] = lists.Map(column, func(share float32) float32 { return share * float32(old/now) })
			}
		}
		return &converted
	})
	return &carried
}
