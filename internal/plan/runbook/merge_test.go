package runbook_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/config"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan/runbook"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

func judged(host *stack.Host, waivers ...config.Waiver) check.Host {
	return check.Run([]*stack.Host{host}, catalog.Embedded(), app.Rules, waivers, time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)).Hosts[0]
}

func mergedOf(t *testing.T, host check.Host, options runbook.Options) runbook.Runbook {
	t.Helper()
	options.Rules = app.Rules
	merged, err := runbook.Merge(host, options)
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

var written = ruletest.Written

func TestOneWindowDropsWhatAMoveReplaces(t *testing.T) {
	f := ruletest.TunedASE(t)
	f.Volume(ruletest.ASEData).Device.Segments[0].Chunk = 8 * units.KiB
	f.Cache(0, azurevm.CacheReadWrite)
	f.Cache(3, azurevm.CacheReadWrite)
	f.Fstab.Value[1].Source = "/dev/sdc"
	merged := mergedOf(t, judged(f.Host), runbook.Options{})

	ruletest.InOrder(t, written(merged.Steps), "/etc/fstab.sapwood", "sed -i", "az disk create", "mkfs.xfs", "StopDatabase", "cp -a",
		"vgchange --activate n vg_saplog", `[lun=3].caching="None"`, "StartDatabase")
	ruletest.InOrder(t, written(merged.WayBack), "StopDatabase", `[lun=3].caching="ReadWrite"`, "cp -a", "StartDatabase")
	if merged.Outage != change.Database || strings.Contains(written(merged.Steps), "[lun=0]") {
		t.Errorf("the outage is %s in:\n%s", merged.Outage, written(merged.Steps))
	}
	if !slices.ContainsFunc(merged.Dropped, func(o runbook.Omitted) bool { return o.Subject == "lun:0" && strings.Contains(o.Why, ruletest.ASEData) }) {
		t.Errorf("dropped %+v", merged.Dropped)
	}
	if want := []string{"lun0", "lun1", "lun2"}; !slices.Equal(merged.Retired, want) {
		t.Errorf("retired %q", merged.Retired)
	}
}

func TestOnlySkipAndWaiversSteerTheMerge(t *testing.T) {
	f := ruletest.ASE(t)
	f.Cache(3, azurevm.CacheReadWrite)
	f.Fstab.Value[0].Source = "/dev/sdc"
	for _, options := range []runbook.Options{
		{Only: []string{"fstab-device"}}, {Skip: []string{"disk-caching"}}, {Waivers: []config.Waiver{{Rule: "disk-caching", Reason: "test"}}},
	} {
		merged := mergedOf(t, judged(f.Host, options.Waivers...), options)
		if len(merged.Changes) != 1 || merged.Changes[0].Rule != "fstab-device" || merged.Outage != change.None {
			t.Errorf("%+v gives %+v", options, merged.Changes)
		}
	}
}

func onTempDisk(t *testing.T) ruletest.Fixture {
	f := ruletest.New(t, "E16ds_v5").Mount(ruletest.ASEData, "ase-data", "2xP20", azurevm.CacheReadOnly, 128)
	f.Disks = append(f.Disks, stack.Disk{Name: "sdb", Kind: stack.TempDisk})
	f.Volumes = append(f.Volumes, stack.Volume{Mount: "/mnt", FSType: "ext4", Device: &stack.Device{Name: "sdb", Kind: stack.WholeDisk}})
	f.Fstab.Value = append(f.Fstab.Value, stack.FstabEntry{Line: 9, Source: "/dev/disk/cloud/azure_resource-part1", Target: "/mnt", Mount: "/mnt", FSType: "auto"})
	f.Place("/mnt/saplog_1", "ase-log")
	return f
}

func TestFilesLeaveTheTempDiskBeforeAResize(t *testing.T) {
	merged := mergedOf(t, judged(onTempDisk(t).Host), runbook.Options{VM: "E16s_v6"})
	ruletest.InOrder(t, written(merged.Steps), "only if the VM is of generation 2", "ls -d /sys/firmware/efi", "az vm list-skus", "ResourceDisk.EnableSwap",
		"Comment out the temp disk's lines", "StopDatabase", "cp -a --sparse=never /mnt/saplog_1/.", "az vm deallocate", "--size Standard_E16s_v6 --disk-controller-type NVMe", "az vm start")
	if back := written(merged.WayBack); strings.Contains(back, "cp -a") || !strings.Contains(back, "--size Standard_E16ds_v5 --disk-controller-type SCSI") {
		t.Errorf("the way back is:\n%s", back)
	}
}

func TestConflictsSayWhatWouldWork(t *testing.T) {
	wiped := onTempDisk(t)
	azurevm.Edit(&wiped.VM.OSDisk.Value, func(disk *azurevm.Attachment) { disk.Caching = azurevm.CacheNone })
	full := ruletest.New(t, "E2ds_v5").Mount(ruletest.ASEData, "ase-data", "4xP10", azurevm.CacheReadOnly, 8)
	for want, host := range map[string]*stack.Host{"move it off the temp disk": wiped.Host, "takes only 4 data disks": full.Host} {
		merged := mergedOf(t, judged(host), runbook.Options{Skip: []string{"temp-disk"}})
		if len(merged.Conflicts) != 1 || !strings.Contains(merged.Conflicts[0].Why, want) || len(merged.Steps) > 0 {
			t.Errorf("want %q and no step, got %+v and:\n%s", want, merged.Conflicts, written(merged.Steps))
		}
	}
	if _, err := runbook.Merge(judged(ruletest.ASE(t).Host), runbook.Options{Rules: app.Rules, VM: "E8s_v5"}); err == nil || !strings.Contains(err.Error(), "would do") {
		t.Errorf("got %v", err)
	}
}

// generated is a host with faults of every kind that a runbook mends.
func generated(t *testing.T, seed uint64) *stack.Host {
	random := rand.New(rand.NewPCG(seed, 13))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	sometimes := func() bool { return random.IntN(5) == 0 }
	kind := []struct {
		database              stack.Database
		size, home, data, log string
	}{
		{"ase", pick("E8s_v3", "E16ds_v5", "E64s_v3"), "/sybase/AS1", ruletest.ASEData, ruletest.ASELog},
		{"hana", pick("M32ts", "M64s", "E32ds_v5"), "/hana/shared", "/hana/data", "/hana/log"},
		{"oracle", pick("E16ds_v5", "M64s"), "/oracle/AS1", "/oracle/AS1/sapdata1", "/oracle/AS1/origlogA"},
		{"db2", pick("E16ds_v5", "M32ts"), "/db2/AS1", "/db2/AS1/sapdata1", "/db2/AS1/log_dir"},
	}[random.IntN(4)]
	f := ruletest.New(t, kind.size)
	f.VM.Zone = pick("", "1", "2")
	home := map[bool]stack.Use{true: stack.Shared, false: stack.Home}[kind.database == "hana"]
	for i, dir := range []string{kind.home, kind.data, kind.log} {
		role := stack.RoleOf(kind.database, []stack.Use{home, stack.Data, stack.Log}[i])
		if sometimes() {
			f.Place(dir, role)
			continue
		}
		f.Mount(dir, role, pick("", "2x", "3x")+pick("P10", "P20", "P30", "P40", "E20"), azurevm.Caching(pick("None", "ReadOnly", "ReadWrite")), []units.Bytes{16, 64, 128, 256}[random.IntN(4)])
		line := &f.Fstab.Value[len(f.Fstab.Value)-1]
		for _, spoil := range []func(){
			func() { line.Source = fmt.Sprint("/dev/sd", string(rune('c'+i))) },
			func() { line.Options = []string{"nobarrier"} },
			func() { f.Fstab.Value = f.Fstab.Value[:len(f.Fstab.Value)-1] },
			func() { f.Volume(dir).FSType = "btrfs" },
		} {
			if sometimes() {
				spoil()
				break
			}
		}
	}
	if f.Tuned(); sometimes() {
		f.Tuning.Schedulers["lun0"] = stack.Seen("bfq", "test")
	}
	if sometimes() {
		f.Set("fs.aio-max-nr", 65536)
	}
	if sometimes() {
		f.Cluster = &stack.Cluster{}
	}
	if sometimes() {
		azurevm.Edit(&f.VM.OSDisk.Value, func(disk *azurevm.Attachment) { disk.Caching = azurevm.CacheNone })
	}
	if sometimes() {
		azurevm.Of(f.VM).AcceleratedNetworking.Value[0].Accelerated = false
	}
	return f.Host
}

const seeds = 60

func TestPropertiesOfGeneratedHosts(t *testing.T) {
	// These ask for what a vendor requires, or for safety.
	mayBuy := []string{"disk-type", "os-disk", "volume-separation", "write-accelerator", "hana-performance", "stripe-count"}
	outages := map[change.Outage]int{}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			outages[ruletest.RunbookHolds(t, judged(generated(t, seed)), seed, "az vm deallocate", "az vm start", mayBuy).Outage]++
		})
	}
	if outages[change.Database] == 0 || outages[change.Machine] == 0 {
		t.Errorf("the hosts are too alike: %v", outages)
	}
}

// The kernel refuses 0 for vm.dirty_bytes: Documentation/admin-guide/sysctl/vm.rst.
func TestTheWayBackRestoresTheRatioThatDirtyBytesCleared(t *testing.T) {
	f := ruletest.TunedHANA(t)
	f.Set("fs.aio-max-nr", 65536)
	f.Set("vm.dirty_bytes", 0)
	f.Set("vm.dirty_background_bytes", 4096)
	merged := mergedOf(t, judged(f.Host), runbook.Options{Only: []string{"kernel-settings"}})
	ruletest.InOrder(t, written(merged.Steps), "\nsysctl vm.dirty_ratio\n", "sysctl -p")
	ruletest.InOrder(t, written(merged.WayBack), "fs.aio-max-nr=65536, vm.dirty_ratio as you noted it and vm.dirty_background_bytes=4096")
}

func TestAResizeSaysWhatTheVolumesLoseTogether(t *testing.T) {
	f := ruletest.New(t, "DS13_v2").Mount(ruletest.ASEData, "ase-data", "P40", azurevm.CacheNone, 0).Mount(ruletest.ASELog, "ase-log", "P30", azurevm.CacheNone, 0)
	ruletest.InOrder(t, strings.Join(mergedOf(t, judged(f.Host), runbook.Options{VM: "E8s_v5", Only: []string{"vm-limit"}}).Notes, " "),
		"This lowers all volumes together from 366 to 277 MiB/s.")
}

func TestAMachineThatIsOffPaysForNoSize(t *testing.T) {
	for off, want := range map[bool]string{true: "more a month once it runs.", false: "more a month."} {
		f := ruletest.FieldCase(t)
		f.VM.Deallocated = off
		ruletest.InOrder(t, strings.Join(mergedOf(t, judged(f.Host), runbook.Options{VM: "E8ds_v4", Only: []string{"vm-limit"}}).Notes, " "), want)
	}
}
