package cli

import (
	"errors"
	"fmt"
	"strings"

	"sapwood/internal/parse/awr"
	"sapwood/internal/plan"
	"sapwood/internal/recognise"
	"sapwood/internal/stack"
)

// demandsOf recognises a file of --from by its content. nodes are the hosts that are to grow.
func (s site) demandsOf(text []byte, nodes []*stack.Host) ([]plan.Demand, error) {
	var reported []plan.Demand
	file, err := recognise.Runs(text)
	if awr.Recognise(text) {
		reports, problem := awr.Parse(text)
		if problem == nil {
			reported, problem = plan.Reported(reports)
		}
		// iostat's output may be pasted beside a report.
		if problem != nil || file == nil {
			return reported, problem
		}
	}
	if err != nil {
		why, _, _ := strings.Cut(err.Error(), "\n")
		return nil, errors.New(why + "; it takes a result of sapwood watch, iostat -x, sar -d or an AWR report")
	}
	var recorded *stack.Host
	if file.Evidence != nil {
		recorded = s.host(file.Evidence, file.Evidence, true)
	}
	observed, err := plan.Observed(s.catalog, file.Runs, recorded, nodes)
	return append(reported, observed...), err
}

// takeMeasured reads all of --from, and fills in the needs that no flag gives.
func (a *app) takeMeasured(s site, f *planFlags, nodes []*stack.Host) (plan.Measured, error) {
	var demands []plan.Demand
	for in := range a.inputs(f.from) {
		var found []plan.Demand
		if in.err == nil {
			found, in.err = s.demandsOf(in.text, nodes)
		}
		if in.err != nil {
			return plan.Measured{}, fmt.Errorf("--from %w", in.problem(in.err))
		}
		for _, demand := range found {
			demand.Input = in.name
			demands = append(demands, demand)
		}
	}
	if len(demands) == 0 {
		return plan.Measured{}, nil
	}
	measured := plan.Measure(demands, f.headroom)
	f.take(&measured)
	return measured, nil
}

// take sets the needs that were measured, and says which flags outrank them.
func (f *planFlags) take(m *plan.Measured) {
	last := &m.Remarks[len(m.Remarks)-1]
	take := func(flag string, set func()) {
		if f.set.Changed(flag) {
			last.Text += " --" + flag + " outranks the measurement."
		} else {
			set()
		}
	}
	take("iops", func() { f.needs.DataRate.IOPS = m.Data.IOPS })
	take("mibps", func() { f.needs.DataRate.Throughput = m.Data.Throughput })
	take("log-iops", func() { f.needs.LogRate.IOPS = m.Log.IOPS })
	take("log-mibps", func() { f.needs.LogRate.Throughput = m.Log.Throughput })
	switch least := m.Machine.AtLeastSmallest(); {
	case m.Machine == plan.Machine{}:
	case f.database.value != string(stack.Oracle) && f.database.value != "":
		last.Text += " Oracle's CPUs and memory do not size another database's VM."
		m.Machine = plan.Machine{}
	case len(f.grow) == 0 && f.needs.VM == "":
		take("vcpus", func() { f.needs.VCPUs = least.VCPUs })
		take("memory", func() { f.needs.Memory = least.Memory })
	}
}
