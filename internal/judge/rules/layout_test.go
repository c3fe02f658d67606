package rules_test

import (
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

// layoutIDs are the rules that this file's tests cover.
func layoutIDs() []string { return app.Rules.IDs()[:slices.Index(app.Rules.IDs(), "volume-full")+1] }

type change struct {
	name          string
	host          func(testing.TB) fixture
	apply         func(fixture)
	rule, subject string
	// want is "" for no finding.
	want rules.Status
}

func keep(fixture) {}

func fstabLine(source string, device *stack.Device, options ...string) func(fixture) {
	return func(f fixture) {
		entry := &f.Fstab.Value[1]
		entry.Source, entry.Options = source, options
		if device == nil || device.Name != "same" {
			entry.Device = stack.Seen(device, "")
		}
	}
}

var sameDevice = &stack.Device{Name: "same"}

func barrier(os stack.OS, fsType, option string, mode stack.Caching) func(fixture) {
	return func(f fixture) {
		f.OS, f.Volume(aseLog).FSType, f.Fstab.Value[1].Options, f.lun(3).Caching = os, fsType, []string{"noatime", option}, mode
	}
}

func filled(dir string, percent units.Bytes) func(fixture) {
	return func(f fixture) { f.Volume(dir).Usage.Value = stack.Usage{Used: percent, Available: 100 - percent} }
}

func onTemp(role stack.Role) func(fixture) {
	return func(f fixture) {
		f.Disks = append(f.Disks, stack.Disk{Name: "sdb", Kind: stack.TempDisk})
		f.Volumes = append(f.Volumes, stack.Volume{Mount: "/mnt", FSType: "ext4", Device: &stack.Device{Name: "sdb", Kind: stack.WholeDisk}})
		f.place("/mnt/db", role)
	}
}

func spare(claim stack.Fact[stack.Claim], mode stack.Caching) func(fixture) {
	return func(f fixture) {
		f.mount("/spare", "ase-home", "P20", mode, 0)
		f.Volumes, f.Fstab.Value, f.Disk("lun4").Claim = f.Volumes[:3], f.Fstab.Value[:2], claim
	}
}

func bare(dir string) func(fixture) {
	return func(f fixture) { f.Volume(dir).Device = f.Volume(dir).Device.Members()[0] }
}

func grown(width int) func(fixture) {
	return func(f fixture) {
		device := f.Volume(aseData).Device
		added := device.Segments[0]
		added.Width, added.Members = width, added.Members[:width]
		device.Segments = append(device.Segments, added)
	}
}

func oracle(t testing.TB) fixture {
	return newFixture(t, "E32ds_v5").mount("/oracle/AS1/sapdata1", "oracle-data", "P30", none, 0).
		mount("/oracle/AS1/sapdata2", "oracle-data", "P30", none, 0).mount("/oracle/AS1/origlogA", "oracle-log", "P10", none, 0)
}

func sharesRedoDisk(dir string) func(fixture) {
	return func(f fixture) {
		twin := *f.Volume("/oracle/AS1/origlogA")
		twin.Mount, twin.Directories = dir, []stack.Directory{directoryAt(dir, "oracle-log")}
		f.Volumes = append(f.Volumes, twin)
	}
}

func fieldCase(t testing.TB) fixture {
	return newFixture(t, "E8s_v3").mount(aseData, "ase-data", "3xP40", readOnly, 64).mount(aseLog, "ase-log", "P20", none, 0)
}

const data, log = "mount:" + aseData, "mount:" + aseLog

var changes = []change{
	{"Standard SSD in production", ase, func(f fixture) { f.lun(3).SKU = stack.StandardSSD }, "disk-type", "lun:3", rules.Fail},
	{"Standard SSD elsewhere", ase, func(f fixture) { f.lun(3).SKU, f.Production = stack.StandardSSD, false }, "disk-type", "lun:3", rules.Info},
	{"Standard SSD under HANA", hana, func(f fixture) { f.lun(0).SKU, f.Production = stack.StandardSSD, false }, "disk-type", "lun:0", rules.Fail},
	{"HDD elsewhere", ase, func(f fixture) { f.lun(3).SKU, f.Production = stack.StandardHDD, false }, "disk-type", "lun:3", rules.Fail},
	{"HDD for backups", ase, func(f fixture) { f.mount("/backup", "ase-backup", "S30", none, 0) }, "disk-type", "lun:4", rules.Pass},
	{"a new disk type", ase, func(f fixture) { f.lun(3).SKU = "Quantum_LRS" }, "disk-type", "lun:3", rules.Unknown},

	{"write cache under a log", ase, func(f fixture) { f.lun(3).Caching = readWrite }, "disk-caching", "lun:3", rules.Fail},
	{"read cache under a log", ase, func(f fixture) { f.lun(3).Caching = readOnly }, "disk-caching", "lun:3", rules.Warn},
	{"ASE data uncached", ase, func(f fixture) { f.lun(0).Caching = none }, "disk-caching", "lun:0", rules.Warn},
	{"ASE data too large to cache", ase, func(f fixture) { f.lun(0).Caching, f.lun(0).Size = none, 4*units.TiB }, "disk-caching", "lun:0", rules.Pass},
	{"ASE home write-cached", ase, func(f fixture) { f.mount("/sybase/AS1", "ase-home", "P10", readWrite, 0) }, "disk-caching", "lun:4", rules.Pass},
	{"the same with a device on it", ase, func(f fixture) {
		f.mount("/sybase/AS1", "ase-home", "P10", readWrite, 0).place("/sybase/AS1/sybsystem", "ase-system")
	}, "disk-caching", "lun:4", rules.Fail},
	{"data beside a log", ase, func(f fixture) { f.place(aseLog+"/data", "ase-data") }, "disk-caching", "lun:3", rules.Pass},
	{"HANA data read-cached", hana, func(f fixture) { f.lun(0).Caching = readOnly }, "disk-caching", "lun:0", rules.Pass},
	{"ASM write-cached", ase, spare(stack.Seen(stack.Claim{By: stack.ByASM}, ""), readWrite), "disk-caching", "lun:4", rules.Fail},
	{"no metadata", ase, func(f fixture) { f.Disk("lun3").Attachment = stack.Missing[stack.Attachment]("silent") }, "disk-caching", "lun:3", rules.Unknown},
	{"off Azure", ase, func(f fixture) { f.VM = nil }, "disk-caching", "lun:3", ""},

	{"OS disk uncached", ase, func(f fixture) { f.VM.OSDisk.Value.Caching = none }, "os-disk-caching", "host", rules.Warn},
	{"ephemeral OS disk", ase, func(f fixture) { f.VM.OSDisk.Value.Caching, f.VM.OSDisk.Value.Ephemeral = readOnly, true }, "os-disk-caching", "host", rules.Pass},

	{"one log disk lacks it", hana, func(f fixture) { f.lun(5).WriteAccelerator.Value = false }, "write-accelerator", "lun:5", rules.Fail},
	{"outside production", hana, func(f fixture) { f.lun(5).WriteAccelerator.Value, f.Production = false, false }, "write-accelerator", "lun:5", rules.Info},
	{"on a size without it", ase, func(f fixture) { f.mount("/hana/log", "hana-log", "P20", none, 0) }, "write-accelerator", "lun:4", rules.Fail},
	{"on v2", ase, func(f fixture) { f.mount("/hana/log", "hana-log", "v2:512GiB:3000:275", none, 0) }, "write-accelerator", "lun:4", rules.Pass},
	{"under HANA data", hana, func(f fixture) { f.accelerate(0) }, "write-accelerator", "lun:0", rules.Warn},
	{"under an ASE log", ase, keep, "write-accelerator", "lun:3", ""},

	{"a plain interface", ase, func(f fixture) { f.VM.AcceleratedNetworking.Value[0].Accelerated = false }, "accelerated-networking", "host", rules.Warn},

	{"the field case", fieldCase, keep, "vm-limit", "host", rules.Warn},
	{"only with backups busy", ase, func(f fixture) { f.mount("/backup", "ase-backup", "4xP40", none, 128) }, "vm-limit", "host", rules.Info},
	{"on v2's free share", func(t testing.TB) fixture {
		return newFixture(t, "E8s_v3").mount(aseData, "ase-data", "2xv2:512GiB:3000:125", none, 128)
	}, keep, "vm-limit", "host", rules.Info},
	{"with v2's bought side let through", func(t testing.TB) fixture {
		return newFixture(t, "E8s_v3").mount(aseData, "ase-data", "2xv2:512GiB:6000:125", none, 128)
	}, keep, "vm-limit", "host", rules.Info},
	{"with v2's bought side held back", func(t testing.TB) fixture {
		return newFixture(t, "E8s_v3").mount(aseData, "ase-data", "2xv2:512GiB:3000:200", none, 128)
	}, keep, "vm-limit", "host", rules.Warn},
	{"an unknown size", ase, func(f fixture) { f.VM.Size.Value = "Standard_X1" }, "vm-limit", "host", rules.Unknown},

	{"a bare disk", ase, bare(aseLog), "lvm-used", log, rules.Warn},
	{"a bare disk under Oracle", oracle, bare("/oracle/AS1/sapdata1"), "lvm-used", "mount:/oracle/AS1/sapdata1", rules.Info},

	{"data on one disk", ase, func(f fixture) { f.mount("/d", "ase-data", "P30", readOnly, 0) }, "stripe-count", "mount:/d", rules.Warn},
	{"data on one v2", ase, func(f fixture) { f.mount("/d", "ase-data", "v2:512GiB:3000:125", none, 0) }, "stripe-count", "mount:/d", rules.Pass},
	{"Oracle over two volumes", oracle, keep, "stripe-count", "mount:/oracle/AS1/sapdata1", rules.Pass},
	{"unseen without root", ase, func(f fixture) { f.Volume(aseData).Device.Segments[0].Layout = stack.UnknownLayout }, "stripe-count", data, rules.Unknown},

	{"32 KiB for ASE data", ase, func(f fixture) { f.Volume(aseData).Device.Segments[0].Chunk = 32 * units.KiB }, "stripe-size", data, rules.Warn},
	{"256 KiB for ASE data", ase, func(f fixture) { f.Volume(aseData).Device.Segments[0].Chunk = 256 * units.KiB }, "stripe-size", data, rules.Pass},
	{"32 KiB for a HANA log", hana, func(f fixture) { f.Volume("/hana/log").Device.Segments[0].Chunk = 32 * units.KiB }, "stripe-size", "mount:/hana/log", rules.Warn},
	{"unstriped", ase, keep, "stripe-size", log, ""},

	{"a smaller member", ase, func(f fixture) { f.lun(1).Size = 512 * units.GiB }, "stripe-members", data, rules.Warn},
	{"an uncached member", ase, func(f fixture) { f.lun(1).Caching = none }, "stripe-members", data, rules.Warn},
	{"grown onto fewer disks", ase, grown(2), "stripe-segments", data, rules.Warn},
	{"grown alike", ase, grown(3), "stripe-segments", data, rules.Pass},

	{"a log with the data", ase, func(f fixture) { f.place(aseData+"/log", "ase-log") }, "volume-separation", data, rules.Fail},
	{"backups with the log", ase, func(f fixture) { f.place(aseLog+"/dumps", "ase-backup") }, "volume-separation", log, rules.Warn},
	{"redo with its mirror", oracle, sharesRedoDisk("/oracle/AS1/mirrlogA"), "volume-separation", "mount:/oracle/AS1/origlogA", rules.Fail},
	{"redo crosswise", oracle, sharesRedoDisk("/oracle/AS1/mirrlogB"), "volume-separation", "mount:/oracle/AS1/origlogA", rules.Pass},

	{"other names", ase, func(f fixture) { f.Volume(aseLog).Device.LV = "log" }, "volume-naming", log, rules.Info},

	{"ext4 under ASE", ase, func(f fixture) { f.Volume(aseLog).FSType = "ext4" }, "filesystem-type", log, rules.Info},
	{"ext4 under HANA", hana, func(f fixture) { f.Volume("/hana/log").FSType = "ext4" }, "filesystem-type", "mount:/hana/log", rules.Warn},
	{"a log in memory", ase, func(f fixture) { f.Volume(aseLog).FSType, f.Volume(aseLog).Device = "tmpfs", nil }, "filesystem-type", log, rules.Fail},

	{"SLES 15 SP2", ase, barrier(stack.OS{Family: stack.Linux, ID: "sles_sap", Version: "15.2"}, "xfs", "barrier", none), "barrier-option", log, rules.Fail},
	{"SLES 15 SP1", ase, barrier(stack.OS{Family: stack.Linux, ID: "sles", Version: "15.1", Kernel: "4.12.14"}, "xfs", "nobarrier", readWrite), "barrier-option", log, rules.Warn},
	{"RHEL 8 with its old kernel number", ase, barrier(stack.OS{Family: stack.Linux, ID: "rhel", Version: "8.6", Kernel: "4.18.0"}, "xfs", "nobarrier", none), "barrier-option", log, rules.Fail},
	{"SLES 12 SP3, uncached", ase, barrier(stack.OS{Family: stack.Linux, ID: "sles", Version: "12.3"}, "xfs", "nobarrier", none), "barrier-option", log, rules.Warn},
	{"SLES 12 SP3, write-cached", ase, barrier(stack.OS{Family: stack.Linux, ID: "sles", Version: "12.3"}, "xfs", "nobarrier", readWrite), "barrier-option", log, rules.Fail},
	{"by the kernel", ase, barrier(stack.OS{Family: stack.Linux, ID: "debian", Version: "12", Kernel: "6.1.0"}, "xfs", "nobarrier", none), "barrier-option", log, rules.Fail},
	{"ext4, write-cached", ase, barrier(stack.OS{Family: stack.Linux}, "ext4", "barrier=0", readWrite), "barrier-option", log, rules.Fail},
	{"ext4 with barriers", ase, barrier(stack.OS{Family: stack.Linux}, "ext4", "barrier=1", readWrite), "barrier-option", log, rules.Pass},

	{"a kernel name", ase, fstabLine("/dev/sdf1", sameDevice), "fstab-device", log, rules.Fail},
	{"a LUN link", ase, fstabLine("/dev/disk/azure/scsi1/lun3", sameDevice), "fstab-device", log, rules.Warn},
	{"a stale UUID", ase, fstabLine("UUID=gone", nil, "nofail"), "fstab-device", log, rules.Fail},
	{"another device", ase, fstabLine("UUID=other", &stack.Device{}), "fstab-device", log, rules.Fail},

	{"mounted by hand", ase, func(f fixture) { f.Fstab.Value = f.Fstab.Value[:1] }, "fstab-missing", log, rules.Fail},
	{"mounted by the cluster", ase, func(f fixture) { f.Fstab.Value, f.Volume(aseLog).Owner.Value = nil, stack.Pacemaker }, "fstab-missing", log, rules.Pass},
	{"the cluster unseen", ase, func(f fixture) { f.Fstab.Value, f.Volume(aseLog).Owner.Known = nil, false }, "fstab-missing", log, rules.Unknown},

	{"a log there", ase, func(f fixture) { f.place("/sybase/AS1/saplog_2", "ase-log") }, "os-disk", "mount:/", rules.Fail},
	{"binaries there", ase, func(f fixture) { f.place("/sybase/AS1", "ase-home") }, "os-disk", "mount:/", rules.Warn},
	{"a passive node", ase, func(f fixture) {
		f.place("/sybase/AS2/saplog_1", "ase-log").Empty = true
		f.Cluster = &stack.Cluster{Mounts: stack.Seen([]string{"/sybase/AS2/saplog_1"}, "")}
	}, "os-disk", "mount:/", rules.Info},
	{"data there", ase, onTemp("ase-data"), "temp-disk", "mount:/mnt", rules.Fail},
	{"tempdb there", ase, onTemp("ase-temp"), "temp-disk", "mount:/mnt", rules.Info},

	{"blank", ase, spare(stack.Seen(stack.Claim{}, "test"), none), "unused-disk", "lun:4", rules.Warn},
	{"idle", ase, spare(stack.Seen(stack.Claim{By: "data", Idle: true}, "test"), none), "unused-disk", "lun:4", rules.Info},
	{"unseen", ase, spare(stack.Missing[stack.Claim]("it needs root"), none), "unused-disk", "lun:4", rules.Unknown},

	{"a full HANA log", hana, filled("/hana/log", 99), "volume-full", "mount:/hana/log", rules.Fail},
	{"a full volume of ASE devices", ase, filled(aseData, 99), "volume-full", data, rules.Warn},
	{"89%", hana, filled("/hana/log", 89), "volume-full", "mount:/hana/log", rules.Pass},
	{"a pool out of metadata", ase, func(f fixture) {
		f.Volume(aseData).Device.Pool = new(stack.Seen(stack.PoolUsage{Data: 0.1, Metadata: 0.96}, "test"))
	}, "volume-full", data, rules.Fail},
}

func TestVerdicts(t *testing.T) {
	for _, c := range slices.Concat(changes, tuningChanges) {
		t.Run(c.rule+"/"+c.name, func(t *testing.T) {
			f := c.host(t)
			c.apply(f)
			finding := f.finding(c.rule, c.subject)
			if finding.Status != c.want {
				t.Fatalf("got %q (%s), want %q", finding.Status, finding.Got, c.want)
			}
			if (c.want == rules.Fail || c.want == rules.Warn) && (finding.Fix == nil || finding.Got == "" || finding.Want == "" || finding.Seen == "") {
				t.Errorf("the finding is incomplete: %+v", finding)
			}
			seen := map[string]bool{}
			for _, finding := range f.judge() {
				if key := finding.Rule.ID + " " + finding.Subject; seen[key] {
					t.Errorf("two findings for %s", key)
				} else {
					seen[key] = true
				}
			}
		})
	}
}

func TestEveryLayoutRuleCanObject(t *testing.T) {
	for _, id := range layoutIDs() {
		if !slices.ContainsFunc(changes, func(c change) bool { return c.rule == id && c.want != rules.Pass && c.want != "" }) {
			t.Errorf("no case makes %s object", id)
		}
	}
}

func TestSoundHostsPass(t *testing.T) {
	for _, f := range []fixture{ase(t), hana(t), oracle(t)} {
		for _, finding := range f.judge() {
			if finding.Status != rules.Pass && slices.Contains(layoutIDs(), finding.Rule.ID) {
				t.Errorf("%s on %s is %s: %s %s", finding.Rule.ID, finding.Subject, finding.Status, finding.Got, finding.Seen)
			}
		}
	}
}

func TestEveryRuleHasItsManual(t *testing.T) {
	for _, rule := range app.Rules.All {
		if rule.Title == "" || rule.Why == "" || rule.Verdicts == "" || len(rule.Sources) == 0 {
			t.Errorf("%s lacks a title, reason, verdicts or source", rule.ID)
		}
		for _, source := range rule.Sources {
			if !strings.HasPrefix(source.URL, "https://") {
				t.Errorf("%s: the source %q has no address", rule.ID, source.Name)
			}
		}
	}
}
