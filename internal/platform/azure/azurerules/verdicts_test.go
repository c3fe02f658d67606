package azurerules_test

import (
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/azureterraform"
	"sapwood/internal/platform/azure/azurevm"
)

func onTemp(role stack.Role) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) {
		f.Disks = append(f.Disks, stack.Disk{Name: "sdb", Kind: stack.TempDisk})
		f.Volumes = append(f.Volumes, stack.Volume{Mount: "/mnt", FSType: "ext4", Device: &stack.Device{Name: "sdb", Kind: stack.WholeDisk}})
		f.Place("/mnt/db", role)
	}
}

func share(s stack.Share) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) { f.Tuning.Shares = map[string]*stack.Share{"/hana/data": &s} }
}

func nvme(timeoutMS int) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) {
		f.Disk("lun0").NVMe, f.Tuning.NVMeTimeouts = true, map[string]stack.Fact[int]{"lun0": stack.Seen(timeoutMS, "test")}
	}
}

func cachedV2(place stack.Resource) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) {
		disk := azureterraform.Disk{Attachment: azurevm.Attachment{SKU: azurevm.PremiumSSDv2, Caching: azurevm.CacheReadOnly}}
		f.VM.Declared = &stack.Declared{Planned: true, Disks: map[int]stack.DeclaredDisk{3: {Attachment: place, Own: disk}}}
	}
}

var cases = []ruletest.Case{
	{"a size that is retiring", ruletest.ASE, ruletest.Keep, "vm-retiring", "host", rules.Info},
	{"a size that stays", ruletest.HANAOn("M128s_v2", "4xP20", "3xP15"), ruletest.Keep, "vm-retiring", "host", rules.Pass},
	{"a size that retires", ruletest.ASE, func(f ruletest.Fixture) { f.VM.Size.Value = "Standard_E32s_v3" }, "vm-retiring", "host", rules.Info},
	{"a cache on a new v2", ruletest.ASE, cachedV2(stack.Resource{Address: "join.a", New: true}), "terraform-accepted", "lun:3", rules.Fail},
	{"what a plan keeps", ruletest.ASE, cachedV2(stack.Resource{Address: "join.a", Kept: true}), "terraform-accepted", "lun:3", ""},
	{"Standard SSD in production", ruletest.ASE, func(f ruletest.Fixture) { f.LUN(3).Type = string(azurevm.StandardSSD) }, "disk-type", "lun:3", rules.Fail},
	{"Standard SSD elsewhere", ruletest.ASE, func(f ruletest.Fixture) {
		f.LUN(3).Type, f.Production = string(azurevm.StandardSSD), stack.Seen(false, "test")
	}, "disk-type", "lun:3", rules.Info},
	{"Standard SSD under HANA", ruletest.HANA, func(f ruletest.Fixture) {
		f.LUN(0).Type, f.Production = string(azurevm.StandardSSD), stack.Seen(false, "test")
	}, "disk-type", "lun:0", rules.Fail},
	{"HDD elsewhere", ruletest.ASE, func(f ruletest.Fixture) {
		f.LUN(3).Type, f.Production = string(azurevm.StandardHDD), stack.Seen(false, "test")
	}, "disk-type", "lun:3", rules.Fail},
	{"HDD for backups", ruletest.ASE, func(f ruletest.Fixture) { f.Mount("/backup", "ase-backup", "S30", azurevm.CacheNone, 0) }, "disk-type", "lun:4", rules.Pass},
	{"a new disk type", ruletest.ASE, func(f ruletest.Fixture) { f.LUN(3).Type = "Quantum_LRS" }, "disk-type", "lun:3", rules.Unknown},

	{"write cache under a log", ruletest.ASE, func(f ruletest.Fixture) { f.Cache(3, azurevm.CacheReadWrite) }, "disk-caching", "lun:3", rules.Fail},
	{"read cache under a log", ruletest.ASE, func(f ruletest.Fixture) { f.Cache(3, azurevm.CacheReadOnly) }, "disk-caching", "lun:3", rules.Warn},
	{"ASE data uncached", ruletest.ASE, func(f ruletest.Fixture) { f.Cache(0, azurevm.CacheNone) }, "disk-caching", "lun:0", rules.Warn},
	{"ASE data too large to cache", ruletest.ASE, func(f ruletest.Fixture) { f.Cache(0, azurevm.CacheNone); f.LUN(0).Size = 4 * units.TiB }, "disk-caching", "lun:0", rules.Pass},
	{"ASE home write-cached", ruletest.ASE, func(f ruletest.Fixture) { f.Mount("/sybase/AS1", "ase-home", "P10", azurevm.CacheReadWrite, 0) }, "disk-caching", "lun:4", rules.Pass},
	{"the same with a device on it", ruletest.ASE, func(f ruletest.Fixture) {
		f.Mount("/sybase/AS1", "ase-home", "P10", azurevm.CacheReadWrite, 0).Place("/sybase/AS1/sybsystem", "ase-system")
	}, "disk-caching", "lun:4", rules.Fail},
	{"data beside a log", ruletest.ASE, func(f ruletest.Fixture) { f.Place(ruletest.ASELog+"/data", "ase-data") }, "disk-caching", "lun:3", rules.Pass},
	{"HANA data read-cached", ruletest.HANA, func(f ruletest.Fixture) { f.Cache(0, azurevm.CacheReadOnly) }, "disk-caching", "lun:0", rules.Pass},
	{"ASM write-cached", ruletest.ASE, ruletest.Spare(stack.Seen(stack.Claim{By: "Oracle ASM", Database: true}, ""), azurevm.CacheReadWrite), "disk-caching", "lun:4", rules.Fail},
	{"no metadata", ruletest.ASE, func(f ruletest.Fixture) { f.Disk("lun3").Attachment = stack.Missing[stack.Attachment]("silent") }, "disk-caching", "lun:3", rules.Unknown},
	{"off Azure", ruletest.ASE, func(f ruletest.Fixture) { f.VM = nil }, "disk-caching", "lun:3", ""},

	{"OS disk uncached", ruletest.ASE, func(f ruletest.Fixture) {
		azurevm.Edit(&f.VM.OSDisk.Value, func(d *azurevm.Attachment) { d.Caching = azurevm.CacheNone })
	}, "os-disk-caching", "host", rules.Warn},
	{"ephemeral OS disk", ruletest.ASE, func(f ruletest.Fixture) {
		azurevm.Edit(&f.VM.OSDisk.Value, func(d *azurevm.Attachment) { d.Caching = azurevm.CacheReadOnly })
		azurevm.Edit(&f.VM.OSDisk.Value, func(d *azurevm.Attachment) { d.Ephemeral = true })
	}, "os-disk-caching", "host", rules.Pass},

	{"one log disk lacks it", ruletest.HANA, func(f ruletest.Fixture) {
		azurevm.Edit(f.LUN(5), func(d *azurevm.Attachment) { d.WriteAccelerator.Value = false })
	}, "write-accelerator", "lun:5", rules.Fail},
	{"outside production", ruletest.HANA, func(f ruletest.Fixture) {
		azurevm.Edit(f.LUN(5), func(d *azurevm.Attachment) { d.WriteAccelerator.Value = false })
		f.Production = stack.Seen(false, "test")
	}, "write-accelerator", "lun:5", rules.Info},
	{"on a size without it", ruletest.ASE, func(f ruletest.Fixture) { f.Mount("/hana/log", "hana-log", "P20", azurevm.CacheNone, 0) }, "write-accelerator", "lun:4", rules.Fail},
	{"on v2", ruletest.ASE, func(f ruletest.Fixture) { f.Mount("/hana/log", "hana-log", "v2:512GiB:3000:275", azurevm.CacheNone, 0) }, "write-accelerator", "lun:4", rules.Pass},
	{"under HANA data", ruletest.HANA, func(f ruletest.Fixture) { f.Accelerate(0) }, "write-accelerator", "lun:0", rules.Warn},
	{"under an ASE log", ruletest.ASE, ruletest.Keep, "write-accelerator", "lun:3", ""},

	{"a plain interface", ruletest.ASE, func(f ruletest.Fixture) { azurevm.Of(f.VM).AcceleratedNetworking.Value[0].Accelerated = false }, "accelerated-networking", "host", rules.Warn},

	{"the field case", ruletest.FieldCase, ruletest.Keep, "vm-limit", "host", rules.Warn},
	{"only with backups busy", ruletest.ASE, func(f ruletest.Fixture) { f.Mount("/backup", "ase-backup", "4xP40", azurevm.CacheNone, 128) }, "vm-limit", "host", rules.Info},
	{"on v2's free share", func(t testing.TB) ruletest.Fixture {
		return ruletest.New(t, "E8s_v3").Mount(ruletest.ASEData, "ase-data", "2xv2:512GiB:3000:125", azurevm.CacheNone, 128)
	}, ruletest.Keep, "vm-limit", "host", rules.Info},
	{"with v2's bought side let through", func(t testing.TB) ruletest.Fixture {
		return ruletest.New(t, "E8s_v3").Mount(ruletest.ASEData, "ase-data", "2xv2:512GiB:6000:125", azurevm.CacheNone, 128)
	}, ruletest.Keep, "vm-limit", "host", rules.Info},
	{"with v2's bought side held back", func(t testing.TB) ruletest.Fixture {
		return ruletest.New(t, "E8s_v3").Mount(ruletest.ASEData, "ase-data", "2xv2:512GiB:3000:200", azurevm.CacheNone, 128)
	}, ruletest.Keep, "vm-limit", "host", rules.Warn},
	{"an unknown size", ruletest.ASE, func(f ruletest.Fixture) { f.VM.Size.Value = "Standard_X1" }, "vm-limit", "host", rules.Unknown},

	{"data there", ruletest.ASE, onTemp("ase-data"), "temp-disk", "mount:/mnt", rules.Fail},
	{"tempdb there", ruletest.ASE, onTemp("ase-temp"), "temp-disk", "mount:/mnt", rules.Info},

	{"not certified", ruletest.HANAOn("D64s_v5", "4xP30", "3xP15"), ruletest.Keep, "vm-support", "host", rules.Warn},
	{"not listed", ruletest.TunedASE, func(f ruletest.Fixture) { f.VM.Size.Value = "Standard_B8ms" }, "vm-support", "host", rules.Unknown},
	{"ASE on Oracle Linux", ruletest.TunedASE, func(f ruletest.Fixture) { f.OS.ID = "ol" }, "os-support", "host", rules.Warn},
	{"another distribution", ruletest.TunedASE, func(f ruletest.Fixture) { f.OS.ID = "arch" }, "os-support", "host", rules.Unknown},
	{"Premium SSD on v6", ruletest.HANAOn("E32s_v6", "4xP30", "3xP15"), ruletest.Keep, "hana-disk-type", ruletest.OnHANAData, rules.Warn},
	{"by bursting only", ruletest.HANAOn("M64s", "4xP6", "3xP15"), ruletest.Keep, "hana-performance", ruletest.OnHANAData, rules.Info},
	{"one disk", ruletest.HANAOn("M64s", "P30", "3xP15"), ruletest.Keep, "hana-performance", ruletest.OnHANAData, rules.Warn},
	{"a slow v2", ruletest.HANAOn("M64s", "4xP15", "v2:512GiB:3000:125"), ruletest.Keep, "hana-performance", ruletest.OnHANALog, rules.Warn},
	{"Ultra short of IOPS", ruletest.HANAOn("M64s", "4xP15", "Ultra:512GiB:1800:250"), ruletest.Keep, "hana-performance", ruletest.OnHANALog, rules.Warn},
	{"a share of unknown level", ruletest.HANAOnNFS, ruletest.Keep, "hana-performance", ruletest.OnHANAData, rules.Unknown},
	{"a small share", ruletest.HANAOnNFS, share(stack.Share{NetApp: true, PerTiB: app.ConfigWords.ShareLevels["premium"], Quota: 4 * units.TiB}), "hana-performance", ruletest.OnHANAData, rules.Warn},
	{"a fast share", ruletest.HANAOnNFS, share(stack.Share{NetApp: true, PerTiB: app.ConfigWords.ShareLevels["ultra"], Quota: 4 * units.TiB}), "hana-performance", ruletest.OnHANAData, rules.Pass},

	{"30 s", ruletest.TunedASE, nvme(30_000), "nvme-timeout", "host", rules.Warn},
	{"240 s", ruletest.TunedASE, nvme(240_000), "nvme-timeout", "host", rules.Pass},
	{"generation 1", ruletest.TunedASE, func(f ruletest.Fixture) { f.Tuning.Boot.UEFI.Value = false }, "nvme-readiness", "host", rules.Info},
	{"enabled", ruletest.TunedHANA, func(f ruletest.Fixture) { f.Tuning.PeriodicTrim.Value = true }, "periodic-trim", "host", rules.Warn},
}

func TestVerdicts(t *testing.T) { ruletest.Verdicts(t, cases) }

func TestEveryRuleCanObject(t *testing.T) { ruletest.EachObjects(t, cases, azurerules.Platform.Rules) }

func TestFixesAreValid(t *testing.T) {
	ruletest.ShellsAccept(t, cases)
	ruletest.PowerShellAccepts(t, cases)
}
