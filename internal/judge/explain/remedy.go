package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
)

func (t *trial) findRemedies() {
	switch _, isLimit := t.Cause.Limit(); {
	case t.Cause == QueueDepth:
		t.Remedies = []Remedy{t.deeperQueue()}
	case t.Cause == Latency:
		t.Remedies = []Remedy{{Text: t.hints.FasterLog}}
	case len(t.fits) > 0 && (isLimit || t.Cause == Burst):
		r, load := t.fits[0].route, t.fits[0].route.load
		load.Burst = false // a remedy promises only what outlasts the credits
		t.Remedies = t.lifts(r.model, r.device, load, t.traffic.throughput, t.asRun)
		if len(t.Remedies) == 0 {
			t.Remedies = []Remedy{noSingleLift(r.model, t.fits[0].ID)}
		}
	}
}

// lifts prices the changes that would beat a measured throughput.
func (v *Verdict) lifts(m *limits.Model, device *stack.Device, load limits.Workload, measured units.Throughput, count func(units.Throughput) units.Rate) []Remedy {
	var remedies []Remedy
	for _, lift := range v.advisor.Lifts(withTested(m, device), device, load, measured) {
		gain := float64(lift.Bound.Rate.Throughput / measured)
		text := append([]string{prose.Sentence(lift.Change), "Then " + lift.Bound.ID.Title() + " binds."}, lift.Cautions...)
		remedies = append(remedies, Remedy{
			Text: strings.Join(append(text, limits.Downside(lift.Lowered)), " "),
			Rate: count(lift.Bound.Rate.Throughput), Gain: gain, PerMonth: lift.PerMonth, Lowered: lift.Lowered,
		})
	}
	return remedies
}

// withTested makes the tested volume one whose ceilings a Lift minds, as it
// does those of a database's volumes.
func withTested(m *limits.Model, device *stack.Device) *limits.Model {
	host := *m.Host
	host.Volumes = slices.Clone(host.Volumes)
	i := slices.IndexFunc(host.Volumes, func(v stack.Volume) bool { return v.Device != nil && v.Device.Name == device.Name })
	if i < 0 || host.Volumes[i].Holds() {
		return m
	}
	volume := &host.Volumes[i]
	volume.Mount, volume.Directories = cmp.Or(volume.Mount, "the volume"), []stack.Directory{{Path: volume.Mount}}
	return m.For(&host)
}

func noSingleLift(m *limits.Model, bound limits.ID) Remedy {
	switch {
	case !bound.OfVM() && !m.Size.Known:
		return Remedy{Text: "Stripe over more disks. Give --vm to see how far the VM would follow. " + limits.Downside(nil)}
	case !bound.OfVM():
		return Remedy{Text: "No faster tier alone gains a tenth. It takes more disks, and perhaps a larger VM: see sapwood plan."}
	}
	return Remedy{Text: "No other size or cache mode alone gains a tenth. It takes a larger VM and faster disks together: see sapwood plan."}
}

// neededDepth is the depth at which the lowest limit would be reached, were
// each request to take as long as now. It is 0 if no limit is known.
func (t *trial) neededDepth() (int, limits.Bound) {
	r := t.taken()
	if r == nil {
		return 0, limits.Bound{}
	}
	lowest, ok := r.sustained.Lowest()
	if !ok || t.traffic.share(lowest) > fitFrom {
		return 0, lowest
	}
	return int(math.Ceil(max(t.signs.inFlight, 1) / t.traffic.share(lowest))), lowest
}

func (t *trial) deeperQueue() Remedy {
	remedy := Remedy{Text: "Keep more requests in flight, with an asynchronous engine or more jobs. " + limits.Downside(nil)}
	depth, lowest := t.neededDepth()
	if depth == 0 {
		return remedy
	}
	remedy.Text = fmt.Sprintf("Keep %d or more requests in flight. Then %s binds", depth, lowest.ID.Title())
	if len(t.Unseen) > 0 {
		remedy.Text += ", unless an unknown one is lower"
	}
	remedy.Text += ". " + limits.Downside(nil)
	remedy.Rate, remedy.Gain = t.asRun(lowest.Rate.Throughput), 1/t.traffic.share(lowest)
	remedy.PerMonth = stack.Seen(units.Money{Currency: t.advisor.Currency(t.setting.Model)}, "no change to the host")
	return remedy
}
