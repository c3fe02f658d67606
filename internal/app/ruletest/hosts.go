package ruletest

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// ASE has data on LUNs 0 to 2 and the log on LUN 3.
func ASE(t testing.TB) Fixture {
	return New(t, "E64s_v3").Mount(ASEData, "ase-data", "3xP30", azurevm.CacheReadOnly, 128).Mount(ASELog, "ase-log", "P20", azurevm.CacheNone, 0)
}

// HANA has data on LUNs 0 to 3 and the log on LUNs 4 to 6.
func HANA(t testing.TB) Fixture {
	return New(t, "M64s").Mount("/hana/data", "hana-data", "4xP15", azurevm.CacheNone, 256).
		Mount("/hana/log", "hana-log", "3xP15", azurevm.CacheNone, 64).Accelerate(4, 5, 6)
}

// Oracle has data on LUNs 0 and 1 and redo on LUN 2.
func Oracle(t testing.TB) Fixture {
	return New(t, "E32ds_v5").Mount("/oracle/AS1/sapdata1", "oracle-data", "P30", azurevm.CacheNone, 0).
		Mount("/oracle/AS1/sapdata2", "oracle-data", "P30", azurevm.CacheNone, 0).Mount("/oracle/AS1/origlogA", "oracle-log", "P10", azurevm.CacheNone, 0)
}

// FieldCase is an ASE host that its VM holds back.
func FieldCase(t testing.TB) Fixture {
	return New(t, "E8s_v3").Mount(ASEData, "ase-data", "3xP40", azurevm.CacheReadOnly, 64).Mount(ASELog, "ase-log", "P20", azurevm.CacheNone, 0)
}

// Spare gives ASE's host a disk at LUN 4 that nothing mounts.
func Spare(claim stack.Fact[stack.Claim], mode azurevm.Caching) func(Fixture) {
	return func(f Fixture) {
		f.Mount("/spare", "ase-home", "P20", mode, 0)
		f.Volumes, f.Fstab.Value, f.Disk("lun4").Claim = f.Volumes[:3], f.Fstab.Value[:2], claim
	}
}

// Tuned gives a host the settings that every tool accepts.
func (f Fixture) Tuned() Fixture {
	seen := func(value bool) stack.Fact[bool] { return stack.Seen(value, "test") }
	f.OS.Kernel = "5.14.21-150500.55.100-default"
	f.Tuning = &stack.Tuning{
		Settings: map[stack.Setting]stack.Fact[[]uint64]{}, Schedulers: map[string]stack.Fact[string]{},
		TunedProfile: stack.Seen("", "test"), PeriodicTrim: seen(false), IOHistory: seen(true), Defender: seen(false),
		Boot: stack.Boot{UEFI: seen(true), SecureBoot: seen(true)},
	}
	for _, name := range slices.Concat(stack.StorageSettings, stack.NFSSettings, []stack.Setting{azurevm.RingBufferSize, azurevm.VCPUsPerChannel}) {
		f.Set(name)
	}
	f.Set("fs.aio-max-nr", math.MaxUint64)
	f.Set("net.core.rmem_max", 16_777_216)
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

// Set gives a kernel setting its value.
func (f Fixture) Set(name stack.Setting, numbers ...uint64) {
	f.Tuning.Settings[name] = stack.Seen(numbers, "test")
}

// TunedASE is ASE with the kernel's settings.
func TunedASE(t testing.TB) Fixture { return ASE(t).Tuned() }

// TunedHANA is HANA with the kernel's settings.
func TunedHANA(t testing.TB) Fixture { return HANA(t).Tuned() }

// HANAOn is a tuned HANA host with a size and disks of choice.
func HANAOn(size, data, log string) func(testing.TB) Fixture {
	return func(t testing.TB) Fixture {
		return New(t, size).Mount("/hana/data", "hana-data", data, azurevm.CacheNone, 256).Mount("/hana/log", "hana-log", log, azurevm.CacheNone, 64).Tuned()
	}
}

// HANAOnNFS has its data on NetApp Files.
func HANAOnNFS(t testing.TB) Fixture {
	f := TunedHANA(t)
	volume := f.Volume("/hana/data")
	volume.Device, volume.FSType, volume.Source = nil, "nfs4", "10.0.0.4:/HN1-data-mnt00001"
	volume.Options = []string{"rw", "hard", "vers=4.1", "rsize=262144", "wsize=262144", "nconnect=8"}
	return f
}
