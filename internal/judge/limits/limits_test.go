package limits_test

import (
	"math"
	"slices"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
)

func disks(t testing.TB, spec string, mode azurevm.Caching) []azurevm.Attachment {
	t.Helper()
	parsed, err := layout.ParseDisks(spec, catalog.Embedded())
	if err == nil {
		parsed, err = layout.WithCaching(parsed, mode)
	}
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func model(size string, volumes ...[]azurevm.Attachment) (*limits.Model, []*stack.Device) {
	host := layout.Host(size)
	var devices []*stack.Device
	for i, members := range volumes {
		layout.Add(host, layout.Volume{Disks: members, Stripe: 64 * units.KiB})
		devices = append(devices, host.Volumes[i].Device)
	}
	return limits.New(host, catalog.Embedded()), devices
}

type ceiling struct {
	iops      float64
	iopsLimit limits.ID
	mbps      float64
	mbpsLimit limits.ID
	basis     limits.Basis
}

func expect(t *testing.T, got limits.Ceiling, want ceiling) {
	t.Helper()
	flat := ceiling{math.Round(float64(got.IOPS)), got.IOPSLimit, math.Round(got.Throughput.In(units.MBps)), got.ThroughputLimit, got.Basis}
	if flat != want {
		t.Errorf("got %v, want %v", flat, want)
	}
}

func byDisks(iops, mbps float64) ceiling {
	return ceiling{iops, limits.DiskIOPS, mbps, limits.DiskThroughput, limits.Published}
}

func TestCeiling(t *testing.T) {
	none, readOnly := azurevm.CacheNone, azurevm.CacheReadOnly
	accelerated := disks(t, "4xP40", none)
	for i := range accelerated {
		accelerated[i].WriteAccelerator.Value = true
	}
	unseenV2 := disks(t, "1xPremiumV2:1024GiB:5000:200", none)
	unseenV2[0].Provisioned = units.Rate{}
	plus := disks(t, "1xP30", none)
	plus[0].PerformancePlus = true
	for _, c := range []struct {
		name, size string
		disks      []azurevm.Attachment
		want       ceiling
	}{
		{"the field case", "E8s_v3", disks(t, "3xP40", readOnly), ceiling{12800, catalog.VMUncachedIOPS, 134, catalog.VMCachedThroughput, limits.Published}},
		{"the same without a cache", "E8s_v3", disks(t, "3xP40", none), ceiling{12800, catalog.VMUncachedIOPS, 192, catalog.VMUncachedThroughput, limits.Published}},
		{"a large VM", "E64s_v3", disks(t, "3xP40", readOnly), byDisks(22500, 750)},
		{"the slowest member times the width", "E64s_v3", slices.Concat(disks(t, "2xP40", none), disks(t, "P10", none)), byDisks(1500, 300)},
		{"a tie goes to the disk", "E8s_v3", disks(t, "1xUltra:1024GiB:12800:192", none), byDisks(12800, 192)},
		{"Write Accelerator", "M32ls", accelerated, ceiling{5000, catalog.WriteAcceleratorIOPS, 500, catalog.VMUncachedThroughput, limits.Published}},
		{"performance plus", "E64s_v3", plus, byDisks(8000, 300)},
		{"an unknown size", "E8s_v99", disks(t, "3xP40", none), ceiling{22500, limits.DiskIOPS, 750, limits.DiskThroughput, limits.AtMost}},
		{"no cached limit", "E32s_v6", disks(t, "1xP30", readOnly), ceiling{5000, limits.DiskIOPS, 200, limits.DiskThroughput, limits.AtMost}},
		{"an unknown cache mode", "E64s_v3", disks(t, "1xP30", ""), ceiling{5000, limits.DiskIOPS, 200, limits.DiskThroughput, limits.AtMost}},
		{"unseen provisioning", "E8s_v3", unseenV2, ceiling{12800, catalog.VMUncachedIOPS, 192, catalog.VMUncachedThroughput, limits.AtMost}},
		{"a doubtful limit far above", "D8ds_v4", disks(t, "3xP40", readOnly), ceiling{12800, catalog.VMUncachedIOPS, 192, catalog.VMUncachedThroughput, limits.Published}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, devices := model(c.size, c.disks)
			expect(t, m.Ceiling(devices[0]), c.want)
		})
	}
}

func TestCacheHitsAndBursts(t *testing.T) {
	m, devices := model("E8s_v3", disks(t, "3xP40", azurevm.CacheReadOnly), disks(t, "P10", azurevm.CacheNone))
	expect(t, m.CacheHitCeiling(devices[0]), ceiling{16000, catalog.VMCachedIOPS, 134, catalog.VMCachedThroughput, limits.Published})
	if m.CacheHitCeiling(devices[1]).Exists() {
		t.Error("an uncached volume has a cache-hit ceiling")
	}
	expect(t, m.BurstCeiling(devices[1]), byDisks(3500, 170))

	m, devices = model("D8ds_v4", disks(t, "P30", azurevm.CacheReadOnly))
	if basis := m.CacheHitCeiling(devices[0]).Basis; basis != limits.Doubtful {
		t.Errorf("a ceiling set by the temp disk's figure is %s", basis)
	}
}

func TestV2HasItsOwnVMLimit(t *testing.T) {
	m, devices := model("E32bds_v5", disks(t, "4xUltra:1024GiB:80000:2000", azurevm.CacheNone))
	if got, remote := m.Ceiling(devices[0]).Rate, catalog.Of(m).Remote(); got != remote.UltraV2 || got == remote.Uncached {
		t.Errorf("got %s, want %s", got, remote.UltraV2)
	}
	m.Host.VM.NVMe = true
	if got := m.Ceiling(devices[0]).Rate; got != catalog.Of(m).Size.Value.RemoteNVMe.UltraV2 {
		t.Errorf("with NVMe got %s, want %s", got, catalog.Of(m).Size.Value.RemoteNVMe.UltraV2)
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		layout      stack.Layout
		width       int
		read, write ceiling
	}{
		{stack.Linear, 1, byDisks(5000, 200), byDisks(5000, 200)},
		{stack.Mirrored, 2, byDisks(10000, 400), byDisks(10000, 400)},
		{stack.Parity, 3, byDisks(20000, 800), byDisks(5000, 200)},
	} {
		t.Run(string(c.layout), func(t *testing.T) {
			m, devices := model("E64s_v3", disks(t, "4xP30", azurevm.CacheNone))
			devices[0].Segments[0].Layout, devices[0].Segments[0].Width = c.layout, c.width
			expect(t, m.Ceiling(devices[0]), c.read)
			expect(t, m.WriteCeiling(devices[0]), c.write)
		})
	}
	t.Run("a mirror's writes pass the VM twice", func(t *testing.T) {
		m, devices := model("E8s_v3", disks(t, "2xP40", azurevm.CacheNone))
		devices[0].Segments[0].Layout, devices[0].Segments[0].Width = stack.Mirrored, 1
		expect(t, m.WriteCeiling(devices[0]), ceiling{6400, catalog.VMUncachedIOPS, 96, catalog.VMUncachedThroughput, limits.Published})
	})
	t.Run("an unknown layout gives the sum at most", func(t *testing.T) {
		m, devices := model("E64s_v3", slices.Concat(disks(t, "P30", azurevm.CacheNone), disks(t, "P10", azurevm.CacheNone)))
		devices[0].Segments[0].Layout = stack.UnknownLayout
		expect(t, m.Ceiling(devices[0]), ceiling{5500, limits.DiskIOPS, 300, limits.DiskThroughput, limits.AtMost})
	})
}

func TestSplitRequestsCountSeveralTimes(t *testing.T) {
	m, devices := model("E64s_v3", disks(t, "2xP10", azurevm.CacheNone), disks(t, "P10", azurevm.CacheNone))
	for _, c := range []struct {
		device *stack.Device
		size   units.Bytes
		want   units.IOPS
	}{
		{devices[0], 64 * units.KiB, 1000}, {devices[0], 128 * units.KiB, 500},
		{devices[1], 256 * units.KiB, 500}, {devices[1], units.MiB, 125},
	} {
		bound, _ := m.Bounds(c.device, limits.Workload{BlockSize: c.size, ReadShare: 1}).Of(limits.DiskIOPS)
		if bound.Rate.IOPS != c.want {
			t.Errorf("%s requests: got %s, want %s", c.size, bound.Rate.IOPS, c.want)
		}
	}
}

func TestWritesPassAReadOnlyCacheAndTheDisk(t *testing.T) {
	m, devices := model("E8s_v3", disks(t, "P10", azurevm.CacheReadOnly))
	bounds := m.Bounds(devices[0], limits.Workload{BlockSize: 8 * units.KiB, CacheHitShare: 1})
	lowest, _ := bounds.Lowest()
	if _, cached := bounds.Of(catalog.VMCachedIOPS); !cached || lowest.ID != limits.DiskIOPS {
		t.Errorf("got %+v", bounds.Known)
	}
}

func TestTogether(t *testing.T) {
	m, devices := model("E8s_v3", disks(t, "3xP40", azurevm.CacheNone), disks(t, "P20", azurevm.CacheNone))
	ceilings := m.Together(append(devices, devices[1]))
	expect(t, ceilings[0], ceiling{10500, catalog.VMUncachedIOPS, 64, catalog.VMUncachedThroughput, limits.Published})
	expect(t, ceilings[1], ceiling{1150, limits.DiskIOPS, 64, catalog.VMUncachedThroughput, limits.Published})
}
