package awr

import (
	"cmp"
	"strings"

	"sapwood/internal/base/units"
)

// Machine is what a report says of processors and memory, summed over its
// hosts and instances. A zero field was not in it.
type Machine struct {
	// CPUs counts threads, as vCPUs do.
	CPUs int
	// BusyCPUs is how many were in use on average: by all on the host, or,
	// where the report does not say, by the database.
	BusyCPUs float64
	Memory   units.Bytes
	// SGA and PGA are the most in use at either snapshot. Where the report
	// lacks that, they are the targets, or the sum of the SGA's caches.
	SGA, PGA units.Bytes
}

func mebibytes(count float64) units.Bytes { return units.Bytes(min(count, 1<<32) * float64(units.MiB)) }

// hostRows reads a global report's row for each instance's host.
func (r *reader) hostRows(heads headings) func([]string) {
	return func(row []string) {
		if number(heads.cell(row, "i#")) == 0 {
			return
		}
		cpus, busy := number(heads.cell(row, "#cpus", "numcpus", "cpus")), min(number(heads.cell(row, "%busy"))/100, 1)
		r.CPUBusy = max(r.CPUBusy, busy)
		r.CPUs += int(cpus)
		r.BusyCPUs += cpus * busy
		r.Memory += mebibytes(number(heads.cell(row, "mb")))
	}
}

// The pairs of columns, Begin and End, in a global report's Cache Sizes.
const (
	memoryTarget = iota
	sgaTarget
	bufferCache
	pgaTarget  = 7
	cachePairs = 8
)

func (r *reader) cacheRows(row []string) {
	if number(row[0]) == 0 {
		return
	}
	size := func(pair int) units.Bytes { return mebibytes(max(number(row[1+2*pair]), number(row[2+2*pair]))) }
	var caches units.Bytes
	for pair := bufferCache; pair < pgaTarget; pair++ {
		caches += size(pair)
	}
	r.SGA += cmp.Or(size(sgaTarget), caches)
	r.PGA += size(pgaTarget)
}

// regionRows reads the SGA Memory Summary.
func (r *reader) regionRows(heads headings) func([]string) {
	var sum float64
	r.onEnd = func() { r.regions = units.Bytes(sum) }
	return func(row []string) {
		if len(heads) > 1 && !strings.EqualFold(row[0], "sum") {
			sum += max(number(row[1]), number(row[len(row)-1]))
		}
	}
}

func (d *draft) settleMachine() {
	used := func(label string) units.Bytes { return mebibytes(max(d.profiled(label, 0), d.profiled(label, 1))) }
	parameter := func(name string) units.Bytes { return units.Bytes(number(d.parameters[name])) }
	// Sizes such as "4,096M" count in 1024s, which number does not know.
	cache := func(label string) units.Bytes {
		return mebibytes(max(d.profiled(label, 0), d.profiled(label, 1)) / 1e6)
	}
	d.CPUs = cmp.Or(d.CPUs, int(d.system["num_cpus"]))
	d.Memory = cmp.Or(d.Memory, used("host mem (mb)"), used("phys memory (mb)"), units.Bytes(d.system["physical_memory_bytes"]))
	d.SGA = cmp.Or(d.SGA, used("sga use (mb)"), d.regions, parameter("sga_target"),
		cache("buffer cache")+cache("shared pool size")+cache("shared pool"))
	d.PGA = cmp.Or(d.PGA, used("pga use (mb)"), parameter("pga_aggregate_target"))

	if busy, idle := d.system["busy_time"], d.system["idle_time"]; busy > 0 && idle > 0 {
		d.CPUBusy = busy / (busy + idle)
	}
	database := d.profiled("db cpu(s)", 0) + d.profiled("background cpu(s)", 0)
	if database == 0 && d.Elapsed > 0 {
		database = d.cpuSeconds / d.Elapsed.Seconds()
	}
	d.BusyCPUs = cmp.Or(d.BusyCPUs, d.CPUBusy*float64(d.CPUs), database)
}
