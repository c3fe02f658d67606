package whatif_test

import (
	"slices"
	"strings"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/whatif"
)

func offered(m *limits.Model, size string) (whatif.Trial, bool) {
	resizes := whatif.Resizes(m)
	i := slices.IndexFunc(resizes, func(c whatif.Trial) bool { return c.Size == "Standard_"+size })
	if i < 0 {
		return whatif.Trial{}, false
	}
	return resizes[i], true
}

// withTempDisk mounts a temp disk at /mnt, with a database's directories on it if any are given.
func withTempDisk(m *limits.Model, directories ...stack.Directory) *stack.Device {
	device := &stack.Device{Name: "sdb", Kind: stack.WholeDisk}
	m.Host.Disks = append(m.Host.Disks, stack.Disk{Name: "sdb", Kind: stack.TempDisk})
	m.Host.Volumes = append(m.Host.Volumes, stack.Volume{Mount: "/mnt", Device: device, Directories: directories})
	return device
}

func TestResizesFollowTheGeneration(t *testing.T) {
	for _, c := range []struct {
		generation      azurevm.Generation
		size            string
		offered, unsure bool
	}{
		{azurevm.Generation1, "E16s_v5", true, false},
		{azurevm.Generation1, "M64s", true, false},
		{azurevm.Generation1, "E16s_v6", false, false},
		{azurevm.Generation1, "M64s_v2", false, false},
		{azurevm.Generation1, "M12s_v3", false, false},
		{azurevm.Generation2, "M12s_v3", true, false},
		{0, "M12s_v3", true, true},
		{0, "E16s_v6", true, true},
		{0, "E16s_v5", true, false},
		{azurevm.Generation2, "M832ixs", false, false}, // its limits are unknown
	} {
		m := model(t, "E8s_v3", "3xP40", azurevm.CacheNone, "ase-data")
		if c.generation != 0 {
			azurevm.Of(m.Host.VM).ExportedGeneration = stack.Seen(c.generation, "an export")
		}
		if trial, ok := offered(m, c.size); ok != c.offered || trial.UnsureGeneration2 != c.unsure {
			t.Errorf("%+v: got %+v", c, trial)
		}
	}
}

func TestLiftsOfAGeneration1VM(t *testing.T) {
	m := model(t, "E8s_v3", "3xP40", azurevm.CacheReadOnly, "ase-data")
	azurevm.Of(m.Host.VM).ExportedGeneration = stack.Seen(azurevm.Generation1, "an export")
	var sizes []string
	for _, lift := range whatif.Lifts(m, m.Host.Volumes[0].Device, limits.Workload{BlockSize: 128 * units.KiB, ReadShare: 1}, 0) {
		sizes = append(sizes, lift.Size)
	}
	if want := []string{"", "Standard_E8s_v5", "Standard_E20s_v5"}; !slices.Equal(sizes, want) {
		t.Errorf("got %q, want %q", sizes, want)
	}
}

func TestWhatBecomesOfTheTempDisk(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     whatif.TempDiskFate
	}{
		{"E8s_v3", "E16ds_v5", whatif.TempDiskKept},
		{"E8s_v3", "E16s_v5", whatif.TempDiskGone},
		{"E8s_v3", "E16ds_v6", whatif.TempDiskTurnsRaw},
		{"E8ds_v6", "E16ds_v6", whatif.TempDiskKept},
		{"E8ds_v6", "M16bds_v3", whatif.TempDiskTurnsSCSI},
	} {
		m := model(t, c.from, "3xP40", azurevm.CacheNone, "ase-data")
		if trial, ok := offered(m, c.to); !ok || trial.TempDisk != c.want {
			t.Errorf("%+v: got %+v", c, trial)
		}
		m.Host.OS.Family = stack.Windows
		if _, ok := offered(m, c.to); ok != (c.want == whatif.TempDiskKept) {
			t.Errorf("%+v on Windows: offered is %v", c, ok)
		}
		m.Host.OS.Family = stack.Linux
		withTempDisk(m, stack.Directory{Role: "ase-temp"})
		size, _ := catalog.Of(m).VM(c.to)
		if barrier := whatif.Barrier(m, size); strings.HasPrefix(barrier, "/mnt lies on the temp disk") == (c.want == whatif.TempDiskKept) {
			t.Errorf("%+v with tempdb on it: the barrier is %q", c, barrier)
		}
	}
}

func TestFstabOnTempDisk(t *testing.T) {
	m := model(t, "E8s_v3", "3xP40", azurevm.CacheNone, "ase-data")
	temp := withTempDisk(m)
	m.Host.Fstab.Value = []stack.FstabEntry{
		{Line: 1, Source: "/dev/vg/db", Device: stack.Seen(m.Host.Volumes[0].Device, "")},
		{Line: 2, Source: "UUID=1", Device: stack.Seen(temp, "")},
		{Line: 3, Source: "/mnt/swapfile"},
		{Line: 4, Source: "/db/swapfile"},
		{Line: 5, Source: "/dev/disk/cloud/azure_resource-part2"},
		{Line: 6, Source: "server:/mnt"},
	}
	var lines []int
	for _, entry := range whatif.FstabOnTempDisk(m.Host) {
		lines = append(lines, entry.Line)
	}
	if want := []int{2, 3, 5}; !slices.Equal(lines, want) {
		t.Errorf("got lines %v, want %v", lines, want)
	}
}
