// Package collecttest is a Linux host in memory, for the tests of all that collects one.
package collecttest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// Machine is a Linux host in memory: a probe.Source to which tests add disks,
// mounts and directories. What they do not add is absent.
type Machine struct {
	Fixed *probe.Evidence
	// Nodes holds each path's answer to the Stat probe.
	Nodes   map[string]string
	Numbers map[string]string
	Sysfs   map[string]string
	Mounts  []string
	// Closed holds the directories that cannot be looked into, and how they fail.
	Closed map[string]probe.Failure
	// Evidence is what the last collection recorded.
	Evidence *probe.Evidence
}

// Places and IDs on the machine.
const (
	Block          = "/sys/class/block/"
	Gen1OS         = "00000000-0000-8899-0000-000000000000"
	Gen1Temp       = "00000000-0001-8899-0000-000000000000"
	Gen2System     = "f8b3781a-1e82-4818-a1c3-63d806ec15bb"
	DataController = "f8b3781b-1e82-4818-a1c3-63d806ec15bb"
	DiskSectors    = "2147483648" // 1 TiB
	CIBFile        = "/var/lib/pacemaker/cib/cib.xml"
)

// Bare has the asset tag and metadata of an Azure VM, and no disk.
func Bare() *Machine {
	m := &Machine{
		Fixed: probe.NewEvidence(time.Time{}), Nodes: map[string]string{}, Numbers: map[string]string{},
		Sysfs: map[string]string{}, Closed: map[string]probe.Failure{},
	}
	m.Set(probe.Attribute, "/sys/class/dmi/id/chassis_asset_tag", "7783-7084-3265-9085-8269-3286-77")
	m.Set(probe.OpenDevices, "/proc", "")
	m.Metadata()
	return m
}

// AzureVM is a generation 2 VM that boots from sda1. Each named disk is at the next LUN.
func AzureVM(disks ...string) *Machine {
	m := Bare()
	m.SCSI("sda", Gen2System, 0)
	m.Mount("/", m.Partition("sda", "sda1"))
	var luns []int
	for lun, name := range disks {
		m.SCSI(name, DataController, lun)
		luns = append(luns, lun)
	}
	m.Metadata(luns...)
	return m
}

// Probe implements probe.Source.
func (m *Machine) Probe(id probe.ID, argument string) (string, error) {
	if id == probe.Stat || id == probe.Entries || id == probe.Space {
		for dir, failure := range m.Closed {
			if stack.Within(argument, dir) && (argument != dir || id == probe.Entries || failure == probe.TimedOut) {
				return "", &probe.Error{Failure: failure}
			}
		}
	}
	switch _, fixed := m.Fixed.Probes[id][argument]; {
	case fixed:
		return m.Fixed.Probe(id, argument)
	case id == probe.Stat && m.Nodes[argument] != "":
		return m.Nodes[argument], nil
	case id == probe.Entries && m.Nodes[argument] == "dir":
		return m.entries(argument), nil
	default:
		return "", &probe.Error{Failure: probe.Absent}
	}
}

func (m *Machine) entries(dir string) string {
	var lines []string
	files := 0
	for name, node := range m.Nodes {
		switch {
		case path.Dir(name) != dir:
		case node == "file":
			files++
		case node == "dir":
			lines = append(lines, "dir "+path.Base(name))
		default:
			lines = append(lines, "link "+path.Base(name))
		}
	}
	slices.Sort(lines)
	return strings.Join(append(lines, fmt.Sprint("files ", files)), "\n")
}

// Set fixes the answer to a probe.
func (m *Machine) Set(id probe.ID, argument, text string) {
	m.Fixed.Put(id, argument, probe.Reply{Text: text})
}

// AddLine adds to the answer to a probe.
func (m *Machine) AddLine(id probe.ID, argument, line string) {
	text, _ := m.Fixed.Probe(id, argument)
	m.Set(id, argument, text+line+"\n")
}

// Fail makes a probe fail.
func (m *Machine) Fail(id probe.ID, argument string, failure probe.Failure) {
	m.Fixed.Put(id, argument, probe.Reply{Err: &probe.Error{Failure: failure}})
}

// DropRoot denies what only root may see.
func (m *Machine) DropRoot() {
	m.Fail(probe.DMTable, "", probe.Denied)
	m.Fail(probe.DMPools, "", probe.Denied)
	m.Fail(probe.OpenDevices, "/proc", probe.Denied)
	for name := range m.Numbers {
		m.Fail(probe.DiskHead, "/dev/"+name, probe.Denied)
	}
}

// Metadata lists a Premium SSD at each LUN.
func (m *Machine) Metadata(luns ...int) {
	var disks []string
	for _, lun := range luns {
		disks = append(disks, fmt.Sprintf(`{"lun": "%d", "name": "data%d", "caching": "None", "diskSizeGB": "1024",
			"managedDisk": {"storageAccountType": "Premium_LRS"}}`, lun, lun))
	}
	m.Set("azure-metadata", "compute", `{"vmSize": "Standard_E8s_v3", "storageProfile":
		{"osDisk": {"name": "boot"}, "dataDisks": [`+strings.Join(disks, ",")+`]}}`)
}

// Node adds a path with its answer to Stat, and the directories above it.
func (m *Machine) Node(name, kind string) {
	for m.Nodes[name] = kind; path.Dir(name) != "/"; {
		name = path.Dir(name)
		m.Nodes[name] = "dir"
	}
}

// Files adds plain files.
func (m *Machine) Files(names ...string) {
	for _, name := range names {
		m.Node(name, "file")
	}
}

// Link adds a symbolic link.
func (m *Machine) Link(name, target string) { m.Node(name, "link "+target) }

// Device adds a block device below a directory of sysfs.
func (m *Machine) Device(name, parentDir string) string {
	m.Numbers[name], m.Sysfs[name] = fmt.Sprint("8:", len(m.Numbers)), parentDir+"/"+name
	m.AddLine(probe.SysfsEntries, path.Clean(Block), name)
	m.Set(probe.SysfsLink, Block+name, "../../"+strings.TrimPrefix(m.Sysfs[name], "/sys/"))
	m.Set(probe.Attribute, Block+name+"/dev", m.Numbers[name])
	m.Set(probe.Attribute, Block+name+"/size", DiskSectors)
	m.Set(probe.DiskHead, "/dev/"+name, probe.HeadBlank)
	m.Node("/dev/"+name, "block "+m.Numbers[name]+" 0")
	return name
}

// SCSI adds a disk on a VMBus controller.
func (m *Machine) SCSI(name, controller string, lun int) string {
	bus := "/sys/devices/LNXSYSTM:00/LNXSYBUS:00/ACPI0004:00/VMBUS:00/" + cmp.Or(controller, "none")
	m.Set(probe.Attribute, bus+"/device_id", "{"+controller+"}")
	m.Set(probe.Attribute, Block+name+"/device/queue_depth", "2048")
	return m.Device(name, fmt.Sprintf("%s/host5/target5:0:0/5:0:0:%d/block", bus, lun))
}

// NVMe adds a namespace.
func (m *Machine) NVMe(name, model string, namespace int) string {
	m.Set(probe.Attribute, Block+name+"/device/model", model)
	m.Set(probe.Attribute, Block+name+"/nsid", fmt.Sprint(namespace))
	m.Set(probe.Attribute, Block+name+"/queue/nr_requests", "255")
	return m.Device(name, "/sys/devices/pci7870:00/7870:00:00.0/nvme/"+name[:5])
}

// Partition adds one to a disk.
func (m *Machine) Partition(disk, name string) string { return m.Device(name, m.Sysfs[disk]) }

// Virtual adds a device over others.
func (m *Machine) Virtual(name string, slaves ...string) string {
	m.Set(probe.SysfsEntries, Block+name+"/slaves", strings.Join(slaves, "\n"))
	return m.Device(name, "/sys/devices/virtual/block")
}

// Mapping adds a device-mapper device. Its table's lines name devices by their kernel names.
func (m *Machine) Mapping(name, owner string, table ...string) string {
	var slaves []string
	for _, line := range table {
		fields := strings.Fields(line)
		for i, field := range fields {
			if number, ok := m.Numbers[field]; ok {
				fields[i], slaves = number, append(slaves, field)
			}
		}
		m.AddLine(probe.DMTable, "", probe.ScrubDMTable(name+": 0 2048 "+strings.Join(fields, " ")))
	}
	slices.Sort(slaves)
	device := m.Virtual(fmt.Sprint("dm-", len(m.Numbers)), slices.Compact(slaves)...)
	m.Set(probe.Attribute, Block+device+"/dm/name", name)
	m.Set(probe.Attribute, Block+device+"/dm/uuid", owner+"-"+device)
	return device
}

// LV adds a logical volume.
func (m *Machine) LV(name string, table ...string) string { return m.Mapping(name, "LVM", table...) }

// Array adds an md array.
func (m *Machine) Array(name, level string, members ...string) string {
	for file, text := range map[string]string{
		"level": level, "chunk_size": "262144", "layout": "258", "raid_disks": fmt.Sprint(len(members)),
	} {
		m.Set(probe.Attribute, Block+name+"/md/"+file, text)
	}
	return m.Virtual(name, members...)
}

// UdevLink adds a link to a device.
func (m *Machine) UdevLink(link, device string) {
	m.AddLine(probe.DeviceLinks, "/dev/disk", link+" "+device)
	m.Link(link, "/dev/"+device)
}

// Signature sets what udev finds on a device.
func (m *Machine) Signature(device, content string) {
	m.AddLine(probe.Udev, m.Numbers[device], "E:ID_FS_TYPE="+content)
}

// Mount mounts a device as xfs.
func (m *Machine) Mount(target, device string) {
	m.MountAs(target, m.Numbers[device], "/", "xfs /dev/"+device)
}

// MountOther mounts what has no block device.
func (m *Machine) MountOther(target, typeAndSource string) {
	m.MountAs(target, fmt.Sprint("0:", len(m.Mounts)), "/", typeAndSource)
}

// MountAs adds a line to mountinfo.
func (m *Machine) MountAs(target, number, root, typeAndSource string) {
	parent := len(m.Mounts)
	for parent > 0 && !stack.Within(target, m.Mounts[parent-1]) {
		parent--
	}
	m.Mounts = append(m.Mounts, target)
	m.AddLine(probe.Mountinfo, "/proc/self/mountinfo",
		fmt.Sprintf("%d %d %s %s %s rw shared:1 - %s rw", len(m.Mounts), parent, number, root, target, typeAndSource))
	m.Set(probe.Space, target, "300 100")
	if target != "/" {
		m.Node(target, "dir")
	}
}

// Expect compares lines.
func Expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// ExpectGaps wants one gap for each phrase, and no other.
func ExpectGaps(t *testing.T, host *stack.Host, phrases ...string) {
	t.Helper()
	if !slices.EqualFunc(host.Gaps, phrases, strings.Contains) {
		t.Errorf("got gaps %q, want them to say %q", host.Gaps, phrases)
	}
}
