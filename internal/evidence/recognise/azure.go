package recognise

import (
	"cmp"
	"errors"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/platform/azure/azureexport"
)

func readExport(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
	export, err := azureexport.Parse(text)
	if err != nil {
		return nil, !errors.Is(err, azureexport.ErrNotExport), err
	}
	return Export(export, "", options), true, nil
}

// Export describes what Azure has listed. An empty kind is named after the content.
func Export(export azureexport.Export, kind string, options collect.Options) []collect.Facts {
	content, lacks := "Azure VM export", ""
	switch {
	case len(export.VMs) > 0:
	case len(export.Disks) > 0:
		content, lacks = "Azure disk export", "LUNs, cache modes and all inside the VM"
	case len(export.NICs) > 0:
		content, lacks = "Azure network export", "disks and all inside the VM"
	}
	all := collect.Export(export, options)
	for i := range all {
		all[i].Source.Lacks = lacks
		describe(&all[i], cmp.Or(kind, content))
	}
	return all
}
