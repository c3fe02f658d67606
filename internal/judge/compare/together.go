package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// Outcome is one verdict on the KPIs of several hosts.
type Outcome string

// The outcomes. One miss decides, whatever else is unknown.
const (
	Met      Outcome = "met"
	Missed   Outcome = "missed"
	Unproven Outcome = "unknown"
)

// Joint is hosts that were measured together against a Standard.
// Those that share storage must all meet them at the same time.
type Joint struct {
	Standard measure.Standard
	Hosts    []string
	Started  time.Time
	Outcome  Outcome
	KPIs     []JointKPI
	// Doubts say why KPIs that were met prove nothing.
	Doubts []string
}

// JointKPI is one KPI on all the hosts.
type JointKPI struct {
	// Test names it, as in "log 4 KiB overwrite latency".
	Test string
	// Worst is the figure of WorstHost.
	Worst     explain.KPI
	WorstHost string
	MissedBy  []string
}

// attempt is the KPI tests of one input on one host.
type attempt struct {
	host     string
	from, to time.Time
	verdicts []*explain.Verdict
}

func attemptsOf(verdicts []explain.Verdict) []attempt {
	var attempts []attempt
	for i := range verdicts {
		run := &verdicts[i].Run
		if run.KPITest == nil || len(run.Hosts) != 1 {
			continue
		}
		if i == 0 || len(attempts) == 0 || verdicts[i-1].Run.Input != run.Input {
			attempts = append(attempts, attempt{host: run.Hosts[0], from: run.Started})
		}
		last := &attempts[len(attempts)-1]
		last.to, last.verdicts = run.Started.Add(run.Duration), append(last.verdicts, &verdicts[i])
	}
	slices.SortStableFunc(attempts, func(a, b attempt) int { return a.from.Compare(b.from) })
	return attempts
}

func hostsOf(attempts []attempt) []string {
	hosts := lists.Map(attempts, func(a attempt) string { return a.host })
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// Together gives a verdict on each time that several hosts ran KPI tests at once.
// A host that never ran with another leaves every verdict short of Met.
func Together(verdicts []explain.Verdict) []Joint {
	attempts := attemptsOf(verdicts)
	alone := hostsOf(attempts)
	if len(alone) < 2 {
		return nil
	}
	var groups [][]attempt
	for rest := attempts; len(rest) > 0; {
		count := 1
		for end := rest[0].to; count < len(rest) && rest[count].from.Before(end); count++ {
			if rest[count].to.After(end) {
				end = rest[count].to
			}
		}
		if hosts := hostsOf(rest[:count]); len(hosts) > 1 {
			groups, alone = append(groups, rest[:count]), slices.DeleteFunc(alone, func(host string) bool { return slices.Contains(hosts, host) })
		}
		rest = rest[count:]
	}
	if len(groups) == 0 {
		groups, alone = [][]attempt{attempts}, nil
	}
	return lists.Map(groups, func(group []attempt) Joint { return jointOf(group, alone) })
}

// cell is one KPI of a Standard.
type cell struct {
	volume stack.Use
	block  units.Bytes
	access measure.Access
	metric explain.Metric
}

func (c cell) String() string {
	return strings.TrimSuffix(fmt.Sprint(c.volume, " ", c.block, " ", c.access, " ", c.metric), " "+string(explain.KPIThroughput))
}

// reading is one host's figure for a cell.
type reading struct {
	explain.KPI
	host string
	run  *measure.Run
}

func jointOf(group []attempt, alone []string) Joint {
	joint := Joint{Standard: group[0].verdicts[0].Run.KPITest.Standard, Hosts: hostsOf(group), Started: group[0].from, Outcome: Met}
	readings, volumes := map[cell][]reading{}, map[stack.Use]bool{}
	var targets []explain.Target
	for _, a := range group {
		for _, v := range a.verdicts {
			if v.Targets != nil { // a failed run has none
				targets = v.Targets
			}
			volumes[v.Run.KPITest.Volume] = true
			for _, kpi := range v.KPIs {
				if c := (cell{kpi.Volume, v.Run.BlockSize(), v.Run.KPITest.Access, kpi.Metric}); v.Run.Failure == "" {
					readings[c], volumes[kpi.Volume] = append(readings[c], reading{kpi, a.host, &v.Run}), true
				}
			}
		}
	}
	lacking, apart, cells := map[string]int{}, 0, cellsOf(targets, volumes)
	for _, c := range cells {
		for _, host := range joint.Hosts {
			if !slices.ContainsFunc(readings[c], func(r reading) bool { return r.host == host }) {
				lacking[host]++
			}
		}
		if len(readings[c]) == 0 {
			continue
		}
		if !overlap(readings[c]) {
			apart++
		}
		kpi := jointKPI(c, readings[c])
		if joint.KPIs = append(joint.KPIs, kpi); len(kpi.MissedBy) > 0 {
			joint.Outcome = Missed
		}
	}
	doubt := func(applies bool, format string, values ...any) {
		if applies {
			joint.Doubts = append(joint.Doubts, fmt.Sprintf(format, values...))
		}
	}
	for _, host := range joint.Hosts {
		doubt(lacking[host] > 0, "%s has no figure for %d of the %d KPIs.", host, lacking[host], len(cells))
	}
	doubt(len(cells) == 0, "No test has a figure.")
	doubt(apart > 0, "For %d of the %d KPIs, the hosts' tests are not known to have run at the same time. Give bench one --start-at and --runtime.", apart, len(cells))
	doubt(len(alone) > 0, "Not measured at the same time as any other host: %s.", strings.Join(alone, ", "))
	if joint.Outcome == Met && len(joint.Doubts) > 0 {
		joint.Outcome = Unproven
	}
	return joint
}

// cellsOf leaves out the trigger ratio, which tests the database's I/O library and not the storage.
func cellsOf(targets []explain.Target, volumes map[stack.Use]bool) []cell {
	var cells []cell
	for _, target := range targets {
		if !volumes[target.Volume] {
			continue
		}
		cells = append(cells, cell{target.Volume, target.BlockSize, target.Access, explain.KPIThroughput})
		if target.Latency > 0 {
			cells = append(cells, cell{target.Volume, target.BlockSize, target.Access, explain.KPILatency})
		}
	}
	return cells
}

// leastShared is the part of the shortest run that all the others must cover.
const leastShared = 0.75

func overlap(readings []reading) bool {
	start := func(r reading) time.Time { return r.run.Started }
	end := func(r reading) time.Time { return r.run.Started.Add(r.run.Duration) }
	lastStart := start(slices.MaxFunc(readings, func(a, b reading) int { return start(a).Compare(start(b)) }))
	firstEnd := end(slices.MinFunc(readings, func(a, b reading) int { return end(a).Compare(end(b)) }))
	shortest := slices.MinFunc(readings, func(a, b reading) int { return cmp.Compare(a.run.Duration, b.run.Duration) }).run.Duration
	return !lastStart.IsZero() && shortest > 0 && firstEnd.Sub(lastStart).Seconds() >= leastShared*shortest.Seconds()
}

func jointKPI(c cell, readings []reading) JointKPI {
	worst := slices.MinFunc(readings, func(a, b reading) int {
		if c.metric == explain.KPILatency {
			return cmp.Compare(b.Got, a.Got)
		}
		return cmp.Compare(a.Got, b.Got)
	})
	kpi := JointKPI{Test: c.String(), Worst: worst.KPI, WorstHost: worst.host}
	for _, r := range readings {
		if !r.Met {
			kpi.MissedBy = lists.AppendNew(kpi.MissedBy, r.host)
		}
	}
	slices.Sort(kpi.MissedBy)
	return kpi
}
