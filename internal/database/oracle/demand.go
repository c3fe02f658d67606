package oracle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/database/oracle/awr"
	"sapwood/internal/judge/explain"
	"sapwood/internal/plan"
)

const (
	// sgaShare follows dbms-guide-oracle: huge pages take 75% of the memory, and the SGA 90% of those.
	sgaShare = 0.75 * 0.9
	// oracleShare leaves a tenth to the system where the PGA is large.
	oracleShare = 0.9
)

func demandsIn(text []byte) ([]plan.Demand, error) {
	if !awr.Recognise(text) {
		return nil, nil
	}
	reports, err := awr.Parse(text)
	if err != nil {
		return nil, err
	}
	return Reported(reports)
}

// Reported takes a demand from each of Oracle's AWR or Statspack reports.
func Reported(reports []*awr.Report) ([]plan.Demand, error) {
	var demands []plan.Demand
	for _, report := range reports {
		demand := reported(report)
		demand.Source = report.Kind + " report"
		demands = append(demands, demand)
	}
	if !slices.ContainsFunc(demands, func(d plan.Demand) bool { return d.Basis != "" }) {
		if doubts := reports[0].Doubts; len(doubts) > 0 {
			return nil, fmt.Errorf("the report shows no I/O that can be trusted. %s", strings.Join(doubts, " "))
		}
		return nil, errors.New("the report shows no I/O: give a whole one, with its load profile")
	}
	return demands, nil
}

func reported(report *awr.Report) plan.Demand {
	demand := plan.Demand{Of: report.Database, Data: report.Load.Total(), Log: report.Load.Redo}
	if demand.Data.Throughput == 0 {
		return plan.Demand{Of: report.Database, Unused: []string{"One report shows no I/O, and is not used."}}
	}
	load := plan.InstanceLoad{Database: Kind, End: report.End, Elapsed: report.Elapsed}
	if !report.Global {
		load.Instance = report.Instance
	}
	var seen []string
	switch {
	case report.BusyCPUs > 0:
		load.CPUs, seen = report.BusyCPUs, append(seen, fmt.Sprintf("%.1f busy CPUs", report.BusyCPUs))
	case report.CPUs > 0:
		load.CPUs, seen = float64(report.CPUs), append(seen, fmt.Sprintf("%d CPUs of unknown use", report.CPUs))
	}
	switch {
	case report.SGA > 0:
		load.Memory = max(plan.Scale(report.SGA, 1/sgaShare), plan.Scale(report.SGA+report.PGA, 1/oracleShare))
		if report.PGA > 0 {
			seen = append(seen, "a PGA of "+report.PGA.String())
		}
		seen = append(seen, fmt.Sprintf("an SGA of %s, for which Microsoft advises %s of memory", report.SGA, plan.WholeGiB(plan.Scale(report.SGA, 1/sgaShare))))
	case report.Memory > 0:
		load.Memory, seen = report.Memory, append(seen, report.Memory.String()+" of memory")
	}
	demand.Instance, demand.Basis = &load, fmt.Sprintf("the average of all files over the %s report's %s", report.Kind, explain.Elapsed(report.Elapsed))
	if len(seen) > 0 {
		demand.Basis += ", with " + prose.List(seen)
	}
	demand.Doubts = append(slices.Clone(report.Doubts), "The report gives averages, and the peaks are higher: take that of the busiest hour, or raise --headroom.")
	if demand.Data.IOPS == 0 {
		demand.Doubts = append(demand.Doubts, "The report gives no IOPS: add --iops.")
	}
	return demand
}
