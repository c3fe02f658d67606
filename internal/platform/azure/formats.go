package azure

import (
	"cmp"
	"errors"

	"sapwood/internal/evidence/input"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/platform/azure/azureexport"
)

// Late, since any JSON with a VM's size or disks passes for an export.
var formats = []input.Format{{Name: "Azure export", Shape: input.Document, Read: readExport, Late: true, InSection: "azuremetadata"}}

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
