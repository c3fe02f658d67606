package assemble

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
)

// joinInstances makes one instance of all that the inputs say about a database,
// and puts its files on their volumes. The instances arrive newest first.
func (v Vendors) joinInstances(host *stack.Host, r *Referee) {
	var joined []*stack.Instance
	inputs := map[*stack.Instance][]*stack.Instance{}
	for _, instance := range host.Instances {
		name := cmp.Or(instance.Name, onlyName(host, instance.Kind))
		i := slices.IndexFunc(joined, func(other *stack.Instance) bool {
			return other.Kind == instance.Kind && strings.EqualFold(other.Name, name)
		})
		if i < 0 {
			i, joined = len(joined), append(joined, &stack.Instance{Kind: instance.Kind, Name: name})
		}
		AddGaps(joined[i], instance.Gaps...)
		if merge := v.database(instance.Kind).Merge; merge != nil {
			merge(joined[i], instance)
		}
		inputs[joined[i]] = append(inputs[joined[i]], instance)
	}
	host.Instances = joined
	for i := range host.Volumes {
		host.Volumes[i].Directories = slices.Clone(host.Volumes[i].Directories)
	}
	for _, instance := range joined {
		database := v.database(instance.Kind)
		if database.Settle != nil {
			database.Settle(Dispute{r, instance, inputs[instance]})
		}
		if database.Place != nil {
			database.Place(host, instance)
		}
	}
}

// instancesIn returns an input's databases, each marked with its source.
func instancesIn(facts *collect.Facts) []*stack.Instance {
	marked := make([]*stack.Instance, len(facts.Host.Instances))
	for i, instance := range facts.Host.Instances {
		marked[i] = new(*instance)
		marked[i].Source = facts.Source
	}
	return marked
}

// onlyName is the system that an input without a name must mean, or "".
func onlyName(host *stack.Host, kind stack.Database) string {
	names := map[string]bool{}
	for _, instance := range host.InstancesOf(kind) {
		names[instance.Name] = true
	}
	for _, volume := range host.Volumes {
		for _, directory := range volume.Directories {
			if directory.Role.Database() == kind {
				names[directory.SID] = true
			}
		}
	}
	if delete(names, ""); len(names) != 1 {
		return ""
	}
	return slices.Collect(maps.Keys(names))[0]
}

// AddGaps adds the gaps that the instance does not have yet.
func AddGaps(instance *stack.Instance, gaps ...string) {
	instance.Gaps = lists.AppendNew(instance.Gaps, gaps...)
}

// Fill takes an older input's fact where the newer ones lack it.
func Fill[T any](into *stack.Fact[T], from stack.Fact[T]) {
	if !into.Known && (from.Known || !into.Asked()) {
		*into = from
	}
}

// FillList is fill for a list, whose items Database.Place will change.
func FillList[T any](into *stack.Fact[[]T], from stack.Fact[[]T]) {
	from.Value = slices.Clone(from.Value)
	if Fill(into, from); !into.Known && len(into.Value) < len(from.Value) {
		*into = from
	}
}

// SeveralPeriods is the gap of an instance whose counters cannot be joined.
const SeveralPeriods = "Several outputs show its I/O, and the figures here are those of one. Check each alone to see its own."
