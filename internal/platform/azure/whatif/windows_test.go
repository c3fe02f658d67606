package whatif_test

import (
	"strings"
	"testing"

	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

func TestResizesOnWindows(t *testing.T) {
	for _, c := range []struct {
		family   stack.OSFamily
		role     stack.Role
		from, to string
		// said is in the barrier, or else in the cautions.
		barred bool
		said   string
	}{
		{stack.Windows, "mssql-data", "E8s_v5", "E16ds_v5", true, "same kind of temp disk"},
		{stack.Windows, "data", "E8ds_v5", "E16s_v5", true, "same kind of temp disk"},
		{"", "mssql-data", "E8ds_v5", "E16s_v5", true, "same kind of temp disk"},
		{stack.Windows, "oracle-data", "E8s_v5", "E16s_v6", true, "NVMe only"},
		{stack.Windows, "mssql-data", "M64ms", "M176ds_4_v3", true, "NUMA"},
		{stack.Windows, "mssql-data", "M64ms", "M832ids_16_v3", true, "NUMA"},
		{stack.Windows, "mssql-data", "E64s_v5", "M624s_12_v3", true, "NUMA"},
		{stack.Windows, "oracle-data", "M64ms", "M176ds_4_v3", false, "adds 112 vCPUs, whose licences of Windows are not"},
		{stack.Windows, "mssql-data", "M64ms", "M416ms_v2", false, "adds 352 vCPUs"},
		{stack.Windows, "mssql-data", "E8s_v6", "E16s_v6", false, "adds 8 vCPUs, whose licences of Windows and "},
		{stack.Windows, "mssql-data", "E8s_v3", "E8ds_v5", false, "Licences of Windows and "},
	} {
		m := model(t, c.from, "3xP40", azurevm.CacheNone, c.role)
		m.Host.OS.Family = c.family
		size, _ := catalog.Of(m).VM(c.to)
		trial, ok := offered(m, c.to)
		if said := whatif.Barrier(m, size) + strings.Join(trial.Cautions(), " "); ok == c.barred || !strings.Contains(said, c.said) {
			t.Errorf("%+v: offered is %v, with %q", c, ok, said)
		}
	}
}

func TestLinuxNeedsNoLicences(t *testing.T) {
	m := model(t, "E8ds_v5", "3xP40", azurevm.CacheNone, "ase-data")
	if trial, ok := offered(m, "E16ds_v5"); !ok || len(trial.Cautions()) > 0 {
		t.Errorf("offered is %v, with %q", ok, trial.Cautions())
	}
}
