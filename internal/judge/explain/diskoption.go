package explain

import (
	"slices"

	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/whatif"
	"sapwood/internal/platform/azure/catalog"
)

// DiskOption is a setting that lifts a managed disk above its tier, and that a VM cannot see.
type DiskOption string

// The options. Performance plus is tried first: it leaves a lower limit to be met by chance.
const (
	PerformancePlus  DiskOption = "performance-plus"
	OnDemandBursting DiskOption = "on-demand-bursting"
)

// optionTo is stricter than fitTo, since the option is a guess.
const optionTo = 1.1

var diskOptions = []DiskOption{PerformancePlus, OnDemandBursting}

// Title is the option in prose.
func (o DiskOption) Title() string {
	if o == PerformancePlus {
		return "performance plus"
	}
	return "on-demand bursting"
}

func (o DiskOption) test() string {
	if o == PerformancePlus {
		return "Read creationData.performancePlus with az disk show. A higher performance tier shows there too, as tier."
	}
	return "Read burstingEnabled with az disk show. On-demand bursting does not run out, but is billed by use."
}

// apply models the named disks with the option: what they sustain, and the most
// that they deliver. ok is false unless all of them can have it.
func (o DiskOption) apply(m *limits.Model, names []string) (sustained, most *limits.Model, ok bool) {
	most = whatif.Change{}.Apply(m)
	disks := most.Host.DisksUnder(names)
	for _, disk := range disks {
		attachment := &disk.Attachment.Value
		// The disk's size decides what is offered, not a performance tier above it.
		tier, _ := catalog.Of(m).Tier(string(attachment.SKU), attachment.Size)
		switch {
		case o == OnDemandBursting && tier.BurstModel == catalog.BurstOnDemand:
			attachment.Provisioned = tier.Burst
		case o == PerformancePlus && tier.PerformancePlus.Known() && !attachment.PerformancePlus && !attachment.Provisioned.Known():
			attachment.PerformancePlus = true
		default:
			return nil, nil, false
		}
	}
	if o == OnDemandBursting {
		return m, most, len(disks) > 0
	}
	return most, most, len(disks) > 0
}

func (v *Verdict) assume(option DiskOption) {
	v.DiskOption = option
	v.test(option.test())
}

// optionFits returns the limits that fit a run which was too fast for its disks'
// tier, and the option under which they do. The disks' own limits come first,
// since the VM's do not tell one option from another.
func (t *trial) optionFits() (DiskOption, []fit) {
	if len(t.routes) == 0 || t.traffic.hitLatency || t.signs.idle || t.signs.depth == 1 && !t.signs.throttled() {
		return "", nil
	}
	miss := t.routes[0]
	if !slices.ContainsFunc(miss.burst.Known, func(b limits.Bound) bool { return !b.ID.OfVM() && t.traffic.share(b) > fitTo }) {
		return "", nil
	}
	from, to := fitFrom, optionTo
	if t.anyRouteOpen() { // hits in the host cache can give any rate
		from, to = usualFrom, usualTo
	}
	var found DiskOption
	var fits []fit
	for _, option := range diskOptions {
		sustained, most, ok := option.apply(miss.model, miss.device.DiskNames())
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
	cached := t.volume != nil && slices.ContainsFunc(t.setting.Model.Host.DisksOf(t.volume), func(d *stack.Disk) bool { return d.Attachment.Value.Cached() })
	return (!cached || !t.anyRouteOpen()) && t.atOption()
}

// atOption finds a plateau that performance plus or on-demand bursting explains.
func (t *trial) atOption() bool {
	option, fits := t.optionFits()
	if len(fits) == 0 {
		return false
	}
	tier, _ := t.setting.Model.DisksOnly().Bounds(t.routes[0].device, t.traffic.load).Lowest()
	t.saw("The disks' tier alone allows only %s. The figures below are those with %s, which a VM cannot see.",
		Side(tier.ID, t.asRun(tier.Rate.Throughput)), option.Title())
	t.nameFits(fits)
	t.assume(option)
	t.Summary = "With " + option.Title() + " on the disks, probably b" + t.Summary[1:]
	t.sawSigns()
	if option == PerformancePlus && fits[0].ID.OfVM() {
		t.saw("On-demand bursting or a higher performance tier would let the disks reach that limit too.")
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
		t.saw("With %s, %s would fit too.", option.Title(), fits[0].title())
		t.test(option.test())
	}
}

// assumeOption finds watched disks that passed their tier and stayed at the
// limit of an option. It gauges them anew, and returns the model that has it.
func assumeOption(v *Verdict, m *limits.Model, disks []*watched) *limits.Model {
	for _, option := range diskOptions {
		var lifted []*watched
		var names []string
		for _, w := range disks {
			if w.heldWith(option, m) {
				lifted, names = append(lifted, w), append(names, w.disk.Name)
			}
		}
		if sustained, most, ok := option.apply(m, names); ok {
			for _, w := range lifted {
				w.gauge(v, sustained, most)
			}
			v.assume(option)
			v.saw("The load passed what the tier allows on %s, and fits %s, which a VM cannot see. The limits shown assume it.", namesOf(lifted), option.Title())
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
	sustained, most, ok := option.apply(m, []string{w.disk.Name})
	if !ok {
		return false
	}
	tried := *w
	tried.gauge(&Verdict{}, sustained, most)
	load := loadOf(w.name, DiskLoad, []*watched{&tried})
	return !passed(load) && slices.ContainsFunc(holdsOf(load, nil), func(h hold) bool {
		at := slices.DeleteFunc(slices.Clone(h.usage.Shares), func(share float64) bool { return !atLimit(share) })
		return quantile(at, 0.5) <= optionTo && (option == PerformancePlus || h.usage.Burst)
	})
}
