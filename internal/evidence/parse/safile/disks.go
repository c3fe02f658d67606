package safile

import (
	"fmt"
	"math"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/history"
)

// identity is what a record says of which device it counts. It has no name.
type identity struct {
	major, minor, partition uint32
	wwn                     [2]uint64
}

func (id identity) device() history.Device {
	device := history.Named(fmt.Sprintf("dev%d-%d", id.major, id.minor))
	if id.wwn[0] != 0 {
		device.Stable = fmt.Sprintf("wwn-0x%016x", id.wwn[0])
		if id.wwn[1] != 0 {
			device.Stable += fmt.Sprintf("%016x", id.wwn[1])
		}
		if id.partition != 0 {
			device.Stable += fmt.Sprint("-part", id.partition)
		}
	}
	return device
}

// counters are the kernel's, since the device appeared. Times are milliseconds, and wrap at 32 bits.
type counters struct {
	identity
	requests, read, written uint64
	waited, busy, queued    uint32
}

// The versions of the disks' structure. The last describes itself.
const (
	disksFirst = 0x8a + iota
	disksSecond
	disksDescribed
)

func (a activity) readable() bool {
	switch a.version {
	case disksFirst:
		return a.size >= 80 && a.shape == shape{}
	case disksSecond:
		return a.size >= 56 && a.shape == shape{}
	}
	return a.version == disksDescribed && a.shape.longLongs >= 1 && a.shape.longs >= 2 && a.shape.ints >= 6
}

func (f *file) disk(a activity) (c counters) {
	from := f.take(a.size)
	long32 := func(at int) uint32 { return uint32(f.longAt(from, at)) }
	if a.version == disksFirst {
		c = counters{requests: f.longAt(from, 64), read: f.order.Uint64(from), written: f.order.Uint64(from[16:]), waited: long32(32) + long32(40), busy: long32(48), queued: long32(56)}
		c.major, c.minor = f.order.Uint32(from[72:]), f.order.Uint32(from[76:])
		return c
	}
	s := a.shape
	// The older formats pad the first field to twice its width.
	if f.format != format2175 {
		s = shape{2, 2, 6}
	}
	field := func(i int) uint32 {
		if i >= s.ints {
			return 0
		}
		return f.order.Uint32(from[8*(s.longLongs+s.longs)+4*i:])
	}
	c = counters{requests: f.order.Uint64(from), read: f.longAt(from, 8*s.longLongs), written: f.longAt(from, 8*s.longLongs+8)}
	c.waited, c.busy, c.queued = field(0)+field(1)+field(6), field(2), field(3)
	if c.identity = (identity{major: field(4), minor: field(5), partition: field(7)}); s.longLongs >= 3 {
		c.wwn = [2]uint64{f.order.Uint64(from[8:]), f.order.Uint64(from[16:])}
	}
	return c
}

// since reports false for a device that started anew.
func (c counters) since(before counters, length time.Duration, longIs32 bool) (history.Sample, bool) {
	seconds, requests := length.Seconds(), float64(c.requests-before.requests)
	read, written := c.read-before.read, c.written-before.written
	if longIs32 {
		read, written = read&math.MaxUint32, written&math.MaxUint32
	}
	if c.requests < before.requests || max(read, written) > math.MaxInt64 {
		return history.Sample{}, false
	}
	rate := func(sectors uint64) units.Rate {
		return units.Rate{Throughput: units.Throughput(float64(sectors) * float64(units.Sector) / seconds)}
	}
	sample := history.Sample{
		Read: rate(read), Write: rate(written), Unsplit: units.IOPS(requests / seconds),
		Queue: float64(c.queued-before.queued) / 1000 / seconds, Busy: min(float64(c.busy-before.busy)/1000/seconds, 1),
	}
	if requests > 0 {
		sample.Wait = time.Duration(float64(c.waited-before.waited) / requests * float64(time.Millisecond))
	}
	return sample, true
}
