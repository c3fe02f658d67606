package explain

import (
	"fmt"
	"slices"

	"sapwood/internal/judge/limits"
	"sapwood/internal/model/measure"
)

// optionTo is stricter than fitTo, since the option is a guess.
const optionTo = 1.1

// models returns what the named disks sustain with the option, and the most that they deliver.
func (o DiskOption) models(m *limits.Model, names []string) (sustained, most *limits.Model, ok bool) {
	if most, ok = o.Apply(m, names); o.Bursts {
		return m, most, ok
	}
	return most, most, ok
}

func (v *Verdict) assume(option DiskOption) {
	v.DiskOption = option
	v.test(option.Test)
}

// optionFits returns the limits that fit a run which was too fast for its disks'
// tier, and the option under which they do. The disks' own limits come first,
// since the VM's do not tell one option from another.
func (t *trial) optionFits() (DiskOption, []fit) {
	if len(t.routes) == 0 || t.traffic.hitLatency || t.signs.idle || t.signs.depth == 1 && !t.signs.throttled() {
		return DiskOption{}, nil
	}
	miss := t.routes[0]
	if !slices.ContainsFunc(miss.burst.Known, func(b limits.Bound) bool { return !b.ID.OfVM() && t.traffic.share(b) > fitTo }) {
		return DiskOption{}, nil
	}
	from, to := fitFrom, optionTo
	if t.anyRouteOpen() { // hits in the host cache can give any rate
		from, to = usualFrom, usualTo
	}
	var found DiskOption
	var fits []fit
	for _, option := range t.advisor.DiskOptions() {
		sustained, most, ok := option.models(miss.model, miss.device.DiskNames())
		if !ok {
			continue
		}
		r := t.traffic.route(most, miss.device, miss.load)
		r.sustained = sustained.Bounds(miss.device, miss.load)
		own := t.traffic.within([]*route{r}, from, to)
		if slices.ContainsFunc(own, func(f fit) bool { return !f.ID.OfVM() }) {
			return option, own
		}
		if len(own) > 0 && len(fits) == 0 && !t.anyRouteOpen() {
			found, fits = option, own
		}
	}
	return found, fits
}

func (t *trial) anyRouteOpen() bool {
	return slices.ContainsFunc(t.routes, func(r *route) bool { return r.open })
}

// atOptionPastCache tries the options ahead of the guesses that need a host
// cache, unless the disks are known to have one that could serve the run.
func (t *trial) atOptionPastCache() bool {
	cached := t.volume != nil && slices.ContainsFunc(t.setting.Model.Host.DisksOf(t.volume), t.setting.Model.Caches)
	return (!cached || !t.anyRouteOpen()) && t.atOption()
}

// atOption finds a plateau that a DiskOption explains.
func (t *trial) atOption() bool {
	option, fits := t.optionFits()
	if len(fits) == 0 {
		return false
	}
	tier, _ := t.setting.Model.DisksOnly().Bounds(t.routes[0].device, t.traffic.load).Lowest()
	t.saw("The disks' tier alone allows only %s. The figures below are those with %s, which a VM cannot see.",
		Side(tier.ID, t.asRun(tier.Rate.Throughput)), option.Title)
	t.nameFits(fits)
	t.assume(option)
	t.Summary = fmt.Sprintf("With %s on the disks, probably bound by %s.", option.Title, t.bound)
	t.sawSigns()
	if option.AtVMLimit != "" && fits[0].ID.OfVM() {
		t.saw("%s", option.AtVMLimit)
	}
	if t.anyRouteOpen() {
		t.suspect(Throttled)
		t.saw("Hits in a host cache could give this rate too.")
	}
	if !t.signs.throttled() {
		t.suspect(t.serialCause())
		t.test(doubleTheDepth)
	}
	return true
}

// suspectOption adds an option that fits as well as the cause that was guessed.
func (t *trial) suspectOption() {
	if option, fits := t.optionFits(); len(fits) > 0 {
		t.suspect(fits[0].cause())
		t.saw("With %s, %s would fit too.", option.Title, fits[0].title())
		t.test(option.Test)
	}
}

// assumeOption finds watched disks that passed their tier and stayed at the
// limit of an option. It gauges them anew, and returns the model that has it.
func assumeOption(v *Verdict, m *limits.Model, disks []*watched) *limits.Model {
	for _, option := range v.advisor.DiskOptions() {
		var lifted []*watched
		var names []string
		for _, w := range disks {
			if w.heldWith(option, m) {
				lifted, names = append(lifted, w), append(names, w.disk.Name)
			}
		}
		if sustained, most, ok := option.models(m, names); ok {
			for _, w := range lifted {
				w.gauge(v, sustained, most)
			}
			v.assume(option)
			v.saw("The load passed what the tier allows on %s, and fits %s, which a VM cannot see. The limits shown assume it.", namesOf(lifted), option.Title)
			return most
		}
	}
	return m
}

func (w *watched) heldWith(option DiskOption, m *limits.Model) bool {
	own := loadOf(w.name, DiskLoad, []*watched{w})
	passed := func(load Load) bool {
		return slices.ContainsFunc(load.Limits, func(u Usage) bool { return beyond(load, u) > u.AtLimit })
	}
	if w.disk == nil || !passed(own) {
		return false
	}
	sustained, most, ok := option.models(m, []string{w.disk.Name})
	if !ok {
		return false
	}
	tried := *w
	tried.gauge(&Verdict{}, sustained, most)
	load := loadOf(w.name, DiskLoad, []*watched{&tried})
	return !passed(load) && slices.ContainsFunc(plateausOf(load, nil), func(h limitPlateau) bool {
		at := slices.DeleteFunc(slices.Clone(h.usage.Shares), func(share float64) bool { return !atLimit(share) })
		return measure.Quantile(at, 0.5) <= optionTo && (!option.Bursts || h.usage.Burst)
	})
}
