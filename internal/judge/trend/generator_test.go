package trend_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"sapwood/internal/judge/limits"
	"sapwood/internal/model/history"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
)

// The volumes of a generated host.
const (
	data = iota
	redo
	backup
)

var mounts = [3]string{"/db/data", "/db/log", "/db/backup"}

// plant is a kind of change.
type plant string

const (
	healthy     plant = ""
	moreLoad    plant = "more load"
	newJob      plant = "a new job"
	larger      plant = "larger requests"
	slower      plant = "slower storage"
	slowerHours plant = "slower storage for some hours"
	bigBackup   plant = "a backup up to a limit"
	bigBatch    plant = "a batch up to a limit"
)

var plants = []plant{moreLoad, newJob, larger, slower, slowerHours, bigBackup, bigBatch}

// generated is a history with the truth about it.
type generated struct {
	model *limits.Model
	plant plant
	mount string
	since time.Time
	// bound holds the limits that throttled any sample.
	bound map[limits.ID]bool
}

// flow is what a volume is asked for in one span.
type flow struct{ requests, bytes float64 }

func (f *flow) add(requests, kib float64) {
	f.requests, f.bytes = f.requests+requests, f.bytes+requests*kib*1024
}

type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) factor(deviation float64) float64  { return math.Exp(deviation * d.NormFloat64()) }
func (d dice) chance(of float64) bool            { return d.Float64() < of }

// within is the part of a span of so many hours, beginning at an hour, that a job covers. The job may pass midnight.
func within(hour, step, from, length float64) (part float64) {
	for _, begin := range []float64{from - 24, from, from + 24} {
		part += max(0, min(hour+step, begin+length)-max(hour, begin)) / step
	}
	return part
}

// hostOf has the volumes on uncached disks, of which Microsoft's tables give the figures that throttle uses.
func hostOf(size string, specs ...string) *stack.Host {
	host := layout.Host(size)
	for v, spec := range specs {
		disks, err := layout.ParseDisks(spec, catalog.Embedded())
		if err == nil {
			disks, err = layout.WithCaching(disks, azurevm.CacheNone)
		}
		if err != nil {
			panic(err)
		}
		use := []stack.Use{stack.Data, stack.Log, stack.Backup}[v%3]
		mount := mounts[v%3]
		if v >= len(mounts) {
			mount += fmt.Sprint(v)
		}
		layout.Add(host, layout.Volume{Mount: mount, Disks: disks, Directories: []stack.Directory{{Role: stack.RoleOf("", use)}}})
	}
	host.History = &history.Timeline{Clock: history.Local}
	for _, disk := range host.Disks {
		host.History.Series = append(host.History.Series, &history.Series{Device: history.Device{Name: disk.Name}, Tie: history.Tie{Device: disk.Name, Whole: true}})
	}
	return host
}

// generate makes 14 to 42 days of a database host. An even seed gives a healthy one.
func generate(seed uint64) generated {
	d := dice{rand.New(rand.NewPCG(seed, 14))}
	g := generated{bound: map[limits.ID]bool{}}
	size, vm := "Standard_E8s_v3", flow{12800, 192e6}
	if d.chance(0.5) {
		size, vm = "Standard_E16s_v3", flow{25600, 384e6}
	}
	widths, disk := [3]int{2 + d.IntN(3), 1, 1 + d.IntN(2)}, flow{5000, 200e6}
	host := hostOf(size, fmt.Sprint(widths[data], "xP30"), "1xP30", fmt.Sprint(widths[backup], "xP30"))
	g.model = limits.New(host, catalog.Embedded())
	if d.chance(0.25) { // a platform without a catalog
		g.model = limits.New(host, limits.Platforms{})
	}
	days, perHour := 14+d.IntN(29), []int{6, 6, 6, 12}[d.IntN(4)]
	start, step := time.Date(2026, 1, 1+d.IntN(365), 0, 0, 0, 0, time.UTC), 1/float64(perHour)
	flows := usualLoad(d, start, days, perHour)
	fullest := func(f [3]flow) (used float64) {
		for v := range f {
			used = max(used, f[v].requests/disk.requests/float64(widths[v]), f[v].bytes/disk.bytes/float64(widths[v]))
		}
		return max(used, (f[0].requests+f[1].requests+f[2].requests)/vm.requests, (f[0].bytes+f[1].bytes+f[2].bytes)/vm.bytes)
	}
	peak := 0.0
	for _, f := range flows {
		peak = max(peak, fullest(f))
	}
	scale := d.between(0.3, 0.9) / peak

	// The change begins on any day of the week, and at any hour unless it is a job's.
	onDay, from, length, factor := 7+d.IntN(days-10), float64(d.IntN(19)), d.between(2, 5), d.between(1.6, 4)
	volume, begins := d.IntN(2), float64(onDay)*24
	if seed%2 == 1 {
		g.plant, g.since = plants[seed/2%uint64(len(plants))], start.AddDate(0, 0, onDay)
		if g.plant == bigBackup || g.plant == newJob && d.chance(0.5) {
			volume = backup
		}
		if g.mount = mounts[volume]; d.chance(0.6) && (g.plant == moreLoad || g.plant == larger || g.plant == slower) {
			begins += d.between(0, 20)
		}
	}
	service := [3]float64{d.between(0.8, 4), d.between(0.5, 2), d.between(1, 4)}
	waitNoise, meterError, downUntil, today := d.between(0.05, 0.25), d.between(0.985, 1.02), 0.0, 1.0
	for i, f := range flows {
		at := float64(i) * step
		if i%(24*perHour) == 0 {
			today = d.factor(0.06)
		}
		slow := [3]float64{1, 1, 1}
		for v := range f {
			f[v] = flow{f[v].requests * scale, f[v].bytes * scale}
		}
		if job, own := within(math.Mod(at, 24), step, from, length), &f[volume]; at >= begins {
			switch g.plant {
			case moreLoad:
				*own = flow{own.requests * factor, own.bytes * factor}
			case larger:
				own.bytes *= factor
			case slower:
				slow[volume] = factor
			case slowerHours:
				slow[volume] = 1 + job*factor
			case newJob:
				own.add(job*factor*d.factor(0.1)*[3]float64{1500 * scale, 200 * scale, 60}[volume], [3]float64{16, 16, 256}[volume])
			case bigBackup:
				own.add(job*factor*d.factor(0.1)*vm.bytes/(256<<10), 256)
			case bigBatch:
				own.add(job*factor*d.factor(0.1)*disk.requests*float64(widths[volume]), 8)
			case healthy:
			}
		}
		held := throttle(&f, widths, disk, vm, meterError*d.factor(0.004), g.bound)
		end := start.Add(time.Duration(i+1) * time.Hour / time.Duration(perHour))
		switch {
		case at < downUntil:
			continue
		case d.chance(step / 24 / 15): // a restart
			downUntil = at + d.between(0.2, 1.5)
			host.History.Restarts = append(host.History.Restarts, end)
			continue
		case d.chance(step / 24 / 20): // the collector fails
			downUntil = at + d.between(1, 12)
			continue
		}
		span, series := len(host.History.Spans), host.History.Series
		host.History.Spans = append(host.History.Spans, history.Span{End: end, Length: time.Hour / time.Duration(perHour)})
		for v, own := range f {
			wait := service[v] * (1 + own.bytes/own.requests/(128<<10)) * (1 + 0.6*math.Pow(min(fullest(f), 1), 2)) * slow[v] * today * held[v] * d.factor(waitNoise)
			if d.chance(0.003) {
				wait *= d.between(3, 20)
			}
			for _, s := range series[:widths[v]] {
				part := d.factor(0.005) / float64(widths[v])
				s.Set(history.Requests, span, own.requests*part)
				s.Set(history.ReadBytes, span, own.bytes*part*[3]float64{0.8, 0, 0}[v])
				s.Set(history.WriteBytes, span, own.bytes*part*[3]float64{0.2, 1, 1}[v])
				s.Set(history.Wait, span, wait)
			}
			series = series[widths[v]:]
		}
	}
	return g
}

// throttle cuts flows down to the limits, notes those that bound in the end, and returns the factors on their latency.
func throttle(f *[3]flow, widths [3]int, disk, vm flow, meter float64, bound map[limits.ID]bool) [3]float64 {
	held, by := [3]float64{1, 1, 1}, [3]limits.ID{}
	cut := func(v int, excess float64, id limits.ID) {
		if excess /= meter; excess > 1 {
			f[v], held[v], by[v] = flow{f[v].requests / excess, f[v].bytes / excess}, min(held[v]*(1+6*(excess-1)), 12), id
		}
	}
	for v := range f {
		cut(v, f[v].requests/disk.requests/float64(widths[v]), limits.DiskIOPS)
		cut(v, f[v].bytes/disk.bytes/float64(widths[v]), limits.DiskThroughput)
	}
	requests := (f[0].requests + f[1].requests + f[2].requests) / vm.requests
	for v := range f {
		cut(v, requests, "vm-uncached-iops")
	}
	bytes := (f[0].bytes + f[1].bytes + f[2].bytes) / vm.bytes
	for v := range f {
		cut(v, bytes, "vm-uncached-throughput")
		if by[v] != "" {
			bound[by[v]] = true
		}
	}
	return held
}

// usualLoad has office hours, quiet weekends, a nightly batch and backup whose start and length vary, and
// at random a weekly job, a month's closing, a holiday, a day of unusual load and slow growth.
func usualLoad(d dice, start time.Time, days, perHour int) (flows [][3]flow) {
	step := 1 / float64(perHour)
	night, weekends, noise, dayNoise := d.between(0.1, 0.5), d.between(0.15, 0.8), d.between(0.05, 0.3), d.between(0.03, 0.12)
	batchAt, backupAt, jitter, weeklyAt := d.between(0, 4), d.between(18, 23), d.between(0, 0.75), d.between(0, 20)
	weekly, closing, growth := time.Weekday(d.IntN(10)), max(1, d.between(0.2, 2.2)), max(0, d.between(-0.005, 0.008))
	holiday, busyDay, kib := d.IntN(3*days), d.IntN(2*days), []float64{8, 16, 32, 64}[d.IntN(4)]
	var weekdays [7]float64
	for i := range weekdays {
		weekdays[i] = d.factor(0.08)
	}
	wander := 0.0
	for n := range days {
		date := start.AddDate(0, 0, n)
		level, office := weekdays[date.Weekday()]*d.factor(dayNoise)*math.Exp(growth*float64(n)), 1.0
		if date.Weekday() == time.Saturday || date.Weekday() == time.Sunday || n == holiday {
			office = weekends
		}
		if date.AddDate(0, 0, 2).Day() <= 3 {
			level *= closing
		}
		if n == busyDay {
			level *= d.between(1.5, 3)
		}
		batch, batchLength := batchAt+d.between(-jitter, jitter), 2*d.factor(0.15)
		dump, dumpLength := backupAt+d.between(-jitter, jitter), 1.5*d.factor(0.15)
		for i := range 24 * perHour {
			hour := float64(i) * step
			wander = 0.7*wander + 0.71*noise*d.NormFloat64()
			users := level * math.Exp(wander) * (night + office*math.Exp(-math.Pow((hour-12.5)/4.5, 4)))
			var f [3]flow
			f[data].add(1500*users, kib*d.factor(0.08))
			f[data].add(2000*level*d.factor(0.1)*within(hour, step, batch, batchLength), 32)
			f[redo].add(250*users*d.factor(0.1)+300*level*within(hour, step, batch, batchLength), 12*d.factor(0.08))
			f[backup].add(0.05+300*d.factor(0.05)*within(hour, step, dump, dumpLength), 256)
			if date.Weekday() == weekly {
				f[data].add(500*d.factor(0.1)*within(hour, step, weeklyAt, 4), 128)
			}
			flows = append(flows, f)
		}
	}
	return flows
}
