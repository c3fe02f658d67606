package collect_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure"
	"sapwood/internal/platform/azure/azurevm"
)

func TestMetadataCostsOnlyItsFacts(t *testing.T) {
	for why, reply := range map[string]probe.Reply{
		"did not answer":   {Err: &probe.Error{Failure: probe.TimedOut}},
		"answered 429":     {Err: &probe.Error{Failure: probe.Failed, Detail: "it answered 429"}},
		"does not hold it": {Err: &probe.Error{Failure: probe.NotRecorded}},
		"not JSON":         {Text: "<html>"},
		"listed no disks":  {Text: `{"vmSize": "Standard_E8s_v3", "storageProfile": {}}`},
	} {
		m := collecttest.AzureVM("sdb", "sdc")
		m.Mount(sapdata, m.LV("vg-lv", "striped 2 128 sdb 0 sdc 0"))
		m.Fixed.Put(azure.MetadataProbe, "compute", reply)
		host := hostOf(t, m, nil)
		collecttest.Expect(t, disksOf(host), "sda os -", "LUN 0 (sdb) data -", "LUN 1 (sdc) data -")
		collecttest.Expect(t, []string{layoutOf(host), string(host.Platform)}, "2x64 sdb sdc", "azure")
		collecttest.ExpectGaps(t, host, why)
	}
}

func TestAttachment(t *testing.T) {
	m := collecttest.AzureVM("sdb")
	m.Set(azure.MetadataProbe, "compute", `{"vmSize": "x", "storageProfile": {"dataDisks": [{"lun": "0", "caching": "none",
		"diskSizeGB": "", "writeAcceleratorEnabled": "", "opsPerSecondThrottle": "5000", "bytesPerSecondThrottle": "200000000",
		"managedDisk": {"storageAccountType": "UltraSSD_LRS"}}]}}`)
	got := azurevm.Behind(hostOf(t, m, nil).Disk("sdb"))
	if got.Caching != azurevm.CacheNone || got.Size != units.TiB || got.WriteAccelerator.Known ||
		got.Provisioned != (units.Rate{IOPS: 5000, Throughput: 200 * units.MBps}) {
		t.Errorf("got %+v", got)
	}
}

// Whichever one reply is lost or garbled, nothing panics. A lost one makes no
// disk in use look unused, and puts no database file on the OS disk.
func TestEachReplyDamaged(t *testing.T) {
	m := collecttest.AzureVM("sdb", "sdc", "sdd", "sde", "sdf")
	m.Mount(sapdata, thinVolume(m))
	m.Mount("/hana/log/HN1/mnt00001", m.Array("md0", "raid0", "sde", "sdf"))
	for name := range m.Numbers {
		m.Set(probe.DiskHead, "/dev/"+name, probe.HeadData)
	}
	hostOf(t, m, nil)
	for _, id := range slices.Sorted(maps.Keys(m.Evidence.Probes)) {
		replies := m.Evidence.Probes[id]
		for argument, whole := range maps.Clone(replies) {
			for _, text := range []string{"", "-1", "link", "dir \nlink ..", strings.Repeat("9", 30), whole.Text[:len(whole.Text)/2]} {
				replies[argument] = probe.Reply{Text: text}
				for _, volume := range app.Joiner.Host(collect.Linux(m.Evidence, collect.Options{Vendors: app.Collectors})).Volumes {
					volume.Device.Stripes()
				}
			}
			delete(replies, argument)
			host := app.Joiner.Host(collect.Linux(m.Evidence, collect.Options{Vendors: app.Collectors}))
			for _, disk := range host.Disks {
				if disk.Claim.Known && (disk.Claim.Value.By == "" || disk.Claim.Value.Idle) {
					t.Errorf("without %s %s, %s is %+v", id, argument, disk.Name, disk.Claim)
				}
			}
			if root := host.Volume("/"); root != nil && root.Holds(stack.Data, stack.Log) {
				t.Errorf("without %s %s, / holds %+v", id, argument, root.Directories)
			}
			replies[argument] = whole
		}
	}
}
