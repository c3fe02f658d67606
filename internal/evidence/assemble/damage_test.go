package assemble_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure"
)

func TestMetadataCostsOnlyItsFacts(t *testing.T) {
	for why, reply := range map[string]probe.Reply{
		"did not answer":   {Err: &probe.Error{Failure: probe.TimedOut}},
		"answered 429":     {Err: &probe.Error{Failure: probe.Failed, Detail: "it answered 429"}},
		"does not hold it": {Err: &probe.Error{Failure: probe.NotRecorded}},
		"not JSON":         {Text: "<html>"},
		"listed no disks":  {Text: `{"vmSize": "Standard_E8s_v3", "storageProfile": {}}`},
	} {
		m := azureVM("sdb", "sdc")
		m.mount(sapdata, m.lv("vg-lv", "striped 2 128 sdb 0 sdc 0"))
		m.fixed.Put(azure.MetadataProbe, "compute", reply)
		host := m.host(t, nil)
		expect(t, disksOf(host), "sda os -", "LUN 0 (sdb) data -", "LUN 1 (sdc) data -")
		expect(t, []string{layoutOf(host), string(host.Platform)}, "2x64 sdb sdc", "azure")
		expectGaps(t, host, why)
	}
}

func TestAttachment(t *testing.T) {
	m := azureVM("sdb")
	m.set(azure.MetadataProbe, "compute", `{"vmSize": "x", "storageProfile": {"dataDisks": [{"lun": "0", "caching": "none",
		"diskSizeGB": "", "writeAcceleratorEnabled": "", "opsPerSecondThrottle": "5000", "bytesPerSecondThrottle": "200000000",
		"managedDisk": {"storageAccountType": "UltraSSD_LRS"}}]}}`)
	got := m.host(t, nil).Disk("sdb").Attachment.Value
	if got.Caching != stack.CacheNone || got.Size != units.TiB || got.WriteAccelerator.Known ||
		got.Provisioned != (units.Rate{IOPS: 5000, Throughput: 200 * units.MBps}) {
		t.Errorf("got %+v", got)
	}
}

// Whichever one reply is lost or garbled, nothing panics. A lost one makes no
// disk in use look unused, and puts no database file on the OS disk.
func TestEachReplyDamaged(t *testing.T) {
	m := azureVM("sdb", "sdc", "sdd", "sde", "sdf")
	m.mount(sapdata, thinVolume(m))
	m.mount("/hana/log/HN1/mnt00001", m.array("md0", "raid0", "sde", "sdf"))
	for name := range m.numbers {
		m.set(probe.DiskHead, "/dev/"+name, probe.HeadData)
	}
	m.host(t, nil)
	for _, id := range slices.Sorted(maps.Keys(m.evidence.Probes)) {
		replies := m.evidence.Probes[id]
		for argument, whole := range maps.Clone(replies) {
			for _, text := range []string{"", "-1", "link", "dir \nlink ..", strings.Repeat("9", 30), whole.Text[:len(whole.Text)/2]} {
				replies[argument] = probe.Reply{Text: text}
				for _, volume := range assemble.Host(collect.Linux(m.evidence, collect.Options{Vendors: app.Collectors})).Volumes {
					volume.Device.Stripes()
				}
			}
			delete(replies, argument)
			host := assemble.Host(collect.Linux(m.evidence, collect.Options{Vendors: app.Collectors}))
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
