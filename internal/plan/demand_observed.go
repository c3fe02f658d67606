package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// Observed takes a demand from each watched run. With the host that one ran on,
// it tells data from log; else all disks count as data. recorded is the host
// that the file itself holds, or nil, and nodes are those that are to grow.
func Observed(explainer explain.Explainer, figures limits.Platform, runs []measure.Run, recorded *stack.Host, nodes []*stack.Host) ([]Demand, error) {
	var demands []Demand
	for _, run := range runs {
		node := nodeOf(run, nodes)
		host := cmp.Or(recorded, node)
		var doubts []string
		if recorded == nil && node != nil {
			if missing := disksMissingFrom(run, node); len(missing) > 0 {
				host, doubts = nil, []string{fmt.Sprintf("The measurement lacks %s, which the recording of %s has under its data or log. "+
					"Disks may have been renamed, so all count as data.", prose.List(missing), node.Name)}
			}
		}
		var setting explain.Setting
		if host != nil {
			setting.Model, setting.Recorded = limits.New(host, figures), recorded != nil
		}
		demand := observed(explainer.Explain(run, setting), host)
		if node == nil && len(nodes) > 0 {
			doubts = []string{fmt.Sprintf("The load was measured on %s, and the host that grows is %s.", demand.Of, nodes[0].Name)}
		}
		if demand.Basis != "" {
			demand.Doubts = append(demand.Doubts, doubts...)
		}
		demands = append(demands, demand)
	}
	if !slices.ContainsFunc(demands, func(d Demand) bool { return d.Basis != "" }) {
		return nil, errors.New("it holds no samples of a real load: --from takes a result of sapwood watch, or iostat -x or sar -d with an interval")
	}
	return demands, nil
}

// nodeOf is nil for a run that names another machine: names such as sdb recur on all.
func nodeOf(run measure.Run, nodes []*stack.Host) *stack.Host {
	for _, node := range nodes {
		if len(run.Hosts) == 0 || slices.ContainsFunc(run.Hosts, func(name string) bool { return explain.SameName(name, node.Name) }) {
			return node
		}
	}
	return nil
}

const lowerBound = " is only a lower bound of the demand: raise --headroom, and measure again on the new storage."

func observed(verdict explain.Verdict, host *stack.Host) Demand {
	run := verdict.Run
	demand := Demand{Of: prose.List(run.Hosts), Unused: slices.Clone(run.Notes)}
	if len(verdict.Loads) == 0 {
		demand.Unused = append(demand.Unused, fmt.Sprintf("The run %q has no samples of a real load, and is not used.", cmp.Or(run.Name, string(run.Tool))))
		return demand
	}
	data, dataDisks := samplesOf(verdict, host, stack.Data)
	log, logDisks := samplesOf(verdict, host, stack.Log)
	what := "the data and log volumes"
	if len(data) == 0 {
		what, data, log = "all disks, which count as data", run.Samples, nil
	} else if others := devicesBeside(run, slices.Concat(dataDisks, logDisks)); len(others) > 0 {
		demand.uncounted = "Not counted, since they hold neither: " + strings.Join(others, ", ") + "."
		demand.Unused = append(demand.Unused, demand.uncounted)
	}
	demand.Data, demand.Log = measure.RateAt(data, 0.95), measure.RateAt(log, 0.95)
	demand.Basis = fmt.Sprintf("the 95th percentile of %d samples of %s (data peaked at %s)", len(run.Samples), what, measure.RateAt(data, 1))
	if run.Failure != "" {
		demand.Unused = append(demand.Unused, prose.Sentence(run.Failure))
	}
	if verdict.Cause != explain.Unknown {
		demand.Doubts = []string{"The measured load reached a plateau, held by " + verdict.Cause.Title() + ". It" + lowerBound}
		demand.HeldBy = verdict.Cause.Title()
	}
	return demand
}

// samplesOf adds up, interval by interval, the volumes of one use. Those that share their disks count once.
func samplesOf(verdict explain.Verdict, host *stack.Host, use stack.Use) (samples []measure.Sample, disks []*stack.Disk) {
	if host == nil {
		return nil, nil
	}
	for _, load := range verdict.Loads {
		volume := host.Volume(load.Name)
		if load.Kind != explain.VolumeLoad || volume == nil || !volume.Holds(use) {
			continue
		}
		if own := host.DisksOf(volume); slices.ContainsFunc(own, func(disk *stack.Disk) bool { return !slices.Contains(disks, disk) }) {
			samples, disks = measure.Sum(samples, load.Samples), append(disks, own...)
		}
	}
	return samples, disks
}

func isDisk(device measure.Device, disk *stack.Disk) bool {
	return disk.Name == device.Name || slices.Contains(disk.Paths, device.Name)
}

func disksMissingFrom(run measure.Run, host *stack.Host) (names []string) {
	for _, volume := range host.DatabaseVolumes(stack.Data, stack.Log) {
		for _, disk := range host.DisksOf(volume) {
			if !slices.ContainsFunc(run.Devices, func(device measure.Device) bool { return isDisk(device, disk) }) {
				names = lists.AppendNew(names, disk.Name)
			}
		}
	}
	return names
}

func devicesBeside(run measure.Run, disks []*stack.Disk) (names []string) {
	for _, device := range run.Devices {
		if !device.Stacked && !slices.ContainsFunc(disks, func(disk *stack.Disk) bool { return isDisk(device, disk) }) {
			names = append(names, device.Name)
		}
	}
	return names
}
