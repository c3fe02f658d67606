package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sapwood/internal/limits"
	"sapwood/internal/measure"
	"sapwood/internal/prose"
	"sapwood/internal/stack"
	"sapwood/internal/units"
)

// Thresholds for loads that were only watched.
const (
	fewestAtLimit = 3
	backlog       = 1.5
	levelWithin   = 0.02
	// mainShare of a held load must be one volume's for its gain to be the load's.
	mainShare = 0.8
)

// hold is a limit that a load stayed at, with a throttle's signs.
type hold struct {
	load  string
	usage Usage
	// during is the load's mean over the samples at the limit.
	during measure.Sample
	disks  []*watched
}

// observe judges every disk, every volume and the VM of a run that was only watched.
func observe(v *Verdict, setting Setting) {
	if len(v.Run.Samples) == 0 {
		v.Summary = "No cause can be named: the input holds no sample of an interval."
		v.test("Record the slow phase with sapwood watch, or with iostat -x -t 1 60.")
		return
	}
	switch {
	case setting.Model == nil:
		_, why := setting.volumeOf(&v.Run)
		v.Unseen = []string{why}
	case setting.Described:
		v.On = setting.describe(&setting.Model.Host.Volumes[0])
	default:
		v.On = setting.Model.Host.Name
	}
	disks := watchedDisks(v, setting)
	var holds []hold
	var capped []string
	judge := func(load Load, members []*watched) {
		found := holdsOf(load, members)
		if len(found) > 0 {
			load.Cause = found[0].usage.cause()
		} else if text, ok := plateauIn(load); ok && (load.Kind != TotalLoad || len(capped) == 0) {
			load.Cause, capped = Throttled, append(capped, text)
		}
		if load.Kind != VolumeLoad { // a volume repeats what its disks and the VM show
			holds = append(holds, found...)
		}
		v.Loads = append(v.Loads, load)
	}
	for _, w := range disks {
		judge(loadOf(w.label(setting), DiskLoad, []*watched{w}), []*watched{w})
	}
	judge(loadOf("all disks", TotalLoad, disks), disks)
	for _, volume := range watchedVolumes(setting) {
		if members := membersOf(volume, disks); len(members) > 0 {
			judge(loadOf(volume.Mount, VolumeLoad, members), members)
		}
	}
	slices.SortStableFunc(holds, func(a, b hold) int {
		return cmp.Or(b.usage.AtLimit-a.usage.AtLimit, cmp.Compare(quantile(b.usage.Shares, 0.9), quantile(a.usage.Shares, 0.9)))
	})
	switch {
	case v.Run.Failure != "":
		v.Summary = fmt.Sprintf("No cause can be named: %s. The figures are those up to then.", v.Run.Failure)
	case len(holds) > 0:
		nameHolds(v, holds)
		sawExcess(v)
		v.Remedies = liftsFor(holds[0], setting, disks)
		// Under the VM's limit every disk is flat, and so is any sum with a held disk in it.
		for i := range v.Loads {
			switch load := &v.Loads[i]; {
			case load.Cause != Throttled:
			case holds[0].usage.ID.OfVM():
				load.Cause = v.Cause
			case load.Kind != DiskLoad:
				load.Cause = Unknown
			}
		}
	case fullQueues(v):
	case len(capped) > 0:
		v.name(Throttled)
		v.Summary = "Something caps the load, but no known limit lies there."
		v.Evidence = append(v.Evidence, capped[:min(len(capped), 4)]...)
	default:
		nothingHeld(v)
	}
	sawErrors(v)
	sawInterval(v)
}

func (w *watched) label(setting Setting) string {
	switch {
	case w.disk == nil || setting.Described:
		return w.name
	case w.disk.Kind == stack.OSDisk:
		return "OS disk (" + w.name + ")"
	}
	return w.disk.Label()
}

func watchedVolumes(setting Setting) []*stack.Volume {
	switch {
	case setting.Model == nil || setting.Described:
		return nil
	case setting.Volume != nil:
		return []*stack.Volume{setting.Volume}
	}
	return setting.Model.Host.DatabaseVolumes()
}

func membersOf(volume *stack.Volume, disks []*watched) []*watched {
	names := volume.Device.DiskNames()
	return slices.DeleteFunc(slices.Clone(disks), func(w *watched) bool { return w.disk == nil || !slices.Contains(names, w.disk.Name) })
}

// holdsOf returns the limits that held a load: it stayed at them rather than
// passing through, and was flat there or had requests waiting.
func holdsOf(load Load, disks []*watched) []hold {
	var holds []hold
	for _, usage := range load.Limits {
		var at []measure.Sample
		var shares []float64
		for i, share := range usage.Shares {
			if atLimit(share) {
				at, shares = append(at, load.Samples[i]), append(shares, share)
			}
		}
		during := measure.Mean(at)
		flat := len(at) >= fewestAtLimit && (variation(shares) <= ruledVariation || 3*level(shares) >= 2*len(at))
		// A few intervals count if they are all there is, or long ones.
		lasted := len(at) >= min(fewestAtLimit, len(load.Samples)) || during.Interval >= time.Minute
		if lasted && len(at) > beyond(load, usage) && (during.Queue >= backlog || flat && during.Queue >= 0.8) {
			holds = append(holds, hold{load.Name, usage, during, disks})
		}
	}
	return holds
}

// level counts the values close to their median. A load's first and last
// intervals are partial, and would spoil a deviation.
func level(values []float64) int {
	median, count := quantile(values, 0.5), 0
	for _, value := range values {
		if math.Abs(value-median) <= levelWithin*median {
			count++
		}
	}
	return count
}

// beyond counts the samples above a limit that credits do not explain.
func beyond(load Load, usage Usage) int {
	count := 0
	for i, share := range usage.Shares {
		if share > fitTo && !bursting(load, usage, i) {
			count++
		}
	}
	return count
}

// bursting reports whether credits explain a sample above a sustained limit.
func bursting(load Load, usage Usage, sample int) bool {
	return !usage.Burst && slices.ContainsFunc(load.Limits, func(u Usage) bool {
		return u.ID == usage.ID && u.Burst && u.Shares[sample] <= fitTo
	})
}

func nameHolds(v *Verdict, holds []hold) {
	first, all := holds[0], len(v.Run.Samples)
	var said []gauge
	for _, h := range holds {
		g := gauge{h.usage.ID, h.usage.Burst}
		if slices.Contains(said, g) {
			continue
		}
		said = append(said, g)
		var names []string
		for _, other := range holds {
			if (gauge{other.usage.ID, other.usage.Burst}) == g {
				names = append(names, other.load)
			}
		}
		v.saw("On %s, the load stayed at %s for %s: %s, with %.0f requests under way, each taking %s.",
			h.load, h.usage.Title(), span(h.usage.AtLimit, h.usage.TimeAtLimit, all),
			Side(g.id, h.during.Rate()), h.during.Queue, Elapsed(h.during.Wait))
		if len(names) > 1 {
			v.saw("It did so on %s too.", prose.List(names[1:]))
		}
		// Limits that were reached at other times are findings of their own, not rivals.
		together := 0
		for i, share := range h.usage.Shares {
			if atLimit(share) && atLimit(first.usage.Shares[i]) {
				together++
			}
		}
		if 2*together >= first.usage.AtLimit {
			v.name(h.usage.cause())
			if len(said) > 1 {
				v.test("Look at the Consumed Percentage metrics of the VM and its disks in Azure Monitor: the limit that binds stands at 100.")
			}
		}
	}
	v.Summary = fmt.Sprintf("Bound by %s in %s.", first.usage.Title(), span(first.usage.AtLimit, first.usage.TimeAtLimit, all))
	if v.Nature = Sustained; first.usage.Burst {
		v.Nature = Bursting
	}
}

// liftsFor prices changes to the volume that carried most of a held load.
func liftsFor(h hold, setting Setting, disks []*watched) []Remedy {
	var device *stack.Device
	var busiest measure.Sample
	for i := range setting.Model.Host.Volumes {
		volume := &setting.Model.Host.Volumes[i]
		members := membersOf(volume, disks)
		if !slices.ContainsFunc(members, func(w *watched) bool { return slices.Contains(h.disks, w) }) {
			continue
		}
		var at []measure.Sample
		for j, sample := range loadOf("", VolumeLoad, members).Samples {
			if atLimit(h.usage.Shares[j]) {
				at = append(at, sample)
			}
		}
		if mean := measure.Mean(at); mean.Rate().Throughput > busiest.Rate().Throughput {
			device, busiest = volume.Device, mean
		}
	}
	part, whole := busiest.Rate(), h.during.Rate()
	if device == nil || part.IOPS < mainShare*whole.IOPS && !h.usage.ID.CountsBytes() || part.Throughput < mainShare*whole.Throughput && h.usage.ID.CountsBytes() {
		return []Remedy{{Text: "No one volume made this load, so no gain is worked out. sapwood check shows what the volumes can deliver together."}}
	}
	size := measure.MeanSize(busiest.Rate())
	if size < units.Sector {
		return []Remedy{{Text: "The input shows next to no bytes for these requests, so no gain is worked out."}}
	}
	load := limits.Workload{BlockSize: size, ReadShare: busiest.ReadShare(), Burst: h.usage.Burst}
	return lifts(setting.Model, unsplit(device), load, busiest.Rate().Throughput, func(throughput units.Throughput) units.Rate {
		return units.Rate{IOPS: units.IOPS(throughput) / units.IOPS(size), Throughput: throughput}
	})
}

// plateauIn finds a flat top with a long queue in a load that is at no known limit.
func plateauIn(load Load) (string, bool) {
	for _, side := range []struct {
		id    limits.ID
		rates []float64
	}{{limits.DiskThroughput, throughputs(load.Samples)}, {limits.DiskIOPS, requestRates(load.Samples)}} {
		top := quantile(side.rates, 0.95)
		var at []measure.Sample
		var rates []float64
		shoulder := 0
		for i, rate := range side.rates {
			if rate >= usualFrom*top && rate <= usualTo*top {
				at, rates = append(at, load.Samples[i]), append(rates, rate)
			} else if rate >= nearFrom*top {
				shoulder++
			}
		}
		during := measure.Mean(at)
		if len(at) >= fewestSamples && len(at) > 2*shoulder && variation(rates) <= ruledVariation && during.Queue >= queuedFrom && during.Wait >= queuedWait {
			return fmt.Sprintf("%s stayed flat at %s for %s, with %.0f requests under way, each taking %s.",
				load.Name, during.Rate(), span(len(at), during.Interval, len(load.Samples)), during.Queue, Elapsed(during.Wait)), true
		}
	}
	return "", false
}

// fullQueues finds AIX disks whose requests wait for a place in the service queue.
func fullQueues(v *Verdict) bool {
	for _, device := range v.Run.Devices {
		if requests := float64(measure.Mean(device.Samples).Rate().IOPS); device.QueueFull >= max(1, 0.05*requests) {
			v.name(QueueDepth)
			v.saw("On %s, requests found the service queue full %s times a second (sqfull).", device.Name, units.Grouped(device.QueueFull))
			for i := range v.Loads {
				if v.Loads[i].Name == device.Name {
					v.Loads[i].Cause = QueueDepth
				}
			}
		}
	}
	if v.Cause != QueueDepth {
		return false
	}
	v.Summary = "Bound by queue depth: requests wait in AIX for a place in the disk's queue."
	v.Remedies = []Remedy{{Text: "Raise the hdisk's queue_depth as far as the storage vendor allows, or spread the load over more hdisks."}}
	v.test("If avgserv rises as much as avgtime falls after that, the storage behind the disk is the bound.")
	return true
}

func nothingHeld(v *Verdict) {
	v.Summary = "No cause can be named: no disk stayed at a known limit, or at any flat top."
	var nearest Usage
	var where string
	for _, load := range v.Loads {
		for _, usage := range load.Limits {
			if usage.Peak > nearest.Peak && !usage.Burst {
				nearest, where = usage, load.Name
			}
		}
	}
	if where != "" {
		v.saw("The nearest was %s on %s, at up to %s.", nearest.Title(), where, Percent(nearest.Peak))
	}
	if nearest.Peak > fitTo {
		v.saw(whyBeyond)
	}
}

const whyBeyond = "A load passes a limit on burst credits or hits in the host cache, or because the disks and VM are not those given."

// sawExcess casts doubt on a cause where a load went well past another limit,
// and credits do not explain it.
func sawExcess(v *Verdict) {
	for _, load := range v.Loads {
		for _, usage := range load.Limits {
			if beyond(load, usage) >= fewestAtLimit && !v.Names(usage.cause()) && load.Kind != VolumeLoad {
				v.Summary = "Probably b" + strings.TrimPrefix(v.Summary, "B")
				v.saw("But on %s the load went past %s, up to %s. %s", load.Name, usage.Title(), Percent(usage.Peak), whyBeyond)
				return
			}
		}
	}
}

func sawErrors(v *Verdict) {
	for _, device := range v.Run.Devices {
		if device.Errors > 0 {
			v.saw("On %s, %d requests failed or timed out.", device.Name, device.Errors)
		}
	}
}

func sawInterval(v *Verdict) {
	intervals := make([]float64, len(v.Run.Samples))
	for i, sample := range v.Run.Samples {
		intervals[i] = float64(sample.Interval)
	}
	length := "an interval that the input does not state"
	if interval := time.Duration(quantile(intervals, 0.5)); interval > 0 {
		length = Elapsed(interval)
	}
	v.saw("Each sample is an average over %s. One below a limit does not rule out shorter throttling.", length)
}
