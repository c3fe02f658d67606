package app

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/database"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/evidence/redact"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
)

// Redact replaces the names in a recording by hashes under a key.
func Redact(evidence *probe.Evidence, key []byte) (redact.Result, error) {
	names := lists.Map(Databases, func(product database.Product) redact.Names { return product.Redact })
	for _, platform := range Platforms {
		names = append(names, platform.Redact)
	}
	return redact.Evidence(evidence, key, conclude, names...)
}

// conclude returns all that a check concludes, without a name in it, and the host's name.
func conclude(source probe.Source) (conclusions, name string) {
	facts := collect.Host(source, collect.Options{Vendors: Collectors, AskMetadata: true, QueryDatabases: true})
	host := Joiner.Host(facts)
	if host.VM != nil && !slices.ContainsFunc(host.Volumes, func(volume stack.Volume) bool { return volume.Holds() && volume.Directories[0].Role.Database() != "" }) {
		host = Joiner.Host(withoutCloudNames(facts))
	}
	builtIn, _, _ := LoadCatalog("") // only a folder can fail
	model := limits.New(host, builtIn)
	lines := []string{fmt.Sprintln(host.Platform, host.OS, len(host.Disks), len(host.Gaps), len(host.Instances))}
	if vm := host.VM; vm != nil {
		lines = append(lines, fmt.Sprintln(vm.Size.Value, vm.Location, vm.Zone, vm.Name == "", host.Identity.Group == "", host.Identity.Account == ""))
	}
	for _, disk := range host.Disks {
		attachment := disk.Attachment.Value
		lines = append(lines, fmt.Sprintln(disk.Name, disk.Kind, disk.LUN.Value, attachment.Type, model.Caches(&disk), attachment.Name == ""))
	}
	for _, volume := range host.Volumes {
		lines = append(lines, fmt.Sprintln(volume.Roles(), volume.FSType, volume.Device.Stripes().Value, model.Ceiling(volume.Device).Rate))
		for _, directory := range volume.Directories {
			lines = append(lines, fmt.Sprintln(directory.Role, directory.SID))
		}
	}
	for _, finding := range Rules.Judge(model) {
		lines = append(lines, fmt.Sprintln(finding.Rule.ID, finding.Status))
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), host.Name
}

// withoutCloudNames leaves out of the comparison what the names of a VM and its
// disks merely suggest of an unknown database: no pseudonym can keep that.
func withoutCloudNames(facts collect.Facts) collect.Facts {
	vm := *facts.Host.VM
	vm.Name, vm.DataDisks.Value = "vm", slices.Clone(vm.DataDisks.Value)
	for i := range vm.DataDisks.Value {
		vm.DataDisks.Value[i].Name = "disk"
	}
	facts.Host.VM = &vm
	return facts
}
