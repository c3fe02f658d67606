package rules_test

import (
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/units"
	"sapwood/internal/platform/azure/azurevm"
)

func TestRebuildsCopyToNewDisks(t *testing.T) {
	f := ruletest.ASE(t).Mount("/sybase/AS1/sapdata_2", "ase-data", "P40", azurevm.CacheReadOnly, 0)
	f.Volume(ruletest.ASEData).Device.Segments[0].Chunk = 8 * units.KiB
	first, second := ruletest.Script(f.Finding("stripe-count", "mount:/sybase/AS1/sapdata_2")), ruletest.Script(f.Finding("stripe-size", ruletest.OnASEData))
	ruletest.InOrder(t, first, ": 2 × P", "/etc/fstab.sapwood", "az disk create", "--lun 8 --caching ReadOnly", "--lun 9",
		"vgcreate vg_sapdata_3 /dev/disk/azure/scsi1/lun8 /dev/disk/azure/scsi1/lun9", "--stripes 2 --stripesize 128k",
		"mkfs.xfs /dev/vg_sapdata_3/", "StopDatabase", "cp -a", "diff -rq", "umount /sybase/AS1/sapdata_2",
		"findmnt --verify", "StartDatabase", "The way back")
	ruletest.InOrder(t, second, "vgcreate vg_sapdata_2 /dev/disk/azure/scsi1/lun5")
	for _, harmful := range []string{"mkfs.xfs -f", "--force", "--yes", "lvremove", "\nrm ", "wipefs"} {
		if strings.Contains(first+second, harmful) {
			t.Errorf("a runbook holds %q", harmful)
		}
	}
}

func TestAMissingMountIsNotMountedOverFiles(t *testing.T) {
	f := ruletest.ASE(t)
	f.Volumes = f.Volumes[:2]
	directory := f.Place(ruletest.ASELog, "ase-log")
	if text := ruletest.Script(f.Finding("os-disk", "mount:/")); strings.Contains(text, "\nmount ") {
		t.Errorf("the fix hides what was written:\n%s", text)
	}
	directory.Empty = true
	ruletest.InOrder(t, ruletest.Script(f.Finding("os-disk", "mount:/")), "\nmount "+ruletest.ASELog)
}
