package cli

import (
	"errors"
	"fmt"
	"strings"

	"sapwood/internal/explain"
	"sapwood/internal/limits"
	"sapwood/internal/parse/awr"
	"sapwood/internal/plan"
	"sapwood/internal/stack"
)

// demandOf recognises the file of --from by its content. A further source needs
// one case here that yields a plan.Demand. host is where the load ran, or nil.
func (s site) demandOf(text []byte, host *stack.Host) (plan.Demand, error) {
	if awr.Recognise(text) {
		reports, err := awr.Parse(text)
		if err != nil {
			return plan.Demand{}, err
		}
		return plan.Reported(reports)
	}
	file, err := readRuns(text)
	if err != nil {
		why, _, _ := strings.Cut(err.Error(), "\n")
		return plan.Demand{}, errors.New(why + "; it takes a result of sapwood watch, iostat -x, sar -d or an AWR report")
	}
	if file.Evidence != nil {
		host = s.host(file.Evidence, file.Evidence, true)
	}
	var setting explain.Setting
	if host != nil {
		setting.Model = limits.New(host, s.catalog)
	}
	return plan.Observed(explain.All(file.Runs, setting), host)
}

// takeRates fills in the rates that no flag gives, and says where they come from.
func (a *app) takeRates(s site, f *planFlags, host *stack.Host) (measured []plan.Remark, warnings []string, err error) {
	if f.from == "" {
		return nil, nil, nil
	}
	in := a.read(f.from)
	var demand plan.Demand
	if in.err == nil {
		demand, in.err = s.demandOf(in.text, host)
	}
	if in.err != nil {
		return nil, nil, fmt.Errorf("--from %w", in.problem(in.err))
	}
	data, log := demand.WithHeadroom(f.headroom)
	remark, warnings := demand.Describe(in.name, f.headroom)
	for _, rate := range []struct {
		flag string
		take func()
	}{
		{"iops", func() { f.needs.DataRate.IOPS = data.IOPS }}, {"mibps", func() { f.needs.DataRate.Throughput = data.Throughput }},
		{"log-iops", func() { f.needs.LogRate.IOPS = log.IOPS }}, {"log-mibps", func() { f.needs.LogRate.Throughput = log.Throughput }},
	} {
		if f.set.Changed(rate.flag) {
			remark.Text += " --" + rate.flag + " outranks the measurement."
		} else {
			rate.take()
		}
	}
	return []plan.Remark{remark}, warnings, nil
}
