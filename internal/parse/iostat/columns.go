package iostat

import (
	"sapwood/internal/measure"
	"sapwood/internal/units"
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
}

// row is a device's figures. It is no map, since a week has a million of them.
type row struct {
	values [columnCount]float64
	has    [columnCount]bool
}

func (r *row) set(h heading, value float64) { r.values[h.column], r.has[h.column] = value*h.unit, true }

// sample is false if the row lacks the bytes read and written.
func (r *row) sample() (measure.Sample, bool) {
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
	return s, r.has[bytesRead] && r.has[bytesWritten]
}
