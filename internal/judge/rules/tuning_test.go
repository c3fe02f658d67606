package rules_test

import (
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

// tuned gives a host the settings that every tool accepts.
func (f fixture) tuned() fixture {
	seen := func(value bool) stack.Fact[bool] { return stack.Seen(value, "test") }
	f.OS.Kernel = "5.14.21-150500.55.100-default"
	f.Tuning = &stack.Tuning{
		Settings: map[stack.Setting]stack.Fact[[]uint64]{}, Schedulers: map[string]stack.Fact[string]{},
		TunedProfile: stack.Seen("", "test"), PeriodicTrim: seen(false), IOHistory: seen(true), Defender: seen(false),
		Boot: stack.Boot{UEFI: seen(true), SecureBoot: seen(true)},
	}
	for _, name := range slices.Concat(stack.StorageSettings, stack.NFSSettings) {
		f.set(name)
	}
	f.set("fs.aio-max-nr", math.MaxUint64)
	f.set("net.core.rmem_max", 16_777_216)
	for i := range f.Disks {
		f.Disks[i].SectorSize, f.Tuning.Schedulers[f.Disks[i].Name] = stack.Seen(units.Sector, "test"), stack.Seen("none", "test")
	}
	for _, volume := range f.DatabaseVolumes() {
		stripe := volume.Device.Stripes().Value[0]
		unit := int(stripe.Chunk / units.Sector)
		volume.Options = []string{"rw", "inode64", "sunit=" + strconv.Itoa(unit), "swidth=" + strconv.Itoa(unit*stripe.Width)}
	}
	return f
}

func (f fixture) set(name stack.Setting, numbers ...uint64) {
	f.Tuning.Settings[name] = stack.Seen(numbers, "test")
}

func tunedASE(t testing.TB) fixture  { return ase(t).tuned() }
func tunedHANA(t testing.TB) fixture { return hana(t).tuned() }

func hanaOn(size, data, log string) func(testing.TB) fixture {
	return func(t testing.TB) fixture {
		return newFixture(t, size).mount("/hana/data", "hana-data", data, none, 256).mount("/hana/log", "hana-log", log, none, 64).tuned()
	}
}

func hanaOnNFS(t testing.TB) fixture {
	f := tunedHANA(t)
	volume := f.Volume("/hana/data")
	volume.Device, volume.FSType, volume.Source = nil, "nfs4", "10.0.0.4:/HN1-data-mnt00001"
	volume.Options = []string{"rw", "hard", "vers=4.1", "rsize=262144", "wsize=262144", "nconnect=8"}
	return f
}

func nfsOption(position int, option string) func(fixture) {
	return func(f fixture) { f.Volume("/hana/data").Options[position] = option }
}

func share(s stack.Share) func(fixture) {
	return func(f fixture) { f.Tuning.Shares = map[string]*stack.Share{"/hana/data": &s} }
}

func kernel(release, version string) func(fixture) {
	return func(f fixture) { f.OS.Version, f.OS.Kernel = release, version }
}

func grub(version string, secureBoot stack.Fact[bool]) func(fixture) {
	return func(f fixture) {
		f.OS.Version, f.Tuning.Boot.GRUB, f.Tuning.Boot.SecureBoot = "12.5", stack.Seen(version, "test"), secureBoot
	}
}

func scheduler(name string) func(fixture) {
	return func(f fixture) { f.Tuning.Schedulers["lun1"] = stack.Seen(name, "test") }
}

func partitionAt(sector units.Bytes) func(fixture) {
	return func(f fixture) {
		segment := &f.Volume(aseLog).Device.Segments[0]
		segment.Members = []*stack.Device{{Name: "p1", Kind: stack.Partition, Segments: []stack.Segment{*segment}}}
		f.Tuning.PartitionStarts = map[string]stack.Fact[units.Bytes]{"p1": stack.Seen(sector*units.Sector, "test")}
	}
}

func nvme(timeoutMS int) func(fixture) {
	return func(f fixture) {
		f.Disk("lun0").NVMe, f.Tuning.NVMeTimeouts = true, map[string]stack.Fact[int]{"lun0": stack.Seen(timeoutMS, "test")}
	}
}

func revision(version string) func(fixture) {
	return func(f fixture) {
		f.Instances = []*stack.Instance{{Kind: stack.HANA, Name: "AS1", HANA: &stack.HANAInstance{Version: version}}}
	}
}

const hanaData, hanaLog = "mount:/hana/data", "mount:/hana/log"

var tuningChanges = []change{
	{"not certified", hanaOn("D64s_v5", "4xP30", "3xP15"), keep, "vm-support", "host", rules.Warn},
	{"not listed", tunedASE, func(f fixture) { f.VM.Size.Value = "Standard_B8ms" }, "vm-support", "host", rules.Unknown},
	{"ASE on Oracle Linux", tunedASE, func(f fixture) { f.OS.ID = "ol" }, "os-support", "host", rules.Warn},
	{"another distribution", tunedASE, func(f fixture) { f.OS.ID = "arch" }, "os-support", "host", rules.Unknown},
	{"Premium SSD on v6", hanaOn("E32s_v6", "4xP30", "3xP15"), keep, "hana-disk-type", hanaData, rules.Warn},
	{"by bursting only", hanaOn("M64s", "4xP6", "3xP15"), keep, "hana-performance", hanaData, rules.Info},
	{"one disk", hanaOn("M64s", "P30", "3xP15"), keep, "hana-performance", hanaData, rules.Warn},
	{"a slow v2", hanaOn("M64s", "4xP15", "v2:512GiB:3000:125"), keep, "hana-performance", hanaLog, rules.Warn},
	{"Ultra short of IOPS", hanaOn("M64s", "4xP15", "Ultra:512GiB:1800:250"), keep, "hana-performance", hanaLog, rules.Warn},
	{"a share of unknown level", hanaOnNFS, keep, "hana-performance", hanaData, rules.Unknown},
	{"a small share", hanaOnNFS, share(stack.Share{NetApp: true, Level: "Premium", Quota: 4 * units.TiB}), "hana-performance", hanaData, rules.Warn},
	{"a fast share", hanaOnNFS, share(stack.Share{NetApp: true, Level: "ultra", Quota: 4 * units.TiB}), "hana-performance", hanaData, rules.Pass},

	{"mixed", tunedASE, func(f fixture) { f.Disk("lun1").SectorSize.Value = 4096 }, "sector-size", data, rules.Warn},
	{"bfq", tunedASE, scheduler("bfq"), "io-scheduler", data, rules.Warn},
	{"mq-deadline under ASE", tunedASE, scheduler("mq-deadline"), "io-scheduler", data, rules.Info},
	{"mq-deadline under HANA", tunedHANA, scheduler("mq-deadline"), "io-scheduler", hanaData, rules.Warn},
	{"30 s", tunedASE, nvme(30_000), "nvme-timeout", "host", rules.Warn},
	{"240 s", tunedASE, nvme(240_000), "nvme-timeout", "host", rules.Pass},
	{"generation 1", tunedASE, func(f fixture) { f.Tuning.Boot.UEFI.Value = false }, "nvme-readiness", "host", rules.Info},
	{"sector 63", tunedASE, partitionAt(63), "partition-alignment", log, rules.Warn},
	{"sector 2048", tunedASE, partitionAt(2048), "partition-alignment", log, rules.Pass},
	{"a smaller unit", tunedASE, func(f fixture) { f.Volume(aseData).Options[2] = "sunit=128" }, "xfs-geometry", data, rules.Warn},
	{"none", tunedASE, func(f fixture) { f.Volume(aseData).Options = []string{"inode64"} }, "xfs-geometry", data, rules.Info},

	{"the clock source", tunedASE, kernel("15.4", "5.14.21-150400.24.38-default"), "kernel-defects", "host", rules.Warn},
	{"the next kernel", tunedASE, kernel("15.4", "5.14.21-150400.24.41-default"), "kernel-defects", "host", rules.Pass},
	{"HANA backups", tunedHANA, kernel("12.5", "4.12.14-120-default"), "kernel-defects", "host", rules.Warn},
	{"slow NFS", hanaOnNFS, kernel("15.5", "5.14.21-150500.55.91-default"), "kernel-defects", "host", rules.Warn},
	{"the same without NFS", tunedHANA, kernel("15.5", "5.14.21-150500.55.91-default"), "kernel-defects", "host", rules.Pass},
	{"kernel-azure", tunedHANA, kernel("15.4", "5.14.21-150400.14.7-azure"), "kernel-defects", "host", rules.Unknown},
	{"polling", tunedHANA, revision("2.00.059.04.1655794895"), "hana-revision", "db:AS1", rules.Warn},
	{"past it", tunedHANA, revision("2.00.059.15.1"), "hana-revision", "db:AS1", rules.Pass},

	{"few requests under HANA", tunedHANA, func(f fixture) { f.set("fs.aio-max-nr", 65536) }, "kernel-settings", "host", rules.Warn},
	{"the same under ASE", tunedASE, func(f fixture) { f.set("fs.aio-max-nr", 65536) }, "kernel-settings", "host", ""},
	{"unseen", tunedHANA, func(f fixture) { delete(f.Tuning.Settings, "fs.file-max") }, "kernel-settings", "host", rules.Unknown},
	{"none on Red Hat", tunedHANA, func(f fixture) { f.OS.ID = "rhel" }, "tuned-profile", "host", rules.Warn},
	{"enabled", tunedHANA, func(f fixture) { f.Tuning.PeriodicTrim.Value = true }, "periodic-trim", "host", rules.Warn},
	{"no sysstat", tunedHANA, func(f fixture) { f.Tuning.IOHistory.Value = false }, "io-history", "host", rules.Info},
	{"Defender", tunedASE, func(f fixture) { f.Tuning.Defender.Value = true }, "antivirus", "host", rules.Info},

	{"as the framework mounts", hanaOnNFS, keep, "nfs-options", hanaData, rules.Pass},
	{"soft", hanaOnNFS, nfsOption(1, "soft"), "nfs-options", hanaData, rules.Fail},
	{"version 3", hanaOnNFS, nfsOption(2, "vers=3"), "nfs-options", hanaData, rules.Fail},
	{"large reads", hanaOnNFS, nfsOption(3, "rsize=1048576"), "nfs-options", hanaData, rules.Warn},
	{"Azure Files", hanaOnNFS, func(f fixture) { f.Volume("/hana/data").Source = "a.file.core.windows.net:/a/b" }, "nfs-options", hanaData, rules.Fail},
	{"small buffers", hanaOnNFS, func(f fixture) { f.set("net.core.rmem_max", 212_992) }, "netapp-settings", "host", rules.Warn},
	{"few slots", hanaOnNFS, func(f fixture) { f.set("nfs:max_session_slots", 64) }, "netapp-settings", "host", rules.Warn},
	{"no NetApp mount", tunedHANA, func(f fixture) { f.set("net.core.rmem_max", 212_992) }, "netapp-settings", "host", ""},
	{"another vendor's NFS", hanaOnNFS, func(f fixture) { f.VM = nil }, "netapp-settings", "host", ""},

	{"with Secure Boot", tunedASE, grub("2.02-12.15.1", stack.Seen(true, "")), "boothole", "host", rules.Fail},
	{"without", tunedASE, grub("2.02-12.15.1", stack.Seen(false, "")), "boothole", "host", rules.Info},
	{"no package", tunedASE, grub("", stack.Seen(true, "")), "boothole", "host", rules.Unknown},
	{"fixed", tunedASE, grub("2.02-12.31.1", stack.Seen(true, "")), "boothole", "host", rules.Pass},
	{"another distribution", tunedASE, func(f fixture) { f.OS.ID = "arch" }, "boothole", "host", rules.Unknown},
}

func TestTunedHostsPassEveryRule(t *testing.T) {
	for _, f := range []fixture{tunedASE(t), tunedHANA(t)} {
		for _, finding := range f.judge() {
			if finding.Status != rules.Pass {
				t.Errorf("%s on %s is %s: %s %s", finding.Rule.ID, finding.Subject, finding.Status, finding.Got, finding.Seen)
			}
		}
	}
}

func TestASlowHANAVolumeIsSpedUpOnline(t *testing.T) {
	inOrder(t, script(hanaOn("M64s", "4xP15", "v2:512GiB:3000:125")(t).finding("hana-performance", hanaLog)),
		"more a month", "--disk-iops-read-write 4000 --disk-mbps-read-write 300")
	inOrder(t, script(hanaOn("M64s", "2xP15", "3xP15")(t).finding("hana-performance", hanaData)), "--set tier=P40")
}

func TestBootHoleRevokesLast(t *testing.T) {
	f := tunedASE(t)
	grub("2.02-12.15.1", stack.Seen(true, ""))(f)
	inOrder(t, script(f.finding("boothole", "host")), "Needs downtime", "zypper update", "reboot", "dbx")
}

func TestThePeersTableIsComplete(t *testing.T) {
	page, err := os.ReadFile(testenv.Repository("docs", "peers.md"))
	if err != nil {
		t.Fatal(err)
	}
	var numbers []int
	for _, row := range regexp.MustCompile(`(?m)^\| P(\d\d)(?: to P(\d\d))? \|.*\| (.*) \|$`).FindAllStringSubmatch(string(page), -1) {
		first, _ := strconv.Atoi(row[1])
		last, _ := strconv.Atoi(row[2])
		for number := first; number <= max(first, last); number++ {
			numbers = append(numbers, number)
		}
		for _, id := range regexp.MustCompile("`([a-z-]+)`").FindAllStringSubmatch(row[3], -1) {
			if _, ok := app.Rules.Named(id[1]); !ok {
				t.Errorf("P%s names the rule %s, which does not exist", row[1], id[1])
			}
		}
	}
	if len(numbers) != 75 || !slices.IsSorted(numbers) || len(slices.Compact(numbers)) != 75 {
		t.Errorf("the table has %v, want 1 to 75", numbers)
	}
}
