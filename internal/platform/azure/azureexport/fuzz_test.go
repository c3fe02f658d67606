package azureexport

import (
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add(`[{"name": "a", "hardwareProfile": {"vmSize": "E8"}, "storageProfile": {"dataDisks": [{"lun": 1, "diskSizeGb": 64}]}}]`)
	f.Add(`{"value": [{"resourceType": "virtualMachines", "name": "E8", "capabilities": [{"name": "UncachedDiskIOPS", "value": "9"}]}]}`)
	f.Add("Name : a\nHardwareProfile :\n  VmSize : E8\n")
	f.Fuzz(func(t *testing.T, text string) {
		export, err := Parse([]byte(text))
		if found := len(export.VMs) + len(export.Disks) + len(export.NICs) + len(export.Sizes); (err == nil) == (found == 0) {
			t.Errorf("got %d resources and %v", found, err)
		}
	})
}
