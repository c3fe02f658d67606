package collect_test

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

const sapdata = "/sybase/AS1/sapdata_1"

// layoutOf gives the stripings of sapdata and its disks.
func layoutOf(host *stack.Host) string {
	volume := host.Volume(sapdata)
	stripes := volume.Device.Stripes()
	var words []string
	for _, stripe := range stripes.Value {
		words = append(words, fmt.Sprintf("%dx%d", stripe.Width, stripe.Chunk>>10))
	}
	if !stripes.Known {
		words = append(words, "unknown")
	}
	for _, disk := range host.DisksOf(volume) {
		words = append(words, disk.Name)
	}
	return strings.Join(words, " ")
}

func thinVolume(m *collecttest.Machine) string {
	pool := m.LV("vg-pool-tpool", "thin-pool "+m.LV("vg-pool_tmeta", "linear sdd 0")+" "+
		m.LV("vg-pool_tdata", "striped 2 128 sdb 0 sdc 0")+" 128 0 0")
	m.Set(probe.DMPools, "", "vg-pool-tpool: 0 2048 thin-pool 1 10/100 95/100 - rw discard_passdown queue_if_no_space - 1024")
	return m.LV("vg-thin", "thin "+pool+" 1")
}

func lvmRAID(m *collecttest.Machine, level, options string, disks ...string) string {
	line := fmt.Sprint("raid ", level, " ", options, " ", len(disks))
	for i, disk := range disks {
		line += " " + m.LV(fmt.Sprint("vg-lv_rmeta_", i), "linear "+disk+" 0") + " " + m.LV(fmt.Sprint("vg-lv_rimage_", i), "linear "+disk+" 8")
	}
	return m.LV("vg-lv", line)
}

func TestLayers(t *testing.T) {
	const key = " aes-xts-plain64 00ff 0 "
	for _, c := range []struct {
		name              string
		build             func(*collecttest.Machine) string
		want, withoutRoot string
	}{
		{"bare disk", func(*collecttest.Machine) string { return "sdb" }, "1x0 sdb", ""},
		{"linear on a partition", func(m *collecttest.Machine) string {
			return m.LV("vg-lv", "linear "+m.Partition("sdb", "sdb1")+" 2048")
		}, "1x0 sdb", ""},
		{"concatenated", func(m *collecttest.Machine) string { return m.LV("vg-lv", "linear sdb 0", "linear sdc 0") }, "1x0 sdb sdc", "unknown sdb sdc"},
		{"striped, then extended", func(m *collecttest.Machine) string {
			return m.LV("vg-lv", "striped 3 128 sdd 0 sdb 0 sdc 0", "linear sde 0")
		}, "1x0 3x64 sdb sdc sdd sde", "unknown sdb sdc sdd sde"},
		{"striped over one disk's partitions", func(m *collecttest.Machine) string {
			return m.LV("vg-lv", "striped 2 128 "+m.Partition("sdb", "sdb1")+" 0 "+m.Partition("sdb", "sdb2")+" 0")
		}, "1x0 sdb", "unknown sdb"},
		{"striped, a disk gone", func(m *collecttest.Machine) string { return m.LV("vg-lv", "striped 2 128 sdb 0 66:0 0") }, "unknown sdb", "1x0 sdb"},
		{"thin", thinVolume, "2x64 sdb sdc", "unknown sdb sdc"},
		{"LVM RAID 5", func(m *collecttest.Machine) string {
			return lvmRAID(m, "raid5_ls", "3 128 region_size 4096", "sdb", "sdc", "sdd")
		}, "2x64 sdb sdc sdd", "unknown sdb sdc sdd"},
		{"LVM RAID 1", func(m *collecttest.Machine) string {
			return lvmRAID(m, "raid1", "3 0 region_size 4096", "sdb", "sdc")
		}, "1x0 sdb sdc", "unknown sdb sdc"},
		{"crypt on LVM on crypt", func(m *collecttest.Machine) string {
			lv := m.LV("vg-lv", "striped 2 512 "+m.Mapping("a", "CRYPT", "crypt"+key+"sdb 0")+" 0 "+m.Mapping("b", "CRYPT", "crypt"+key+"sdc 0")+" 0")
			return m.Mapping("top", "CRYPT", "crypt"+key+lv+" 0")
		}, "2x256 sdb sdc", "unknown sdb sdc"},
		{"snapshot", func(m *collecttest.Machine) string { return m.LV("vg-snap", "snapshot sdb sdc P 8") }, "unknown sdb sdc", ""},
		{"LVM on md RAID 0 on RAID 1", func(m *collecttest.Machine) string {
			top := m.Array("md2", "raid0", m.Array("md0", "raid1", "sdb", "sdc"), m.Array("md1", "raid1", "sdd", "sde"))
			return m.LV("vg-lv", "linear "+top+" 0")
		}, "2x256 sdb sdc sdd sde", ""},
		{"partition of md RAID 10", func(m *collecttest.Machine) string {
			return m.Partition(m.Array("md0", "raid10", "sdb", "sdc", "sdd", "sde"), "md0p1")
		}, "2x256 sdb sdc sdd sde", ""},
		{"md RAID 10 of unread layout", func(m *collecttest.Machine) string {
			defer m.Fail(probe.Attribute, collecttest.Block+"md0/md/layout", probe.NotRecorded)
			return m.Array("md0", "raid10", "sdb", "sdc")
		}, "unknown sdb sdc", ""},
		{"md RAID 0 of unread chunk", func(m *collecttest.Machine) string {
			defer m.Fail(probe.Attribute, collecttest.Block+"md0/md/chunk_size", probe.NotRecorded)
			return m.Array("md0", "raid0", "sdb", "sdc")
		}, "unknown sdb sdc", ""},
		{"md RAID 0 of unequal disks", func(m *collecttest.Machine) string {
			m.Set(probe.Attribute, collecttest.Block+"sdb/size", "1048576")
			return m.Array("md0", "raid0", "sdb", "sdc", "sdd")
		}, "2x256 3x256 sdb sdc sdd", ""},
		{"md RAID 5 with a spare", func(m *collecttest.Machine) string {
			defer m.Set(probe.Attribute, collecttest.Block+"md0/md/raid_disks", "3")
			m.Set(probe.Attribute, collecttest.Block+"md0/md/dev-sde/slot", "none")
			return m.Array("md0", "raid5", "sdb", "sdc", "sdd", "sde")
		}, "2x256 sdb sdc sdd", ""},
		{"DRBD", func(m *collecttest.Machine) string { return m.Virtual("drbd0", "sdb") }, "unknown sdb", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := collecttest.AzureVM("sdb", "sdc", "sdd", "sde")
			m.Mount(sapdata, c.build(m))
			collecttest.Expect(t, []string{layoutOf(hostOf(t, m, nil))}, c.want)
			m.DropRoot()
			if c.withoutRoot == "" {
				c.withoutRoot = c.want
			}
			collecttest.Expect(t, []string{layoutOf(hostOf(t, m, nil))}, c.withoutRoot)
		})
	}
}

func TestThinPool(t *testing.T) {
	m := collecttest.AzureVM("sdb", "sdc", "sdd")
	m.Mount(sapdata, thinVolume(m))
	m.Mount("/other", m.LV("vg-tpool", "linear sdd 8"))
	host := hostOf(t, m, nil)
	pool := host.Volume(sapdata).Device.Members()[0]
	if pool.LV != "pool" || !stack.Is(*pool.Pool, stack.PoolUsage{Data: 0.95, Metadata: 0.1}) {
		t.Errorf("got pool %s with %+v", pool.LV, pool.Pool)
	}
	if host.Volume("/other").Device.Pool != nil {
		t.Error("a volume named tpool was taken for a pool")
	}
	if volumes := host.VolumesOn(host.Disk("sdd")); len(volumes) != 2 {
		t.Errorf("%d volumes need the disk with the pool's metadata, want 2", len(volumes))
	}

	m.DropRoot()
	host = hostOf(t, m, nil)
	if usage := host.Volume(sapdata).Device.Members()[0].Pool; usage.Known || !strings.Contains(usage.Origin, "root") {
		t.Errorf("without root, got %+v", usage)
	}
	collecttest.ExpectGaps(t, host, "it needs root")
}

func TestMultipath(t *testing.T) {
	m := collecttest.AzureVM("sdb", "sdc")
	m.SCSI("sdd", collecttest.DataController, 0)
	m.SCSI("sde", collecttest.DataController, 1)
	first := m.Mapping("mpatha", "mpath", "multipath 0 0 1 1 round-robin 0 2 1 sdb 1 sdd 1")
	second := m.Mapping("mpathb", "mpath", "multipath 0 0 1 1 round-robin 0 2 1 sdc 1 sde 1")
	part := m.Mapping("mpathb-part1", "part1-mpath", "linear "+second+" 2048")
	m.Mount(sapdata, m.LV("vg--sap-lv--data--1", "striped 2 256 "+first+" 0 "+part+" 0"))
	host := hostOf(t, m, nil)
	collecttest.Expect(t, disksOf(host), "sda os boot", "LUN 0 (sdb) data data0", "LUN 1 (sdc) data data1")
	collecttest.Expect(t, host.Disk("sdc").Paths, "sdc", "sde")
	lv := host.Volume(sapdata).Device
	collecttest.Expect(t, []string{layoutOf(host), lv.Group, lv.LV}, "2x128 sdb sdc", "vg-sap", "lv-data-1")
}

func TestTangledDevices(t *testing.T) {
	pile := func(height, segments int) func(*collecttest.Machine) string {
		return func(m *collecttest.Machine) string {
			device := "sdb"
			for i := range height {
				device = m.LV(fmt.Sprint("vg-lv", i), strings.Split(strings.Repeat(",linear "+device+" 0", segments), ",")[1:]...)
			}
			return device
		}
	}
	for name, build := range map[string]func(*collecttest.Machine) string{
		"loop": func(m *collecttest.Machine) string { return m.Array("md0", "raid1", m.Array("md1", "raid1", "md0")) },
		"deep": pile(500, 1),
		"wide": pile(12, 10),
	} {
		t.Run(name, func(t *testing.T) {
			m := collecttest.AzureVM("sdb")
			m.Mount(sapdata, build(m))
			host := hostOf(t, m, nil)
			collecttest.Expect(t, []string{layoutOf(host)}, "unknown")
			collecttest.Expect(t, claimsOf(host), "sdb: unknown")
			collecttest.ExpectGaps(t, host, "stacked in a loop, over 16 deep")
		})
	}
}
