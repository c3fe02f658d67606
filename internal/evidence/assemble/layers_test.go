package assemble_test

import (
	"fmt"
	"strings"
	"testing"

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

func thinVolume(m *machine) string {
	pool := m.lv("vg-pool-tpool", "thin-pool "+m.lv("vg-pool_tmeta", "linear sdd 0")+" "+
		m.lv("vg-pool_tdata", "striped 2 128 sdb 0 sdc 0")+" 128 0 0")
	m.set(probe.DMPools, "", "vg-pool-tpool: 0 2048 thin-pool 1 10/100 95/100 - rw discard_passdown queue_if_no_space - 1024")
	return m.lv("vg-thin", "thin "+pool+" 1")
}

func lvmRAID(m *machine, level, options string, disks ...string) string {
	line := fmt.Sprint("raid ", level, " ", options, " ", len(disks))
	for i, disk := range disks {
		line += " " + m.lv(fmt.Sprint("vg-lv_rmeta_", i), "linear "+disk+" 0") + " " + m.lv(fmt.Sprint("vg-lv_rimage_", i), "linear "+disk+" 8")
	}
	return m.lv("vg-lv", line)
}

func TestLayers(t *testing.T) {
	const key = " aes-xts-plain64 00ff 0 "
	for _, c := range []struct {
		name              string
		build             func(*machine) string
		want, withoutRoot string
	}{
		{"bare disk", func(*machine) string { return "sdb" }, "1x0 sdb", ""},
		{"linear on a partition", func(m *machine) string {
			return m.lv("vg-lv", "linear "+m.partition("sdb", "sdb1")+" 2048")
		}, "1x0 sdb", ""},
		{"concatenated", func(m *machine) string { return m.lv("vg-lv", "linear sdb 0", "linear sdc 0") }, "1x0 sdb sdc", "unknown sdb sdc"},
		{"striped, then extended", func(m *machine) string {
			return m.lv("vg-lv", "striped 3 128 sdd 0 sdb 0 sdc 0", "linear sde 0")
		}, "1x0 3x64 sdb sdc sdd sde", "unknown sdb sdc sdd sde"},
		{"striped over one disk's partitions", func(m *machine) string {
			return m.lv("vg-lv", "striped 2 128 "+m.partition("sdb", "sdb1")+" 0 "+m.partition("sdb", "sdb2")+" 0")
		}, "1x0 sdb", "unknown sdb"},
		{"striped, a disk gone", func(m *machine) string { return m.lv("vg-lv", "striped 2 128 sdb 0 66:0 0") }, "unknown sdb", "1x0 sdb"},
		{"thin", thinVolume, "2x64 sdb sdc", "unknown sdb sdc"},
		{"LVM RAID 5", func(m *machine) string {
			return lvmRAID(m, "raid5_ls", "3 128 region_size 4096", "sdb", "sdc", "sdd")
		}, "2x64 sdb sdc sdd", "unknown sdb sdc sdd"},
		{"LVM RAID 1", func(m *machine) string {
			return lvmRAID(m, "raid1", "3 0 region_size 4096", "sdb", "sdc")
		}, "1x0 sdb sdc", "unknown sdb sdc"},
		{"crypt on LVM on crypt", func(m *machine) string {
			lv := m.lv("vg-lv", "striped 2 512 "+m.mapping("a", "CRYPT", "crypt"+key+"sdb 0")+" 0 "+m.mapping("b", "CRYPT", "crypt"+key+"sdc 0")+" 0")
			return m.mapping("top", "CRYPT", "crypt"+key+lv+" 0")
		}, "2x256 sdb sdc", "unknown sdb sdc"},
		{"snapshot", func(m *machine) string { return m.lv("vg-snap", "snapshot sdb sdc P 8") }, "unknown sdb sdc", ""},
		{"LVM on md RAID 0 on RAID 1", func(m *machine) string {
			top := m.array("md2", "raid0", m.array("md0", "raid1", "sdb", "sdc"), m.array("md1", "raid1", "sdd", "sde"))
			return m.lv("vg-lv", "linear "+top+" 0")
		}, "2x256 sdb sdc sdd sde", ""},
		{"partition of md RAID 10", func(m *machine) string {
			return m.partition(m.array("md0", "raid10", "sdb", "sdc", "sdd", "sde"), "md0p1")
		}, "2x256 sdb sdc sdd sde", ""},
		{"md RAID 10 of unread layout", func(m *machine) string {
			defer m.fail(probe.Attribute, block+"md0/md/layout", probe.NotRecorded)
			return m.array("md0", "raid10", "sdb", "sdc")
		}, "unknown sdb sdc", ""},
		{"md RAID 0 of unread chunk", func(m *machine) string {
			defer m.fail(probe.Attribute, block+"md0/md/chunk_size", probe.NotRecorded)
			return m.array("md0", "raid0", "sdb", "sdc")
		}, "unknown sdb sdc", ""},
		{"md RAID 0 of unequal disks", func(m *machine) string {
			m.set(probe.Attribute, block+"sdb/size", "1048576")
			return m.array("md0", "raid0", "sdb", "sdc", "sdd")
		}, "2x256 3x256 sdb sdc sdd", ""},
		{"md RAID 5 with a spare", func(m *machine) string {
			defer m.set(probe.Attribute, block+"md0/md/raid_disks", "3")
			m.set(probe.Attribute, block+"md0/md/dev-sde/slot", "none")
			return m.array("md0", "raid5", "sdb", "sdc", "sdd", "sde")
		}, "2x256 sdb sdc sdd", ""},
		{"DRBD", func(m *machine) string { return m.virtual("drbd0", "sdb") }, "unknown sdb", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := azureVM("sdb", "sdc", "sdd", "sde")
			m.mount(sapdata, c.build(m))
			expect(t, []string{layoutOf(m.host(t, nil))}, c.want)
			m.dropRoot()
			if c.withoutRoot == "" {
				c.withoutRoot = c.want
			}
			expect(t, []string{layoutOf(m.host(t, nil))}, c.withoutRoot)
		})
	}
}

func TestThinPool(t *testing.T) {
	m := azureVM("sdb", "sdc", "sdd")
	m.mount(sapdata, thinVolume(m))
	m.mount("/other", m.lv("vg-tpool", "linear sdd 8"))
	host := m.host(t, nil)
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

	m.dropRoot()
	host = m.host(t, nil)
	if usage := host.Volume(sapdata).Device.Members()[0].Pool; usage.Known || !strings.Contains(usage.Origin, "root") {
		t.Errorf("without root, got %+v", usage)
	}
	expectGaps(t, host, "it needs root")
}

func TestMultipath(t *testing.T) {
	m := azureVM("sdb", "sdc")
	m.scsi("sdd", dataController, 0)
	m.scsi("sde", dataController, 1)
	first := m.mapping("mpatha", "mpath", "multipath 0 0 1 1 round-robin 0 2 1 sdb 1 sdd 1")
	second := m.mapping("mpathb", "mpath", "multipath 0 0 1 1 round-robin 0 2 1 sdc 1 sde 1")
	part := m.mapping("mpathb-part1", "part1-mpath", "linear "+second+" 2048")
	m.mount(sapdata, m.lv("vg--sap-lv--data--1", "striped 2 256 "+first+" 0 "+part+" 0"))
	host := m.host(t, nil)
	expect(t, disksOf(host), "sda os boot", "LUN 0 (sdb) data data0", "LUN 1 (sdc) data data1")
	expect(t, host.Disk("sdc").Paths, "sdc", "sde")
	lv := host.Volume(sapdata).Device
	expect(t, []string{layoutOf(host), lv.Group, lv.LV}, "2x128 sdb sdc", "vg-sap", "lv-data-1")
}

func TestTangledDevices(t *testing.T) {
	pile := func(height, segments int) func(*machine) string {
		return func(m *machine) string {
			device := "sdb"
			for i := range height {
				device = m.lv(fmt.Sprint("vg-lv", i), strings.Split(strings.Repeat(",linear "+device+" 0", segments), ",")[1:]...)
			}
			return device
		}
	}
	for name, build := range map[string]func(*machine) string{
		"loop": func(m *machine) string { return m.array("md0", "raid1", m.array("md1", "raid1", "md0")) },
		"deep": pile(500, 1),
		"wide": pile(12, 10),
	} {
		t.Run(name, func(t *testing.T) {
			m := azureVM("sdb")
			m.mount(sapdata, build(m))
			host := m.host(t, nil)
			expect(t, []string{layoutOf(host)}, "unknown")
			expect(t, claimsOf(host), "sdb: unknown")
			expectGaps(t, host, "stacked in a loop, over 16 deep")
		})
	}
}
