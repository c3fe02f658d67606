package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/model/history"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
)

// demandsOf recognises a file of --from by its content. nodes are the hosts that are to grow.
// Of a history it gives only what stands beside it.
func (a *session) demandsOf(s site, in app.Text, nodes []*stack.Host) ([]plan.Demand, error) {
	reported, err := reportedIn(in.Content)
	if err != nil {
		return nil, err
	}
	if in.History != nil && in.Content == nil {
		return nil, in.History.Err
	}
	file, err := in.Runs()
	// iostat's output may be pasted beside a report.
	if reported != nil && file == nil && !errors.As(err, new(measure.Unread)) {
		return reported, nil
	}
	if err != nil {
		const takes = "; it takes a result of sapwood watch, iostat -x, sar -d or an AWR report, or a history of sysstat, nmon, Azure Monitor or Prometheus"
		if errors.Is(err, input.ErrForeign) {
			return nil, fmt.Errorf("%w"+takes, err)
		}
		why, _, _ := strings.Cut(err.Error(), "\n")
		return nil, errors.New(why + takes)
	}
	for _, omission := range file.Runs[0].PassedOver {
		if omission.Reason == measure.HostFacts && reported != nil {
			file.Runs[0].Notes = slices.DeleteFunc(file.Runs[0].Notes, func(note string) bool { return note == omission.String() })
		}
	}
	if in.History != nil {
		if file.Runs = slices.DeleteFunc(file.Runs, func(run measure.Run) bool { return isIn(run, in.History) }); len(file.Runs) == 0 {
			return reported, nil
		}
	}
	var recorded *stack.Host
	if file.Evidence != nil {
		recorded = a.loader(s).Recorded(file.Evidence)
	}
	observed, err := plan.Observed(app.Explainer, s.catalog, file.Runs, recorded, nodes)
	if in.History != nil && err != nil { // the rest shows no load, and the history does
		return reported, nil
	}
	return append(reported, observed...), err
}

// isIn reports whether a run is another reading of a history in the same file.
func isIn(run measure.Run, read *input.Reading) bool {
	return run.Tool.Observes() && (len(run.Samples) == 0 || run.Samples[0].Ended.Known) &&
		slices.ContainsFunc(input.RecordingsIn(read.Facts), func(r *history.Recording) bool { return r.Machine.Name() == strings.Join(run.Hosts, "") })
}

// reportedIn reads the databases' own reports in a text, and names whatever else it holds for check.
func reportedIn(text []byte) (demands []plan.Demand, err error) {
	for _, product := range app.Databases {
		if product.Layout != nil && product.Layout.Demands != nil {
			found, err := product.Layout.Demands(text)
			if err != nil {
				return nil, err
			}
			demands = append(demands, found...)
		}
	}
	if demands == nil {
		return nil, nil
	}
	others := measure.Omission{Reason: measure.HostFacts}
	parts, _ := app.Reader.Read(text, collect.Options{Vendors: app.Collectors})
	for _, part := range parts {
		kind := part.Source.Kind
		if part.View != collect.LoadOnly && !slices.Contains(others.Names, kind) && !slices.ContainsFunc(demands, func(demand plan.Demand) bool { return kind == demand.Source }) {
			others.Names = append(others.Names, kind)
		}
	}
	if len(others.Names) > 0 {
		demands[0].Unused = append(demands[0].Unused, others.String())
	}
	return demands, nil
}

// takeMeasured reads all of --from, and fills in the needs that no flag gives.
func (a *session) takeMeasured(s site, f *planFlags, nodes []*stack.Host) (plan.Measured, error) {
	var demands []plan.Demand
	var histories []input.Reading
	for in := range a.loader(s).Measured(f.from) {
		var found []plan.Demand
		if in.Err == nil {
			found, in.Err = a.demandsOf(s, in, nodes)
		}
		if in.PassOver(in.Err) {
			continue
		}
		if in.Err != nil {
			return plan.Measured{}, fmt.Errorf("--from %s: %w", in.Name, in.Err)
		}
		for _, demand := range found {
			demand.Input = in.Name
			demands = append(demands, demand)
		}
		if in.History != nil {
			histories = append(histories, *in.History)
		}
	}
	for _, load := range a.loader(s).Loads(histories, nodes) {
		found, err := plan.Recorded(app.Explainer, s.catalog, load.Timeline, load.Host, nodes)
		if err != nil {
			return plan.Measured{}, fmt.Errorf("--from %s: %w", load.Inputs[0], err)
		}
		demands = append(demands, found...)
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
	switch least := m.Machine.AtLeast(f.planner().Smallest); {
	case m.Machine == plan.Machine{}:
	case f.database.Value != string(m.Database) && f.database.Value != "":
		last.Text += " " + m.Database.Title() + "'s CPUs and memory do not size another database's VM."
		m.Machine = plan.Machine{}
	case len(f.grow) == 0 && f.needs.VM == "":
		take("vcpus", func() { f.needs.VCPUs = least.VCPUs })
		take("memory", func() { f.needs.Memory = least.Memory })
	}
}
