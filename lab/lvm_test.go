//go:build lab

package lab

import (
	"slices"
	"testing"
)

const ase = "/sybase/AS1"

func TestLogicalVolumes(t *testing.T) {
	t.Parallel()
	g := Boot(t, VM{Size: "Standard_E64s_v3", Disks: slices.Concat(
		P30.At(Range(0, 26)...), P10.At(27), P30.At(Range(28, 31)...),
	)})
	g.Script(t, "layouts/lvm.sh")
	host := checkTwice(t, g)
	t.Run("pasted", func(t *testing.T) { checkPasted(t, g, host) })

	oneP30, twoP30 := boundByDisks(5000, 200), boundByDisks(10000, 400)
	expectVolumes(t, g, host, []built{
		{"striped", ase + "/sapdata_1", "ase-data", 3, 128, Range(0, 2), boundByDisks(15000, 600), verdicts{
			"lvm-used": "pass", "stripe-count": "pass", "stripe-size": "pass", "stripe-members": "pass",
			"stripe-segments": accepted, "filesystem-type": "pass", "volume-full": "pass",
			"fstab-device": "pass", "fstab-missing": "pass", "volume-naming": "info",
		}},
		{"linear over two disks", ase + "/sapdata_2", "ase-data", 1, 0, Range(3, 4), oneP30, verdicts{"stripe-count": flagged, "stripe-size": "none"}},
		{"striped, then linear", ase + "/sapdata_3", "ase-data", 1, 0, Range(5, 7), oneP30, verdicts{"stripe-segments": flagged}},
		{"two equal segments", ase + "/sapdata_4", "ase-data", 2, 128, Range(8, 11), twoP30, verdicts{"stripe-count": "pass", "stripe-segments": "pass|info"}},
		{"thin", ase + "/sapdata_5", "ase-data", 2, 128, Range(12, 13), twoP30, verdicts{"volume-full": "pass"}},
		{"thin in a full pool", ase + "/sapdata_6", "ase-data", 1, 0, []int{14}, oneP30, verdicts{"volume-full": flagged}},
		{"RAID 1", ase + "/saplog_1", "ase-log", 1, 0, Range(15, 16), oneP30, verdicts{"stripe-size": "none"}},
		{"RAID 5", ase + "/sapdata_7", "ase-data", 2, 64, Range(17, 19), Ceiling{}, verdicts{"lvm-used": "pass"}},
		{"RAID 10", ase + "/sapdata_8", "ase-data", 2, 256, Range(20, 23), twoP30, verdicts{"stripe-count": "pass"}},
		{"partitions and hyphens", ase + "/sapdata_9", "ase-data", 2, 64, Range(24, 25), twoP30, verdicts{"fstab-missing": "pass"}},
		{"unequal members", ase + "/sapdata_10", "ase-data", 2, 128, Range(26, 27), boundByDisks(1000, 200), verdicts{"stripe-members": flagged}},
		{"narrow stripes", ase + "/sapdata_11", "ase-data", 2, 8, Range(28, 29), twoP30, verdicts{"stripe-size": flagged}},
		{"home", ase, "ase-home", 1, 0, []int{30}, oneP30, verdicts{"volume-full": "pass"}},
	})

	t.Run("full file system", func(t *testing.T) {
		expectVerdicts(t, host, "mount:"+ase+"/sapdiag", verdicts{"volume-full": flagged})
	})
	t.Run("32 disks", func(t *testing.T) {
		if len(host.DataDisks) != 32 {
			t.Errorf("got %d data disks, want 32", len(host.DataDisks))
		}
		expectOnlyUnused(t, host, 31)
	})
	t.Run("a smaller VM binds", func(t *testing.T) {
		g.Resize(t, "Standard_E8s_v3")
		small := g.Check(t)
		expectCeiling(t, volumeAt(t, small, ase+"/sapdata_1").Ceiling,
			Ceiling{12800, "vm-uncached-iops", mibps(192), "vm-uncached-throughput", "published"})
		expectVerdicts(t, small, "host", verdicts{"vm-limit": flagged})
	})
}
