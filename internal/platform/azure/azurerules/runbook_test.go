package azurerules_test

import (
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

func TestCachingRunbookInACluster(t *testing.T) {
	f := ruletest.ASE(t)
	f.Cache(3, azurevm.CacheReadWrite)
	f.Cluster = &stack.Cluster{}
	f.Fstab.Value, f.Volume(ruletest.ASELog).Owner.Value = f.Fstab.Value[:1], stack.Pacemaker
	text := ruletest.Script(f.Finding("disk-caching", "lun:3"))
	if !strings.HasPrefix(text, "# Needs downtime.") {
		t.Errorf("downtime is not said first:\n%s", text)
	}
	ruletest.InOrder(t, text, "dataDisks[?lun==`3`].name", "crm maintenance on", "StopDatabase -dbname AS1 -dbtype syb -service",
		"umount "+ruletest.ASELog, "vgchange --activate n vg_saplog", "lsblk", `[lun=3].caching="None"`,
		"Set-AzVMDataDisk -VM $vm -Lun 3 -Caching None", "vgchange --activate y",
		"mount -t xfs -o defaults /dev/vg_saplog/lv_saplogAS1_1 "+ruletest.ASELog, "StartDatabase",
		"crm resource refresh", "crm maintenance off", "sapwood check", "The way back", "caching ReadWrite on LUN 3")
	if strings.Contains(text, "--disk-caching") {
		t.Error("the fix uses the az option that rejects valid LUNs")
	}
}

func TestNestedMountsComeOffFirst(t *testing.T) {
	f := ruletest.New(t, "E64s_v3").Mount("/sybase/AS1", "ase-system", "P10", azurevm.CacheReadWrite, 0).Mount(ruletest.ASELog, "ase-log", "P20", azurevm.CacheNone, 0)
	ruletest.InOrder(t, ruletest.Script(f.Finding("disk-caching", "lun:0")),
		"umount "+ruletest.ASELog, "umount /sybase/AS1 ", "\nmount /sybase/AS1 ", "mount "+ruletest.ASELog)
}

func TestVolumesThatServicesHoldStopTheVM(t *testing.T) {
	home := ruletest.New(t, "E64s_v3").Mount("/sybase/AS1", "ase-home", "P10", azurevm.CacheReadWrite, 0)
	home.Place("/sybase/AS1/sybsystem", "ase-system")
	for name, f := range map[string]ruletest.Fixture{
		"home":                home,
		"shared":              ruletest.New(t, "M64s").Mount("/hana/shared", "hana-shared", "P10", azurevm.CacheReadWrite, 0),
		"a home below a disk": ruletest.New(t, "M64s").Mount("/oracle", "oracle-data", "P10", azurevm.CacheReadWrite, 0).Mount("/oracle/AS1/19", "oracle-home", "P10", azurevm.CacheReadOnly, 0),
	} {
		if text := ruletest.Script(f.Finding("disk-caching", "lun:0")); strings.Contains(text, "umount") || !strings.Contains(text, "az vm deallocate") {
			t.Errorf("%s is changed under a running VM:\n%s", name, text)
		}
	}
}

func TestAnUnnamedDirectoryTakesTheHostsSID(t *testing.T) {
	f := ruletest.ASE(t)
	f.Cache(3, azurevm.CacheReadWrite)
	f.Volume(ruletest.ASELog).Directories[0].SID = ""
	ruletest.InOrder(t, ruletest.Script(f.Finding("disk-caching", "lun:3")), "StopDatabase -dbname AS1 ")
}

func TestWriteAcceleratorStopsTheVM(t *testing.T) {
	f := ruletest.HANA(t)
	azurevm.Edit(f.LUN(5), func(d *azurevm.Attachment) { d.WriteAccelerator.Value = false })
	azurevm.Edit(f.LUN(6), func(d *azurevm.Attachment) { d.WriteAccelerator.Value = false })
	ruletest.InOrder(t, ruletest.Script(f.Finding("write-accelerator", "lun:5")), "-dbtype hdb", "az vm deallocate", "[lun=5].writeAcceleratorEnabled=true", "[lun=6].writeAcceleratorEnabled=true", "az vm start")
}

func TestDiskTypeFixSaysWhatItLowers(t *testing.T) {
	f := ruletest.ASE(t).Mount("/sybase/AS1/sybsystem", "ase-system", "E4", azurevm.CacheReadOnly, 0)
	ruletest.InOrder(t, ruletest.Script(f.Finding("disk-type", "lun:4")), "more a month", "lowers /sybase/AS1/sybsystem from 500 to 120 IOPS", "--sku Premium_LRS")
}

func TestVMLimit(t *testing.T) {
	finding := ruletest.FieldCase(t).Finding("vm-limit", "host")
	ruletest.InOrder(t, finding.Got+finding.Want, "12,800 IOPS and 183 MiB/s", "24,800 IOPS and 858 MiB/s")
	text := ruletest.Script(finding)
	ruletest.InOrder(t, text, "Standard_E8s_v5, for 12,800 IOPS and 277 MiB/s", "less a month", "--vm Standard_E8s_v5", "sapwood watch")
	if finding.Change != nil || strings.Contains(text, "az vm") {
		t.Errorf("something is bought without a known load:\n%s", text)
	}
}

func TestNoCacheStaysWhereOneWouldSlowTheVolume(t *testing.T) {
	for size, want := range map[string]rules.Status{"E8s_v3": rules.Info, "E32ds_v5": rules.Warn} {
		finding := ruletest.New(t, size).Mount(ruletest.ASEData, "ase-data", "3xP40", azurevm.CacheNone, 128).Finding("disk-caching", "lun:0")
		if finding.Status != want || finding.HasFix() != (want == rules.Warn) {
			t.Errorf("%s: got %+v", size, finding)
		}
	}
}
