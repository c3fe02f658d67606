package collect_test

import (
	"cmp"
	"fmt"
	"testing"

	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure"
)

func ownersOf(host *stack.Host) []string {
	var lines []string
	for _, volume := range host.Volumes[1:] {
		owner := cmp.Or(string(volume.Owner.Value), "none")
		if !volume.Owner.Known {
			owner = "unknown"
		}
		lines = append(lines, volume.Mount+": "+owner)
	}
	return lines
}

func TestOwners(t *testing.T) {
	m := withMounts("/cluster", "/my-unit")
	m.Link("/alias", "cluster")
	m.Set(probe.Cluster, collecttest.CIBFile, `[{"agent": "Filesystem", "name": "directory", "value": "/alias/"}]`)
	m.Set(probe.MountUnits, "/etc/systemd/system", `my\x2dunit.mount`)
	m.MountOther("/direct", "autofs /etc/auto.direct")
	m.MountOther("/direct", "nfs filer:/a")
	m.MountOther("/direct/by-hand", "nfs filer:/b")
	m.MountOther("/indirect", "autofs /etc/auto.sap")
	m.MountOther("/indirect/key", "nfs filer:/c")
	collecttest.Expect(t, ownersOf(hostOf(t, m, nil)), "/cluster: Pacemaker", "/direct: autofs", "/direct/by-hand: none",
		"/indirect/key: autofs", "/my-unit: a systemd unit")
}

func TestOwnersWithoutRoot(t *testing.T) {
	m := withMounts(sapdata)
	m.Fail(probe.Cluster, collecttest.CIBFile, probe.Denied)
	collecttest.Expect(t, ownersOf(hostOf(t, m, nil)), sapdata+": none")

	m.Files("/etc/corosync/corosync.conf")
	host := hostOf(t, m, nil)
	collecttest.Expect(t, ownersOf(host), sapdata+": unknown")
	collecttest.ExpectGaps(t, host, "Pacemaker owns are unknown")
}

func TestFstabDevices(t *testing.T) {
	m := withMounts("/a")
	lv := m.LV("vg--sap-lv", "linear sdb 0")
	m.UdevLink("/dev/disk/by-uuid/1234", "sdb")
	m.UdevLink(`/dev/disk/by-label/sap\x20\x24data`, "sdb")
	m.Link("/alias", "a")
	m.Set(probe.Fstab, "/etc/fstab", probe.ScrubFstab(`# a comment
UUID="1234" /alias/ xfs defaults
LABEL=sap\040$data /b xfs defaults
/dev/vg-sap/lv /c xfs defaults
/dev/mapper/vg--sap-lv none swap sw
UUID=9999 /d xfs defaults
filer:/x /e nfs defaults`))
	var got []string
	for _, entry := range hostOf(t, m, nil).Fstab.Value {
		device := "unknown"
		if entry.Device.Known {
			device = cmp.Or(entry.Device.Value, &stack.Device{Name: "none"}).Name
		}
		got = append(got, fmt.Sprint(entry.Line, " ", entry.Mount, " ", device))
	}
	collecttest.Expect(t, got, "2 /a sdb", "3 /b sdb", "4 /c "+lv, "5 swap "+lv, "6 /d none", "7 /e unknown")
}

func TestClonedUUIDIsNotOffered(t *testing.T) {
	m := withMounts("/a", "/clone", "/other")
	for disk, uuid := range map[string]string{"sdb": "1234", "sdc": "1234", "sdd": "5678"} {
		m.Set(probe.Udev, m.Numbers[disk], "E:ID_FS_UUID="+uuid)
	}
	host := hostOf(t, m, nil)
	collecttest.Expect(t, []string{host.Volume("/a").Device.UUID, host.Volume("/other").Device.UUID}, "", "5678")
}

func claimsOf(host *stack.Host) []string {
	var lines []string
	for _, disk := range host.Disks[1:] {
		claim := cmp.Or(disk.Claim.Value.By, "unused")
		if !disk.Claim.Known {
			claim = "unknown"
		} else if disk.Claim.Value.Idle {
			claim = "idle, " + claim
		}
		lines = append(lines, disk.Name+": "+claim)
	}
	return lines
}

func TestClaims(t *testing.T) {
	const sbd, asm = "the cluster, for fencing (SBD)", "Oracle ASM"
	head := func(head string) func(*collecttest.Machine) {
		return func(m *collecttest.Machine) { m.Set(probe.DiskHead, "/dev/sdb", head) }
	}
	for _, c := range []struct {
		name        string
		use         func(*collecttest.Machine)
		want        string
		withoutRoot bool
	}{
		{"blank", func(m *collecttest.Machine) { m.Set(probe.OpenDevices, "/proc", "sdb multipathd") }, "unused", false},
		{"mounted", func(m *collecttest.Machine) { m.Mount("/a", m.LV("vg-lv", "linear sdb 0")) }, "a mounted file system", true},
		{"swap", func(m *collecttest.Machine) {
			m.Set(probe.Attribute, "/proc/swaps", "Filename\tType\n/dev/"+m.Partition("sdb", "sdb1")+"   partition\t8\t0\t-2")
		}, "swap", true},
		{"SBD in sysconfig", func(m *collecttest.Machine) {
			m.UdevLink("/dev/disk/by-id/scsi-36001", "sdb")
			m.Set(probe.Settings, "/etc/sysconfig/sbd", `SBD_DEVICE="/dev/disk/by-id/gone;/dev/disk/by-id/scsi-36001"`)
		}, sbd, true},
		{"SBD in the CIB", func(m *collecttest.Machine) {
			m.Set(probe.Cluster, collecttest.CIBFile, `[{"agent": "fence_sbd", "name": "devices", "value": "/dev/sdx,/dev/sdb"}]`)
		}, sbd, true},
		{"SBD by its header", head(probe.HeadSBD), sbd, false},
		{"ASM on a partition", func(m *collecttest.Machine) { m.Signature(m.Partition("sdb", "sdb1"), "oracleasm") }, asm, true},
		{"ASM by its header", head("asm"), asm, false},
		{"shared", func(m *collecttest.Machine) {
			m.Set(azure.MetadataProbe, "compute", `{"vmSize": "x", "storageProfile": {"dataDisks": [{"lun": "0", "isSharedDisk": "true"}]}}`)
		}, "other VMs too, as a shared disk", true},
		{"raw, linked", func(m *collecttest.Machine) { m.Link(sapdata+"/raw1", "/dev/"+m.LV("vg-raw", "linear sdb 0")) }, "a database, as a raw device", true},
		{"raw, open", func(m *collecttest.Machine) {
			m.Set(probe.OpenDevices, "/proc", m.LV("vg-raw", "linear sdb 0")+" dataserver")
		}, "a database, as a raw device", false},
		{"open", func(m *collecttest.Machine) { m.Set(probe.OpenDevices, "/proc", "sdb dd") }, "the process dd, as a raw device", false},
		{"raw, owned", func(m *collecttest.Machine) { m.Node("/dev/sdb", "block "+m.Numbers["sdb"]+" 1001") }, "user 1001, who owns /dev/sdb as a raw device", true},
		{"raw, stopped", head(probe.HeadData), "idle, data without a signature, as a raw database device has", false},
		{"unmounted", func(m *collecttest.Machine) { m.Signature("sdb", "xfs") }, "idle, a signature of xfs", false},
		{"an XFS log device", func(m *collecttest.Machine) { m.Signature("sdb", "xfs_external_log") }, "unknown", false},
		{"mounts unread", func(m *collecttest.Machine) { m.Fail(probe.Mountinfo, "/proc/self/mountinfo", probe.NotRecorded) }, "unknown", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := collecttest.AzureVM("sdb")
			c.use(m)
			collecttest.Expect(t, claimsOf(hostOf(t, m, nil)), "sdb: "+c.want)
			if m.DropRoot(); !c.withoutRoot {
				c.want = "unknown"
			}
			collecttest.Expect(t, claimsOf(hostOf(t, m, nil)), "sdb: "+c.want)
		})
	}
}
