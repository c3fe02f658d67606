package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"sapwood/internal/explain"
	"sapwood/internal/parse/awr"
	"sapwood/internal/stack"
	"sapwood/internal/units"
)

// Demand is a load that was measured. Every source of --from yields one.
type Demand struct {
	Data, Log units.Rate
	// Basis says which figures of the source these are, as in "the 95th percentile of 600 samples".
	Basis string
	// Doubts say why the true demand may be higher.
	Doubts []string
}

// Observed takes the demand from watched runs. With the host that they ran on,
// it tells data from log; else all disks count as data.
func Observed(verdicts []explain.Verdict, host *stack.Host) (Demand, error) {
	var demand Demand
	for _, verdict := range verdicts {
		if len(verdict.Loads) == 0 {
			continue
		}
		data, log := loadsOf(verdict, host, stack.Data), loadsOf(verdict, host, stack.Log)
		what := "the data and log volumes"
		if len(data) == 0 {
			what, log = "all disks, which count as data", nil
			data = slices.DeleteFunc(slices.Clone(verdict.Loads), func(load explain.Load) bool { return load.Kind != explain.TotalLoad })
		}
		var sum, peak units.Rate
		for _, load := range data {
			sum, peak = sum.Plus(load.P95), peak.Plus(load.Peak)
		}
		if demand.Basis == "" || sum.IOPS > demand.Data.IOPS {
			demand.Basis = fmt.Sprintf("the 95th percentile of %d samples of %s (data peaked at %s)", len(verdict.Run.Samples), what, peak)
		}
		demand.Data = Higher(demand.Data, sum)
		sum = units.Rate{}
		for _, load := range log {
			sum = sum.Plus(load.P95)
		}
		demand.Log = Higher(demand.Log, sum)
		if verdict.Cause != explain.Unknown {
			demand.Doubts = []string{"The measured load reached a plateau, held by " + verdict.Cause.Title() +
				". It is only a lower bound of the demand: raise --headroom, and measure again on the new storage."}
		}
	}
	if demand.Basis == "" {
		return demand, errors.New("it holds no samples of a real load: --from takes a result of sapwood watch, or iostat -x or sar -d with an interval")
	}
	return demand, nil
}

// loadsOf counts volumes that share their disks once, since a load is that of the disks.
func loadsOf(verdict explain.Verdict, host *stack.Host, use stack.Use) []explain.Load {
	if host == nil {
		return nil
	}
	var loads []explain.Load
	var seen []string
	for _, load := range verdict.Loads {
		volume := host.Volume(load.Name)
		if load.Kind != explain.VolumeLoad || volume == nil || !volume.Holds(use) {
			continue
		}
		if disks := strings.Join(volume.Device.DiskNames(), " "); !slices.Contains(seen, disks) {
			loads, seen = append(loads, load), append(seen, disks)
		}
	}
	return loads
}

// WithHeadroom returns the needs that follow from the demand, in whole IOPS and MiB/s.
func (d Demand) WithHeadroom(share float64) (data, log units.Rate) {
	raise := func(rate units.Rate) units.Rate {
		return units.Rate{
			IOPS:       units.IOPS(math.Ceil(float64(rate.IOPS)*(1+share) - 1e-9)),
			Throughput: units.Throughput(math.Ceil(rate.Throughput.In(units.MiBps)*(1+share)-1e-9)) * units.MiBps,
		}
	}
	return raise(d.Data), raise(d.Log)
}

// Describe says what was measured and added, and warns if that is only a lower bound.
func (d Demand) Describe(input string, headroom float64) (measured Remark, warnings []string) {
	text := fmt.Sprintf("%s: data %s", input, cmp.Or(RateText(d.Data), "idle"))
	if log := RateText(d.Log); log != "" {
		text += ", log " + log
	}
	return Remark{"Measured", fmt.Sprintf("%s. That is %s. The needs add %.0f%% of headroom.", text, d.Basis, 100*headroom)}, d.Doubts
}

// Reported takes the demand from the busiest of Oracle's AWR or Statspack reports.
func Reported(reports []*awr.Report) (Demand, error) {
	var demand Demand
	for _, report := range reports {
		total, redo := report.Load.Total(), report.Load.Redo
		if total.Throughput > demand.Data.Throughput {
			demand.Basis = fmt.Sprintf("the average of all files over the %s report's %s", report.Kind, explain.Elapsed(report.Elapsed))
		}
		demand.Data, demand.Log = Higher(demand.Data, total), Higher(demand.Log, redo)
	}
	if demand.Basis == "" {
		return demand, errors.New("the report shows no I/O: give a whole one, with its load profile")
	}
	demand.Doubts = []string{"The report gives averages, and the peaks are higher: take that of the busiest hour, or raise --headroom."}
	if demand.Data.IOPS == 0 {
		demand.Doubts = append(demand.Doubts, "The report gives no IOPS: add --iops.")
	}
	return demand, nil
}
