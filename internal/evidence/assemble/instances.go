package assemble

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/model/stack"
)

// joinInstances makes one instance of all that the inputs say about a database,
// and puts its files on their volumes. The instances arrive newest first.
func joinInstances(host *stack.Host, r *referee) {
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
		mergeInstance(joined[i], instance)
		inputs[joined[i]] = append(inputs[joined[i]], instance)
	}
	host.Instances = joined
	for _, instance := range joined {
		forgetDisputes(r, instance, inputs[instance])
		keepWorst(instance, inputs[instance])
		placeFiles(host, instance)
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

func mergeInstance(into, from *stack.Instance) {
	addGaps(into, from.Gaps...)
	if from.ASE != nil {
		mergeASE(into, from.ASE)
	}
	if from.HANA != nil {
		mergeHANA(into, from.HANA)
	}
	if from.Oracle != nil {
		into.Oracle = cmp.Or(into.Oracle, &stack.OracleInstance{})
		mergeOracle(into.Oracle, from.Oracle, from.Source)
	}
}

func addGaps(instance *stack.Instance, gaps ...string) {
	for _, gap := range gaps {
		if !slices.Contains(instance.Gaps, gap) {
			instance.Gaps = append(instance.Gaps, gap)
		}
	}
}

// fill takes an older input's fact where the newer ones lack it.
func fill[T any](into *stack.Fact[T], from stack.Fact[T]) {
	if !into.Known && (from.Known || !into.Asked()) {
		*into = from
	}
}

// fillList is fill for a list, whose items placeFiles will change.
func fillList[T any](into *stack.Fact[[]T], from stack.Fact[[]T]) {
	from.Value = slices.Clone(from.Value)
	if fill(into, from); !into.Known && len(into.Value) < len(from.Value) {
		*into = from
	}
}

const severalPeriods = "Several outputs show its I/O, and the figures here are those of one. Check each alone to see its own."

func mergeASE(instance *stack.Instance, from *stack.ASEInstance) {
	into := cmp.Or(instance.ASE, &stack.ASEInstance{})
	instance.ASE = into
	if into.Devices.Known && from.Devices.Known && !maps.Equal(deviceSizes(into), deviceSizes(from)) {
		addGaps(instance, `Two inputs list different devices. If they are of two nodes, use "sapwood sql ase", whose output names its host.`)
	}
	into.Version = cmp.Or(into.Version, from.Version)
	fill(&into.PageSize, from.PageSize)
	fillList(&into.Devices, from.Devices)
	fillList(&into.Fragments, from.Fragments)
	fillList(&into.Expanding, from.Expanding)
	fillList(&into.FactTables, from.FactTables)
	if into.IO.Known && from.IO.Known && len(into.IO.Value) > 0 {
		addGaps(instance, severalPeriods)
	}
	fillList(&into.IO, from.IO)
	fill(&into.InHADR, from.InHADR)
	fill(&into.HADRStatus, from.HADRStatus)
	fill(&into.Lookup, from.Lookup)
	// A copy of sssd.conf lacks conf.d, so the host's own view goes first.
	if into.SSSD.Value.SnippetsUnseen && from.SSSD.Known && !from.SSSD.Value.SnippetsUnseen {
		into.SSSD = from.SSSD
	}
	fill(&into.SSSD, from.SSSD)
	// sp_configure often shows a few settings only.
	settings := map[string]int64{}
	maps.Copy(settings, from.Settings.Value)
	maps.Copy(settings, into.Settings.Value)
	fill(&into.Settings, from.Settings)
	into.Settings.Value = settings
}

func deviceSizes(ase *stack.ASEInstance) map[string]int64 {
	sizes := map[string]int64{}
	for _, device := range ase.Devices.Value {
		sizes[device.Name] = int64(device.Size)
	}
	return sizes
}

func mergeHANA(instance *stack.Instance, from *stack.HANAInstance) {
	into := cmp.Or(instance.HANA, &stack.HANAInstance{})
	instance.HANA = into
	into.Version, into.Host = cmp.Or(into.Version, from.Version), cmp.Or(into.Host, from.Host)
	fill(&into.Memory, from.Memory)
	fillList(&into.BasePaths, from.BasePaths)
	fillList(&into.Disks, from.Disks)
	fillList(&into.Active, from.Active)
	if len(from.Answered) == 0 || len(into.Answered) == 0 {
		fillList(&into.FileIO, from.FileIO)
		fillList(&into.IO, from.IO)
		into.Answered = append(into.Answered, from.Answered...)
		return
	}
	// Each database has I/O and settings of its own.
	if !slices.Contains(into.Answered, from.Answered[0]) {
		into.Answered = append(into.Answered, from.Answered...)
		unite(&into.IO, from.IO)
		unite(&into.FileIO, from.FileIO)
	} else if slices.ContainsFunc(from.IO.Value, func(io stack.HANAIO) bool { return !slices.Contains(into.IO.Value, io) }) {
		addGaps(instance, severalPeriods)
	}
}

// unite makes a list that is whole only if both are.
func unite[T comparable](into *stack.Fact[[]T], from stack.Fact[[]T]) {
	for _, item := range from.Value {
		if !slices.Contains(into.Value, item) {
			into.Value = append(into.Value, item)
		}
	}
	if into.Known && !from.Known {
		into.Known, into.Origin = false, from.Origin
	}
}

// linkPeers finds the nodes of each HADR system: ASE servers of one SID, of
// which one at least shows a sign of HADR. A system copy that says it has none stays out.
func linkPeers(hosts []*stack.Host) {
	nodes, replicated := map[string][]*stack.Host{}, map[string]bool{}
	for _, host := range hosts {
		for _, instance := range host.InstancesOf(stack.ASE) {
			if instance.Name == "" || instance.ASE == nil || stack.Is(instance.ASE.InHADR, false) {
				continue
			}
			replicated[instance.Name] = replicated[instance.Name] || instance.ASE.InHADR.Known || len(host.QueueVolumes(instance.Name)) > 0
			// An input that shows no storage, such as sap_status, is no node to compare.
			if host.Runs(stack.ASE) || instance.ASE.Devices.Asked() {
				nodes[instance.Name] = append(nodes[instance.Name], host)
			}
		}
	}
	for _, sid := range slices.Sorted(maps.Keys(nodes)) {
		for _, host := range nodes[sid] {
			for _, peer := range nodes[sid] {
				if replicated[sid] && peer != host && !slices.Contains(host.Peers, peer) {
					host.Peers = append(host.Peers, peer)
				}
			}
		}
	}
}
