package explain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"sapwood/internal/limits"
	"sapwood/internal/measure"
	"sapwood/internal/prose"
	"sapwood/internal/units"
)

const doubleTheDepth = "Double the depth. If the rate rises, depth was the bound; if only the latency does, something caps the rate."

// judge finds the cause. Each step either settles it or leaves it to the next.
func (t *trial) judge() {
	if t.hosts() > 1 {
		t.saw("%d hosts took part. The limits are held against the average one.", t.hosts())
	}
	for _, step := range []func() bool{
		t.fromMemory, t.atKnownLimit, t.outOfCredits, t.outOfCPU, t.pacedLoad, t.tooFast,
		t.atUnknownVM, t.atUnpublishedCache, t.atUnknownCap, t.waitingInTurn,
	} {
		if step() {
			return
		}
	}
	t.Summary = "No cause can be named: the run reached no known limit, and shows no clear sign of a throttle."
	if t.volume == nil {
		t.Summary = "No cause can be named: no limit is known to hold the run against, and it shows no clear sign of a throttle."
	}
	t.sawSigns()
	if t.signs.cpu >= strainedCPU {
		t.suspect(CPU)
		t.sawCPU()
	}
	if !t.signs.deep {
		t.suspect(QueueDepth)
	}
	t.suspectNearLimits()
	if t.run.Tool == measure.Fio || t.run.Tool == measure.Figures {
		t.test(doubleTheDepth)
	}
}

// sawSigns states what speaks for a throttle.
func (t *trial) sawSigns() {
	s := t.signs
	if s.stalls {
		t.saw("About %s of the requests stalled for some %s, while the quick ones took %s: a throttle holds requests back like that.",
			Percent(s.stallShare), Elapsed(s.stallTime), Elapsed(s.latency.At(5)))
	}
	if s.flat() {
		t.saw("The rate was flat: its samples vary by %s.", Percent(s.variation))
	}
	if s.deep && s.inFlight > 0 {
		t.saw("The queue was deep: %s requests in flight, each taking %s.", units.Grouped(s.inFlight), Elapsed(s.wait))
	}
}

func (t *trial) sawCPU() { t.saw("Each job kept a core %s busy.", Percent(t.signs.cpu)) }

// reachedDisks returns the share of the requests that fio saw on a block device.
func (t *trial) reachedDisks() (float64, bool) {
	requests := float64(t.run.Read.Requests + t.run.Write.Requests)
	// fio reads the counters four times a second, and misses the end of a run.
	if len(t.run.Devices) == 0 || requests == 0 || t.run.Duration < 500*time.Millisecond {
		return 0, false
	}
	c := countersOf(t.run)
	return max(c.top, c.disks+c.merged) / requests, true
}

// fromMemory finds a run whose requests the kernel answered itself.
func (t *trial) fromMemory() bool {
	run, job := t.run, t.run.Job
	if job.Sync && run.Write.Active() {
		return false
	}
	reached, counted := t.reachedDisks()
	median := cmp.Or(t.signs.latency.At(50), t.signs.latency.Mean)
	instant := median > 0 && median < memoryLatency
	buffered := job.Direct.Known && !job.Direct.Value
	waitless := run.CPU.Known && run.CPU.Value.Switches > 0 && float64(run.CPU.Value.Switches) < 0.5*float64(run.Read.Requests)
	switch {
	case counted && reached < 0.5 && (!job.Direct.Value || reached < 0.1 && t.signs.cpu >= strainedCPU):
	case instant && (!counted || reached < 0.9):
	case buffered && run.Write.Active():
	case buffered && !counted && waitless && job.Engine != "windowsaio":
	default:
		return false
	}
	t.name(PageCache)
	t.Summary = "The run measured memory, not the disks: the kernel answered without waiting for them."
	if buffered {
		t.Summary = "The run measured the page cache, not the disks."
		t.saw("The job did not ask for direct I/O.")
	}
	if counted && reached < 0.9 {
		t.saw("fio made %s requests, and the block devices saw %s.",
			units.Grouped(float64(run.Read.Requests+run.Write.Requests)), units.Grouped(reached*float64(run.Read.Requests+run.Write.Requests)))
	}
	if instant {
		t.saw("Half the requests were done within %s, which no disk manages.", Elapsed(median))
	}
	return true
}

// atKnownLimit finds a plateau at a published limit.
func (t *trial) atKnownLimit() bool {
	s := t.signs
	fits := t.traffic.within(t.routes, fitFrom, fitTo)
	if plateau := plateauOf(t.run) / units.Throughput(t.hosts()); len(fits) == 0 && (s.stalls || s.deep) &&
		plateau > t.traffic.throughput && 0.6*plateau < t.traffic.throughput {
		settled := t.traffic
		settled.throughput = plateau
		if fits = settled.within(t.routes, usualFrom, usualTo); len(fits) > 0 {
			t.saw("The run settled at %s. A slow stretch lowered its average.", plateau)
		}
	}
	if len(fits) == 0 || s.paced && !s.stalls && !s.deep {
		return false
	}
	if fits[0].route.unlikely && t.atUnknownVM() {
		t.suspect(fits[0].cause())
		return true
	}
	// With one request at a time and no sign of a throttle, a loose match is likely chance.
	if !s.throttled() && !s.flat() && s.depth == 1 && !fits[0].usual() {
		t.name(t.serialCause())
	}
	t.nameFits(fits)
	t.sawSigns()
	if !s.throttled() {
		t.suspect(t.serialCause())
		t.Summary = fmt.Sprintf("Bound by %s or by %s: the rate fits the limit, but little else shows a throttle.", fits[0].title(), t.serialCause().Title())
		t.test(doubleTheDepth)
	}
	if s.cpu >= busyCPU && !s.stalls && !s.ruled() {
		t.suspect(CPU)
		t.sawCPU()
		t.test(spreadTheJobs)
	}
	return true
}

// nameFits names the limits that fit, and how to tell them apart.
func (t *trial) nameFits(fits []fit) {
	t.fits = fits
	var titles []string
	for _, f := range fits {
		t.name(f.cause())
		titles = append(titles, f.title())
		t.saw("%s is %s of %s, %s.", Side(f.ID, t.asRun(units.Throughput(f.used)*f.Rate.Throughput)), Percent(f.used), f.title(), Side(f.ID, t.asRun(f.Rate.Throughput)))
		if f != fits[0] {
			t.test(separation(fits[0].ID, f.ID, fits[0].burst != f.burst))
		}
	}
	t.Summary = "Bound by " + titles[0] + "."
	if len(titles) > 1 {
		t.Summary = "Bound by " + prose.Either(titles) + ": for these requests they lie too close to tell apart."
	}
}

// separation is the test that tells two limits apart.
func separation(a, b limits.ID, oneBursts bool) string {
	switch {
	case a.CountsBytes() != b.CountsBytes():
		return "Halve the block size. At an IOPS limit the IOPS stay the same; at a throughput limit they rise."
	case oneBursts:
		return "Run for over 30 minutes. At a burst limit the rate then falls."
	case a.OfVM() != b.OfVM():
		return "Load another disk with the same caching at the same time. At the VM's limit the sum stays the same; at the disks' it rises."
	}
	return "Look at the VM's Consumed Percentage metrics in Azure Monitor during a run: the limit that binds stands at 100."
}

// outOfCredits finds a run that began at a burst limit and ended at a sustained one.
func (t *trial) outOfCredits() bool {
	read, write := t.run.Read.Spread, t.run.Write.Spread
	high, low := t.traffic, t.traffic
	high.throughput, low.throughput = read.Max+write.Max, read.Min+write.Min
	if rates := throughputs(t.run.Samples); len(rates) >= fewestSamples {
		high.throughput, low.throughput = units.Throughput(quantile(rates, 0.95)), units.Throughput(quantile(rates, 0.1))
	}
	if !t.signs.stalls && !t.signs.deep || t.signs.paced {
		return false
	}
	for _, top := range high.within(t.routes, usualFrom, fitTo) {
		for _, bottom := range low.within(t.routes, nearFrom, usualTo) {
			if used := t.traffic.share(bottom.Bound); top.burst && !bottom.burst && used > fitTo && t.traffic.share(top.Bound) < fitFrom {
				t.fits = []fit{top, bottom}
				t.name(Burst, bottom.cause())
				t.Summary = fmt.Sprintf("Bound by %s for a part of the run and by %s for the rest, as when credits run out.", top.title(), bottom.title())
				t.saw("The samples reach from %s to %s, which fit those two limits.", low.throughput, high.throughput)
				t.sawSigns()
				t.test("Repeat the run at once. With the credits spent, it stays at the lower rate.")
				return true
			}
		}
	}
	return false
}

const spreadTheJobs = "Spread the same depth over twice as many jobs. If the rate rises, the CPU was the bound."

func (t *trial) outOfCPU() bool {
	if t.signs.cpu < busyCPU {
		return false
	}
	t.name(CPU)
	t.Summary = "Bound by the test's own CPU: it could not issue requests any faster."
	t.sawCPU()
	t.test(spreadTheJobs)
	if t.signs.depth > 0 && t.signs.depth <= t.run.Job.Jobs {
		t.suspect(t.serialCause())
	}
	return true
}

func (t *trial) pacedLoad() bool {
	s := t.signs
	if !s.paced {
		return false
	}
	t.Summary = "No cause can be named: the load was paced, so the storage was not asked for more."
	if t.run.Job.Paced {
		t.saw("The job was told to hold a rate, or to pause.")
	}
	if s.latency.Mean > 0 {
		t.saw("At depth %d and %s a request, an unpaced run makes %s. This one made %s.",
			s.depth, Elapsed(s.wait), units.IOPS(float64(s.depth)/s.wait.Seconds()), t.run.Rate().IOPS)
	}
	t.test("Repeat the run without rate, rate_iops or thinktime.")
	return true
}

// tooFast finds a run that the described volume cannot have made.
func (t *trial) tooFast() bool {
	if len(t.routes) == 0 || slices.ContainsFunc(t.routes, func(r *route) bool { return r.open }) {
		return false
	}
	lowest, _ := t.routes[len(t.routes)-1].burst.Lowest()
	t.Summary = "No cause can be named: the run was faster than this volume allows."
	t.saw("%s is %s of the most that %s allows.", Side(lowest.ID, t.measured()), Percent(t.traffic.share(lowest)), lowest.ID.Title())
	t.test("Check the VM size, the disks and their caching. On-demand bursting, performance plus and a higher performance tier all lift a disk above its tier.")
	return true
}

// atUnknownVM looks for the sizes that would explain a cap which the disks do not.
func (t *trial) atUnknownVM() bool {
	m := t.setting.Model
	if len(t.routes) == 0 || m.Host.VM == nil || m.Host.VM.Size.Known || !t.signs.saturated() {
		return false
	}
	// Without the disks' limits, the cap may as well be theirs.
	disks := m.DisksOnly().Bounds(t.routes[0].device, t.traffic.load)
	if len(disks.Unknown) > 0 {
		return false
	}
	found := t.traffic.candidates(m, t.routes[0].device)
	if len(found) == 0 {
		return false
	}
	t.nameFits(found[0].fits)
	t.Assumed = found[0].size.Name
	for _, c := range found {
		t.Candidates = append(t.Candidates, c.size.Name)
		for _, f := range c.fits {
			if !t.Names(f.cause()) {
				t.suspect(f.cause())
				t.saw("On %s, %s would fit.", c.size.Name, f.title())
			}
		}
	}
	t.Summary = "Probably b" + t.Summary[1:]
	lowest, _ := disks.Lowest()
	cleared := t.traffic.share(lowest) < 1
	if cleared {
		t.saw("The disks are not the cap: they allow %s.", Side(lowest.ID, t.asRun(lowest.Rate.Throughput)))
	}
	t.sawSigns()
	// Past the cache, the disks must have had room, and the latency must be a disk's.
	if !t.signs.capped() || !t.taken().hits() && (!cleared || t.traffic.hitLatency) {
		t.suspect(Throttled)
	}
	t.suspectNearLimits()
	t.test("Give the VM's size with --vm. The size is inferred from the rate, and many sizes have a limit near any rate.")
	return true
}

// atUnpublishedCache finds a cap on a run that only the host cache can have
// served, so that the cached limit is the only one on its way.
func (t *trial) atUnpublishedCache() bool {
	r := t.taken()
	if r == nil || !r.hits() || !r.model.Size.Known || !t.signs.saturated() || t.missing().open {
		return false
	}
	lowest, known := r.burst.Lowest()
	if known && (!lowest.Doubtful || t.traffic.share(lowest) < fitFrom) || t.run.Write.Active() {
		return false
	}
	sides := t.traffic.bindingSides(r, limits.VMCachedIOPS, limits.VMCachedThroughput)
	t.name(sides...)
	t.suspect(Throttled)
	t.Summary = fmt.Sprintf("Probably bound by %s, for which the catalog has no firm figure.", sides[0].Title())
	passed, _ := t.missing().burst.Lowest()
	if i := slices.IndexFunc(t.missing().burst.Known, func(b limits.Bound) bool { return !b.Doubtful }); i >= 0 {
		passed = t.missing().burst.Known[i]
	}
	t.saw("%s is %s of %s, so the reads came from the host cache. Only the cached limits apply there.",
		Side(passed.ID, t.measured()), Percent(t.traffic.share(passed)), passed.ID.Title())
	t.sawSigns()
	t.test("Look up the size's cached limits with az vm list-skus, and give them with --catalog.")
	return true
}

func (t *trial) atUnknownCap() bool {
	if !t.signs.capped() {
		return false
	}
	t.name(Throttled)
	t.Summary = fmt.Sprintf("Something caps the rate at %s, but no known limit lies there.", t.measured())
	t.sawSigns()
	t.suspectNearLimits()
	t.test("Halve the block size. If the IOPS stay the same, the cap counts requests; if the MiB/s do, it counts bytes.")
	if len(t.routes) > 0 {
		t.test("Run sapwood watch during the test: other load on the same disks or VM uses up a part of their limits.")
	}
	return true
}

// suspectNearLimits adds the limits that a run with a throttle's signs fell a little short of.
func (t *trial) suspectNearLimits() {
	if !t.signs.throttled() {
		return
	}
	for _, f := range t.traffic.within(t.routes, nearFrom, fitFrom) {
		t.suspect(f.cause())
		t.saw("The run came near %s, at %s of it.", f.title(), Percent(f.used))
	}
}

// serialCause is what binds a run whose requests wait for each other.
func (t *trial) serialCause() Cause {
	durable := t.run.Job.Sync && t.run.ReadShare() < 0.1 && t.signs.depth <= max(t.run.Job.Jobs, 1)
	if durable || t.run.HANA != nil && t.run.HANA.LatencyOnly && !t.run.Read.Active() {
		return Latency
	}
	return QueueDepth
}

// waitingInTurn finds a run with too few requests in flight to reach any limit.
func (t *trial) waitingInTurn() bool {
	s := t.signs
	depth := s.depth
	if depth == 0 && s.latency.Mean > 0 && t.run.Tool != measure.Figures {
		depth = max(int(s.inFlight+0.5), 1)
	}
	alone := depth == 1
	// A deeper queue may be too shallow as well, if the requests met no queue
	// and every limit is known to be far.
	shallow := depth > 1 && !s.deep && !s.stalls && !s.queueing() && len(t.routes) > 0 && len(t.Unseen) == 0 &&
		depth <= shallowPerDisk*len(t.volume.Device.DiskNames())
	if !alone && !shallow && (t.serialCause() != Latency || s.deep) {
		return false
	}
	t.name(t.serialCause())
	switch {
	case t.Cause == Latency:
		t.Summary = fmt.Sprintf("Bound by latency: each write takes %s to be durable, and the next waits for it.", Elapsed(s.wait))
	case alone:
		t.Summary = fmt.Sprintf("Bound by queue depth: one request at a time, each taking %s.", Elapsed(s.wait))
	default:
		t.Summary = fmt.Sprintf("Probably bound by queue depth: %d requests at a time, each taking %s.", depth, Elapsed(s.wait))
		t.test(doubleTheDepth)
	}
	switch {
	case s.stalls || s.ruled() && len(t.Unseen) > 0:
		t.suspect(Throttled)
		t.sawSigns()
		t.test(doubleTheDepth)
	case t.run.Flush.Mean > 0:
		t.saw("A write took %s, and its flush %s.", Elapsed(s.latency.Mean), Elapsed(t.run.Flush.Mean))
	case s.latency.At(50) > 0 && s.latency.At(99) > 0:
		t.saw("No throttle shows: half the requests took under %s, and 99%% under %s.", Elapsed(s.latency.At(50)), Elapsed(s.latency.At(99)))
	}
	if r := t.taken(); r != nil {
		if lowest, ok := r.sustained.Lowest(); ok && t.traffic.share(lowest) < fitFrom {
			t.saw("The lowest known limit, %s, was %s used.", lowest.ID.Title(), Percent(t.traffic.share(lowest)))
		}
	}
	t.suspectNearLimits()
	if !alone && s.cpu >= strainedCPU {
		t.suspect(CPU)
		t.sawCPU()
		t.test(spreadTheJobs)
	}
	return true
}
