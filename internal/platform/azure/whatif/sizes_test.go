package whatif_test

import (
	"strings"
	"testing"

	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/whatif"
)

func TestANewerGenerationOfTheFamilyComesFirst(t *testing.T) {
	for now, want := range map[string]string{
		"E8s_v3": "E8s_v5", "D16s_v3": "D16s_v5", "DS13_v2": "E8s_v5", "E32-8s_v3": "E32-8s_v5", "D16as_v4": "D16as_v5", "M64s": "M64s_v2",
	} {
		resizes := whatif.Resizes(model(t, now, "2xP30", azurevm.CacheNone, "ase-data"))
		if got := resizes[0].Size; got != "Standard_"+want {
			t.Errorf("%s: %s comes first, want %s", now, got, want)
		}
		for _, resize := range resizes {
			if now[0] == 'E' && strings.HasPrefix(resize.Size, "Standard_D") {
				t.Errorf("%s: %s has half the memory for each vCPU", now, resize.Size)
			}
		}
	}
}

func TestASizeThatWillNotDoIsRefusedWithThoseThatWould(t *testing.T) {
	for _, c := range []struct {
		role            stack.Role
		disks, to, want string
	}{
		{"ase-data", "2xP30", "e32ds_v5", ""},
		{"ase-data", "2xP30", "E32ds_v4", ""},
		{"ase-data", "2xP30", "E16ds_v5", "has 128 GiB of memory"},
		{"ase-data", "20xP30", "E8ds_v5", "takes 16 data disks, and the VM has 20"},
		{"ase-data", "2xP30", "E32ps_v6", "Arm"},
		{"ase-data", "2xP30", "E32s_v3", "retiring"},
		{"ase-data", "2xP30", "E33s_v5", "no such size"},
		{"hana-data", "2xP30", "D64s_v5", "not certified for HANA"},
	} {
		_, err := whatif.Named(model(t, "E32ds_v4", c.disks, azurevm.CacheNone, c.role), c.to)
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "Standard_E32ds_v5")) {
			t.Errorf("%s: got %v, want %q", c.to, err, c.want)
		}
	}
}
