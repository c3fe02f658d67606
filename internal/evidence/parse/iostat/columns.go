package iostat

import (
	"cmp"
	"fmt"
	"math"

	"sapwood/internal/base/units"
	"sapwood/internal/model/measure"
)

// column is one of the figures that a sample is made from.
type column int

const (
	unused column = iota
	reads
	writes
	requests
	wait
	readWait
	writeWait
	queue
	utilisation
	bytesRead
	bytesWritten
	bytesDiscarded
	readSize
	writeSize
	requestSize
	columnCount
)

// heading is what a column's name stands for, and the factor to its unit.
type heading struct {
	column column
	unit   float64
}

const kib, mib, sector = float64(units.KiB), float64(units.MiB), float64(units.Sector)

// headings are the names that sysstat has had, in lower case.
var headings = map[string]heading{
	"r/s": {reads, 1}, "w/s": {writes, 1}, "tps": {requests, 1},
	"await": {wait, 1}, "r_await": {readWait, 1}, "w_await": {writeWait, 1},
	"aqu-sz": {queue, 1}, "avgqu-sz": {queue, 1}, "%util": {utilisation, 0.01}, "util": {utilisation, 0.01},
	"rkb/s": {bytesRead, kib}, "rmb/s": {bytesRead, mib}, "rsec/s": {bytesRead, sector}, "rd_sec/s": {bytesRead, sector},
	"wkb/s": {bytesWritten, kib}, "wmb/s": {bytesWritten, mib}, "wsec/s": {bytesWritten, sector}, "wr_sec/s": {bytesWritten, sector},
	"kb_read/s": {bytesRead, kib}, "mb_read/s": {bytesRead, mib}, "blk_read/s": {bytesRead, sector},
	"kb_wrtn/s": {bytesWritten, kib}, "mb_wrtn/s": {bytesWritten, mib}, "blk_wrtn/s": {bytesWritten, sector},
	"dkb/s": {bytesDiscarded, kib}, "dmb/s": {bytesDiscarded, mib}, "dsec/s": {bytesDiscarded, sector},
	"rareq-sz": {readSize, kib}, "wareq-sz": {writeSize, kib}, "areq-sz": {requestSize, kib}, "avgrq-sz": {requestSize, sector},
}

// row is a device's figures. It is no map, since a week has a million of them.
type row struct {
	values [columnCount]float64
	// units holds the unit that each value was printed in, and 0 for a column that is absent.
	units [columnCount]float64
}

func (r *row) set(h heading, value float64) {
	r.values[h.column], r.units[h.column] = value*h.unit, h.unit
}

func (r *row) hasBytes() bool { return r.units[bytesRead] > 0 && r.units[bytesWritten] > 0 }

// rounding is how far a figure of two decimals may be from the truth.
const rounding = 0.005

// reconcile holds a count of requests, times their mean size, against the
// columns of their bytes. It sharpens a single one that was rounded more, as MB/s are.
func (r *row) reconcile(count float64, size column, bytes ...column) error {
	if r.values[size] <= 0 {
		return nil
	}
	var printed, step float64
	for _, c := range bytes {
		printed, step = printed+r.values[c], step+r.units[c]
	}
	// A step is what one unit in each figure comes to. With --dec=0, that is what they are rounded to.
	product, productStep := count*r.values[size], r.values[size]+count*r.units[size]
	// Versions differ in whether discards and flushes count, so only a gross difference is damage.
	const gross = 3
	switch {
	case product-productStep > gross*(printed+step), printed-step > gross*(product+productStep):
		return fmt.Errorf("contradict each other: %s of %s each are not %s", units.IOPS(count), units.Bytes(min(r.values[size], float64(units.TiB))), units.Throughput(printed))
	case len(bytes) == 1 && productStep < step && math.Abs(product-printed) <= rounding*step:
		r.values[bytes[0]] = product
	}
	return nil
}

// sample refuses a row whose figures contradict each other.
func (r *row) sample() (measure.Sample, error) {
	if s := r.asPrinted(); reset(s) {
		return s, nil
	}
	err := cmp.Or(
		r.reconcile(r.values[reads], readSize, bytesRead), r.reconcile(r.values[writes], writeSize, bytesWritten),
		r.reconcile(r.values[reads]+r.values[writes]+r.values[requests], requestSize, bytesRead, bytesWritten, bytesDiscarded),
	)
	return r.asPrinted(), err
}

func (r *row) reading(name string, sample measure.Sample) reading {
	return reading{name: name, sample: sample, split: r.units[reads] > 0, readWait: r.values[readWait], writeWait: r.values[writeWait]}
}

func (r *row) asPrinted() measure.Sample {
	v := r.values
	s := measure.Sample{
		Read:    units.Rate{IOPS: units.IOPS(v[reads]), Throughput: units.Throughput(v[bytesRead])},
		Write:   units.Rate{IOPS: units.IOPS(v[writes]), Throughput: units.Throughput(v[bytesWritten])},
		Unsplit: units.IOPS(v[requests]), Wait: milliseconds(v[wait]), Busy: min(v[utilisation], 1),
	}
	if both := v[reads] + v[writes]; s.Wait == 0 && both > 0 {
		s.Wait = milliseconds((v[reads]*v[readWait] + v[writes]*v[writeWait]) / both)
	}
	// Some kernels miscount the queue's time. Little's law gives it from the waits.
	s.Queue = max(v[queue], float64(s.Rate().IOPS)*s.Wait.Seconds())
	return s
}
