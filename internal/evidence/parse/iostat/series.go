package iostat

import (
	"slices"

	"sapwood/internal/model/measure"
)

// joinDays makes one series of all that sar printed of a host. Each call reads
// a day's file, so the calls are parts of one recording.
func joinDays(calls []*call) []*call {
	type slot struct {
		host, date   string
		began, ended clock
	}
	var joined []*call
	series, earlier := map[string]*call{}, map[slot]*report{}
	for _, c := range calls {
		if c.tool != measure.Sar {
			joined = append(joined, c)
			continue
		}
		whole := series[c.host]
		if whole == nil {
			whole = &call{tool: c.tool, host: c.host}
			series[c.host], joined = whole, append(joined, whole)
		}
		for _, omission := range c.omissions {
			whole.passOver(omission.Reason, omission.Names...)
		}
		// One call may run for days, so only another call can repeat a report.
		own := len(whole.reports)
		for _, r := range c.reports {
			if twin := earlier[slot{c.host, c.date, r.began, r.ended}]; twin != nil && twin.absorb(r) {
				whole.passOver(measure.Repeated)
			} else {
				whole.reports = append(whole.reports, r)
			}
		}
		for _, r := range whole.reports[own:] {
			earlier[slot{c.host, c.date, r.began, r.ended}] = r
		}
	}
	return joined
}

// absorb takes the further devices of another look at the same interval. It
// reports false if the two disagree on a device, and so are not of one interval.
func (r *report) absorb(other *report) bool {
	named, seen := map[string]measure.Sample{}, map[measure.Sample]bool{}
	for _, own := range r.readings {
		named[own.name], seen[own.sample] = own.sample, true
	}
	if slices.ContainsFunc(other.readings, func(further reading) bool {
		own, shared := named[further.name]
		return shared && own.Rate().IOPS != further.sample.Rate().IOPS
	}) {
		return false
	}
	for _, further := range other.readings {
		// With -p or -j, sar gives the same device another name.
		if _, shared := named[further.name]; !shared && !seen[further.sample] {
			r.readings = append(r.readings, further)
		}
	}
	return true
}
