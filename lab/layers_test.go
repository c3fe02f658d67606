//go:build lab

package lab

import (
	"fmt"
	"slices"
	"testing"
)

func TestOtherLayers(t *testing.T) {
	t.Parallel()
	multipath, shared := P30, P30
	multipath.Multipath, shared.Shared = true, true
	g := Boot(t, VM{Size: "Standard_E64s_v3", TempDisk: true, DVD: true, Disks: slices.Concat(
		P30.At(Range(0, 5)...), multipath.At(6, 7), P30.At(Range(8, 16)...), shared.At(17), P30.At(18),
	)})
	g.Script(t, "layouts/layers.sh")
	g.Script(t, "layouts/raw-disks.sh")
	host := checkTwice(t, g)
	t.Run("pasted", func(t *testing.T) { checkPasted(t, g, host) })

	twoP30 := boundByDisks(10000, 400)
	expectVolumes(t, g, host, []built{
		{"md RAID 0", ase + "/sapdata_1", "ase-data", 2, 256, Range(0, 1), twoP30, verdicts{"stripe-count": "pass"}},
		{"LVM on md RAID 0 on RAID 1", ase + "/sapdata_2", "ase-data", 2, 128, Range(2, 5), twoP30, verdicts{"lvm-used": "pass"}},
		{"LVM on multipath", ase + "/sapdata_3", "ase-data", 2, 128, Range(6, 7), twoP30, verdicts{"stripe-members": "pass"}},
		{"LVM on dm-crypt", ase + "/sapdata_4", "ase-data", 2, 128, Range(8, 9), twoP30, verdicts{"lvm-used": "pass"}},
		{"dm-crypt on LVM", ase + "/sapdata_5", "ase-data", 2, 64, Range(10, 11), twoP30, verdicts{"lvm-used": "pass"}},
		{"bare disk", ase + "/saplog_1", "ase-log", 1, 0, []int{12}, boundByDisks(5000, 200), verdicts{"lvm-used": flagged, "temp-disk": accepted}},
		{"log on the temp disk", "/mnt/resource", "ase-log", 1, 0, nil, Ceiling{}, verdicts{"temp-disk": "fail"}},
	})

	t.Run("SBD, ASM, raw and shared disks are in use", func(t *testing.T) {
		expectOnlyUnused(t, host, 18)
	})
	t.Run("the OS disk, temp disk and DVD are no data disks", func(t *testing.T) {
		if len(host.DataDisks) != 19 {
			t.Errorf("got %d data disks, want 19", len(host.DataDisks))
		}
	})
	t.Run("without root, no disk in use is called unused", func(t *testing.T) {
		limited := g.CheckAs(t, Nobody)
		for _, lun := range Range(0, 17) {
			expectVerdicts(t, limited, fmt.Sprint("lun:", lun), verdicts{"unused-disk": accepted + "|info|unknown"})
		}
	})
}

func expectOnlyUnused(t *testing.T, host Host, lun int) {
	t.Helper()
	var unused []string
	for _, finding := range host.Findings {
		if finding.Rule == "unused-disk" && finding.Status != "pass" {
			unused = append(unused, finding.Subject+" "+finding.Status)
		}
	}
	if want := fmt.Sprintf("lun:%d warn", lun); !slices.Equal(unused, []string{want}) {
		t.Errorf("unused-disk gives %q, want only %q", unused, want)
	}
}
