package fio

import (
	"fmt"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/measure"
)

func (c *call) openJob(r record) {
	c.closeSide()
	if c.pids[pidOf(r)] && c.finished {
		// --status-interval prints the same jobs again, with all they did so far.
		c.jobs, c.disks, c.finished = nil, nil, false
	}
	if c.pids == nil {
		c.pids = map[string]bool{}
	}
	c.pids[pidOf(r)] = true
	f := r.squeezed()
	j := job{name: r.match[1], group: int(digits(r.match[2])), threads: int(min(max(f.number("jobs"), 1), 1<<20))}
	if code := f.number("err"); code != 0 {
		j.failure = fmt.Sprintf("fio failed with error %.0f", code)
		if match := errorPattern.FindStringSubmatch(r.text()); match != nil {
			j.failure = "fio failed: " + match[1]
		}
	}
	if ended, err := time.Parse(time.ANSIC, endedPattern.FindString(r.text())); err == nil {
		c.ended = ended
	}
	if j.name == allClients {
		c.job = &j // read, and forgotten
		return
	}
	c.jobs = append(c.jobs, j)
	c.job = &c.jobs[len(c.jobs)-1]
}

func (c *call) sideNamed(name string) *side {
	switch name {
	case "read":
		return &c.job.read
	case "write":
		return &c.job.write
	case "mixed":
		return &c.job.mixed
	}
	return &c.job.trim
}

func (c *call) openSide(r record) error {
	c.closeSide()
	if c.job == nil {
		c.jobs = append(c.jobs, job{threads: 1})
		c.job = &c.jobs[len(c.jobs)-1]
	}
	f, s := r.squeezed(), c.sideNamed(r.match[1])
	_, c.modern = f.after("IOPS")
	var millis float64
	if match := amountAndTime.FindStringSubmatch(string(f)); c.modern && match != nil {
		s.printed = printed{iops: f.amounts("IOPS", true), bytes: amounts(match[1], true), rates: []readings{f.amounts("BW", true)}}
		if other := otherUnit.FindStringSubmatch(string(f)); other != nil {
			s.printed.rates = append(s.printed.rates, amounts(other[1], true))
		}
		millis = amounts(match[2], true).likeliest()
	} else if strings.Contains(f.word("runt"), "msec") {
		s.printed = printed{iops: f.amounts("iops", false), bytes: f.amounts("io", false), rates: []readings{f.amounts("bw", false)}}
		millis = f.number("runt")
	}
	if s.runtime = times(millis, time.Millisecond); s.runtime == 0 || len(s.printed.rates[0]) == 0 {
		return fmt.Errorf("fio's %s line is cut short or damaged", r.match[1])
	}
	s.Bytes = units.Bytes(s.printed.bytes.likeliest())
	s.Rate = units.Rate{IOPS: units.IOPS(s.printed.iops.likeliest()), Throughput: units.Throughput(s.printed.rates[0].likeliest())}
	s.Requests = int64(float64(s.Rate.IOPS) * s.runtime.Seconds())
	c.side = s
	return nil
}

func (c *call) closeSide() {
	if c.side != nil {
		c.side.Latency = wholeLatency(c.submit, c.finish, c.overall)
	}
	c.side, c.submit, c.finish, c.overall = nil, measure.Latency{}, measure.Latency{}, measure.Latency{}
}

func (c *call) latencyNamed(name string) *measure.Latency {
	switch name {
	case "slat":
		return &c.submit
	case "clat":
		return &c.finish
	case "lat":
		return &c.overall
	}
	return &c.job.flush
}

// readDetail reads a line inside a job's block.
func (c *call) readDetail(r record, f figures) {
	j := c.job
	switch r.kind {
	case latencyRecord:
		*c.latencyNamed(r.match[1]) = f.latency(timeUnits[r.match[2]])
	case percentilesRecord:
		c.latencyNamed(r.match[1]).Percentiles = f.percentiles(timeUnits[r.match[2]])
	case bandwidthRecord:
		if unit := amounts("1"+r.match[1], c.modern).likeliest(); unit > 0 && c.side != nil {
			c.side.Spread = spreadOf(f.number("min"), f.number("max"), f.number("avg"), f.number("stdev"), int(f.number("samples")), units.Throughput(unit))
		}
	case bucketsRecord:
		for _, match := range sharePattern.FindAllStringSubmatch(string(f), -1) {
			j.buckets = append(j.buckets, bucketOf(match[1], timeUnits[r.match[1]], digits(match[2])))
		}
	case cpuRecord:
		j.cpu = cpuOf(f.number("usr"), f.number("sys"), f.number("ctx"))
	case depthsRecord:
		j.depths = nil
		for _, match := range sharePattern.FindAllStringSubmatch(string(f), 7) {
			j.depths = append(j.depths, digits(match[2]))
		}
	case issuedRecord:
		if match := totalsPattern.FindStringSubmatch(string(f)); match != nil {
			j.read.printed.issued, j.write.printed.issued = digits(match[1]), digits(match[2])
			if j.mixed.Active() {
				j.mixed.printed.issued, j.read.printed.issued, j.write.printed.issued = digits(match[1])+digits(match[2]), 0, 0
			}
			j.flushes = int64(digits(match[3]))
		}
	case targetRecord:
		j.settings.Depth = int(min(f.number("depth"), 1<<20))
		j.settings.Paced = f.number("target") > 0
	}
}
