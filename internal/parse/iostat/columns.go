package iostat

import (
	"sapwood/internal/measure"
	"sapwood/internal/units"
)

// row is a device's figures by the names of their columns, in lower case.
type row map[string]float64

// byteColumns are the names that sysstat has had for reads and writes per second.
var byteColumns = []struct {
	read, write string
	unit        units.Bytes
}{
	{"rkb/s", "wkb/s", units.KiB}, {"rmb/s", "wmb/s", units.MiB}, {"rsec/s", "wsec/s", units.Sector},
	{"rd_sec/s", "wr_sec/s", units.Sector},
	{"kb_read/s", "kb_wrtn/s", units.KiB}, {"mb_read/s", "mb_wrtn/s", units.MiB}, {"blk_read/s", "blk_wrtn/s", units.Sector},
}

// sample is false if the row lacks the bytes read and written.
func (r row) sample() (measure.Sample, bool) {
	s := measure.Sample{
		Read: units.Rate{IOPS: units.IOPS(r["r/s"])}, Write: units.Rate{IOPS: units.IOPS(r["w/s"])}, Unsplit: units.IOPS(r["tps"]),
		Wait: milliseconds(r["await"]), Queue: r["aqu-sz"] + r["avgqu-sz"], Busy: min((r["%util"]+r["util"])/100, 1),
	}
	if requests := r["r/s"] + r["w/s"]; s.Wait == 0 && requests > 0 {
		s.Wait = milliseconds((r["r/s"]*r["r_await"] + r["w/s"]*r["w_await"]) / requests)
	}
	// Some kernels miscount the queue's time. Little's law gives it from the waits.
	s.Queue = max(s.Queue, float64(s.Rate().IOPS)*s.Wait.Seconds())
	for _, columns := range byteColumns {
		read, hasReads := r[columns.read]
		write, hasWrites := r[columns.write]
		if !hasReads || !hasWrites {
			continue
		}
		s.Read.Throughput, s.Write.Throughput = units.Throughput(read*float64(columns.unit)), units.Throughput(write*float64(columns.unit))
		return s, true
	}
	return s, false
}
