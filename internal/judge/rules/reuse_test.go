package rules_test

import (
	"strings"
	"testing"

	"sapwood/internal/model/stack"
)

// stray mounts an empty volume under the SID PV1.
func (f fixture) stray(dir string, role stack.Role) fixture {
	directory := &f.mount(dir, role, "P30", none, 0).Volume(dir).Directories[0]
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
		{"ase-log", "/sybase/PV1/saplog_1", aseLog, aseLog},
		{"oracle-data", "/oracle/PV1/sapdata1", "/oracle/AS1/sapdata1", "/oracle/AS1/sapdata1"},
	} {
		f := newFixture(t, "M64s").stray(c.empty, c.role)
		f.place(c.files, c.role)
		steps := script(f.finding("os-disk", "mount:/"))
		inOrder(t, steps, "find "+c.empty+" -not -type d", "StopDatabase", "find "+c.empty+" -not -type d",
			"cp -a --sparse=never "+c.target+"/. "+c.empty+"/", "umount "+c.empty, "mount "+c.target, "StartDatabase")
		if strings.Contains(steps, "az disk create") || strings.Contains(steps, "mkfs") || strings.Contains(steps, "-dbname PV1") {
			t.Errorf("%s:\n%s", c.role, steps)
		}
	}
}

func TestTheDirectoryWithAnEmptyVolumeIsTheOneToMove(t *testing.T) {
	f := newFixture(t, "E64s_v3").mount("/sybase/AS1", "ase-home", "P30", none, 0).stray("/sybase/PV1/sapdata_1", "ase-data")
	f.place(aseData, "ase-data")
	f.place(aseLog, "ase-log")
	inOrder(t, script(f.finding("volume-separation", "mount:/sybase/AS1")), aseData+"/. /sybase/PV1/sapdata_1/")
}

func TestAnotherSystemsVolumeIsLeftAlone(t *testing.T) {
	const other = "/hana/shared/PV1"
	for name, change := range map[string]func(fixture){
		"it holds files":         func(f fixture) { f.Volume(other).Directories[0].Empty = false },
		"its system has data":    func(f fixture) { f.place("/hana/data/PV1", "hana-data").SID = "PV1" },
		"Pacemaker mounts it":    func(f fixture) { f.Volume(other).Owner.Value = stack.Pacemaker },
		"two systems could want": func(f fixture) { f.place("/hana/shared/HN2", "hana-shared").SID = "HN2" },
	} {
		f := newFixture(t, "M64s").stray(other, "hana-shared")
		f.place("/hana/shared/AS1", "hana-shared")
		change(f)
		if steps := script(f.finding("os-disk", "mount:/")); strings.Contains(steps, other) || !strings.Contains(steps, "az disk create") {
			t.Errorf("%s:\n%s", name, steps)
		}
	}
}
