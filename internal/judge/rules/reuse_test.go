package rules_test

import (
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// withEmptyVolume mounts an empty volume under the SID PV1.
func withEmptyVolume(f ruletest.Fixture, dir string, role stack.Role) ruletest.Fixture {
	directory := &f.Mount(dir, role, "P30", azurevm.CacheNone, 0).Volume(dir).Directories[0]
	directory.SID, directory.Empty = "PV1", true
	return f
}

func TestAnEmptyVolumeUnderAnotherSIDIsUsed(t *testing.T) {
	for _, c := range []struct {
		role                 stack.Role
		empty, files, target string
	}{
		{"hana-data", "/hana/data/PV1", "/hana/data/AS1/mnt00001", "/hana/data/AS1"},
		{"hana-log", "/hana/log/PV1/mnt00001", "/hana/log/AS1/mnt00001", "/hana/log/AS1/mnt00001"},
		{"ase-log", "/sybase/PV1/saplog_1", ruletest.ASELog, ruletest.ASELog},
		{"oracle-data", "/oracle/PV1/sapdata1", "/oracle/AS1/sapdata1", "/oracle/AS1/sapdata1"},
	} {
		f := withEmptyVolume(ruletest.New(t, "M64s"), c.empty, c.role)
		f.Place(c.files, c.role)
		steps := ruletest.Script(f.Finding("os-disk", "mount:/"))
		ruletest.InOrder(t, steps, "find "+c.empty+" -not -type d", "StopDatabase", "find "+c.empty+" -not -type d",
			"umount "+c.empty, "cp -a --sparse=never "+c.target+"/. ", "mount "+c.target, "StartDatabase")
		if strings.Contains(steps, "az disk create") || strings.Contains(steps, "mkfs") || strings.Contains(steps, "-dbname PV1") {
			t.Errorf("%s:\n%s", c.role, steps)
		}
	}
}

func TestTheDirectoryWithAnEmptyVolumeIsTheOneToMove(t *testing.T) {
	f := withEmptyVolume(ruletest.New(t, "E64s_v3").Mount("/sybase/AS1", "ase-home", "P30", azurevm.CacheNone, 0), "/sybase/PV1/sapdata_1", "ase-data")
	f.Place(ruletest.ASEData, "ase-data")
	f.Place(ruletest.ASELog, "ase-log")
	ruletest.InOrder(t, ruletest.Script(f.Finding("volume-separation", "mount:/sybase/AS1")), "umount /sybase/PV1/sapdata_1", ruletest.ASEData+"/. ")
}

func TestAnotherSystemsVolumeIsLeftAlone(t *testing.T) {
	const other = "/hana/shared/PV1"
	for name, change := range map[string]func(ruletest.Fixture){
		"it holds files":         func(f ruletest.Fixture) { f.Volume(other).Directories[0].Empty = false },
		"its system has data":    func(f ruletest.Fixture) { f.Place("/hana/data/PV1", "hana-data").SID = "PV1" },
		"Pacemaker mounts it":    func(f ruletest.Fixture) { f.Volume(other).Owner.Value = stack.Pacemaker },
		"two systems could want": func(f ruletest.Fixture) { f.Place("/hana/shared/HN2", "hana-shared").SID = "HN2" },
	} {
		f := withEmptyVolume(ruletest.New(t, "M64s"), other, "hana-shared")
		f.Place("/hana/shared/AS1", "hana-shared")
		change(f)
		if steps := ruletest.Script(f.Finding("os-disk", "mount:/")); strings.Contains(steps, other) || !strings.Contains(steps, "az disk create") {
			t.Errorf("%s:\n%s", name, steps)
		}
	}
}
