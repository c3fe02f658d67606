package azure

import (
	"cmp"
	"errors"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/azure/azuremonitor"
	"sapwood/internal/platform/azure/azurevm"
)

// ExportFacts turns an export from Azure into Facts for each VM, and one more with
// its other resources.
func ExportFacts(export azureexport.Export, options collect.Options) []collect.Facts {
	all := make([]collect.Facts, 0, len(export.VMs)+1)
	for _, vm := range export.VMs {
		all = append(all, exportedVM(vm, options))
	}
	if export.VMs = nil; len(export.Disks)+len(export.NICs)+len(export.Sizes)+len(export.Pages)+export.Unused() > 0 {
		all = append(all, collect.Facts{View: collect.Outside, Payload: &export, DiskRoles: options.DiskRoles})
	}
	return all
}

func exportedVM(exported azureexport.VM, options collect.Options) collect.Facts {
	const origin = "the export"
	vm := &stack.VM{
		Name: exported.Name, Tags: exported.Tags, Image: exported.Image,
		Location: exported.Location, Zone: exported.Zone, NVMe: exported.NVMe, Deallocated: exported.Deallocated,
		Size:      stack.Missing[string]("the export names no VM size"),
		OSDisk:    stack.Missing[stack.Attachment]("the export shows no OS disk"),
		DataDisks: stack.Missing[[]stack.Attachment]("the export lists no data disks"),
		Own: &azurevm.Facts{
			ResourceGroup: exported.Group, Subscription: exported.Subscription, ExportedGeneration: exported.Generation, InSet: exported.InSet, Traits: exported.Traits,
			AcceleratedNetworking: stack.Missing[[]azurevm.Interface](`a VM's export does not show it: add the output of "az network nic list"`),
		},
	}
	if exported.Size != "" {
		vm.Size = stack.Seen(exported.Size, origin)
	}
	complete := func(disk azurevm.Attachment) stack.Attachment {
		disk.WriteAccelerator.Origin = origin
		if !disk.WriteAccelerator.Known {
			disk.WriteAccelerator.Origin = "the export does not give the Write Accelerator setting"
		}
		if !disk.SKU.Provisioned() {
			disk.Provisioned = units.Rate{}
		}
		return disk.Listed()
	}
	if exported.OSDisk != nil {
		vm.OSDisk = stack.Seen(complete(*exported.OSDisk), origin)
	}
	if exported.DataDisks != nil {
		vm.DataDisks = stack.Seen(lists.Map(exported.DataDisks, complete), origin)
	}
	facts := collect.Facts{
		View: collect.Outside, DiskRoles: options.DiskRoles, Payload: interfaceIDs(exported.NICs), ComputerName: exported.ComputerName,
		Host: stack.Host{
			Name: cmp.Or(exported.Name, exported.ComputerName), Platform: azurevm.Platform, VM: vm, OS: stack.OS{Family: exported.OS},
			Identity: stack.Identity{VMID: exported.VMID},
		},
	}
	if exported.Shallow {
		facts.Host.Gaps = append(facts.Host.Gaps,
			"The export lacks the disks' types and IDs, since -Depth was too low: export again with ConvertTo-Json -Depth 10.")
	}
	if exported.Unmanaged {
		facts.Host.Gaps = append(facts.Host.Gaps, "The VM has unmanaged disks, whose type is that of their storage account and is not exported.")
	}
	return facts
}

// Late, since any JSON with a VM's size or disks passes for an export.
var formats = []input.Format{
	input.JSONHistory(azuremonitor.Kind, azuremonitor.Recognise, azuremonitor.Parse),
	{Name: "Azure export", Shape: input.Document, Read: readExport, Late: true, InSection: "azuremetadata"},
}

func readExport(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
	export, err := azureexport.Parse(text)
	if err != nil {
		return nil, !errors.Is(err, azureexport.ErrNotExport), err
	}
	return describeExport(export, "", options), true, nil
}

// describeExport describes what Azure has listed. An empty kind is named after the content.
func describeExport(export azureexport.Export, kind string, options collect.Options) []collect.Facts {
	content, lacks := "Azure VM export", ""
	switch {
	case len(export.VMs) > 0:
	case len(export.Disks) > 0:
		content, lacks = "Azure disk export", "LUNs, cache modes and all inside the VM"
	case len(export.NICs) > 0:
		content, lacks = "Azure network export", "disks and all inside the VM"
	}
	all := ExportFacts(export, options)
	for i := range all {
		all[i].Source.Lacks = lacks
		input.Describe(&all[i], cmp.Or(kind, content))
	}
	return all
}
