package redact

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

// replay returns all that a check concludes, without a name in it, and the host's name.
func replay(evidence *probe.Evidence, figures *catalog.Catalog, set rules.Set) (conclusions, name string) {
	source := &missCounter{evidence: evidence}
	facts := collect.Host(source, collect.Options{AskMetadata: true, QueryDatabases: true})
	host := assemble.Host(facts)
	if host.VM != nil && !slices.ContainsFunc(host.Volumes, func(volume stack.Volume) bool { return volume.Holds() && volume.Directories[0].Role.Database() != "" }) {
		host = assemble.Host(withoutAzureNames(facts))
	}
	host.Production = true
	model := limits.New(host, figures)
	lines := []string{fmt.Sprintln(host.Platform, host.OS, len(host.Disks), len(host.Gaps), len(host.Instances), source.misses.Load())}
	if vm := host.VM; vm != nil {
		lines = append(lines, fmt.Sprintln(vm.Size.Value, vm.Location, vm.Zone, vm.Name == "", vm.ResourceGroup == "", vm.Subscription == ""))
	}
	for _, disk := range host.Disks {
		attachment := disk.Attachment.Value
		lines = append(lines, fmt.Sprintln(disk.Name, disk.Kind, disk.LUN.Value, attachment.SKU, attachment.Caching, attachment.Name == ""))
	}
	for _, volume := range host.Volumes {
		lines = append(lines, fmt.Sprintln(volume.Roles(), volume.FSType, volume.Device.Stripes().Value, model.Ceiling(volume.Device).Rate))
		for _, directory := range volume.Directories {
			lines = append(lines, fmt.Sprintln(directory.Role, directory.SID))
		}
	}
	for _, finding := range set.Judge(model) {
		lines = append(lines, fmt.Sprintln(finding.Rule.ID, finding.Status))
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), host.Name
}

// withoutAzureNames leaves out of the comparison what the names of a VM and its
// disks merely suggest of an unknown database: no pseudonym can keep that.
func withoutAzureNames(facts collect.Facts) collect.Facts {
	vm := *facts.Host.VM
	vm.Name, vm.DataDisks.Value = "vm", slices.Clone(vm.DataDisks.Value)
	for i := range vm.DataDisks.Value {
		vm.DataDisks.Value[i].Name = "disk"
	}
	facts.Host.VM = &vm
	return facts
}

// missCounter notices a probe whose argument no longer matches what is asked.
type missCounter struct {
	evidence *probe.Evidence
	misses   atomic.Int64
}

func (c *missCounter) Probe(id probe.ID, argument string) (string, error) {
	text, err := c.evidence.Probe(id, argument)
	if probe.Is(err, probe.NotRecorded) {
		c.misses.Add(1)
	}
	return text, err
}
