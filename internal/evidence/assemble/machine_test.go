package assemble_test

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure"
)

// machine is a Linux host in memory: a probe.Source to which tests add disks,
// mounts and directories. What they do not add is absent.
type machine struct {
	fixed *probe.Evidence
	// nodes holds each path's answer to the Stat probe.
	nodes   map[string]string
	numbers map[string]string
	sysfs   map[string]string
	mounts  []string
	// closed holds the directories that cannot be looked into, and how they fail.
	closed map[string]probe.Failure
	// evidence is what the last collection recorded.
	evidence *probe.Evidence
}

const (
	block          = "/sys/class/block/"
	gen1OS         = "00000000-0000-8899-0000-000000000000"
	gen1Temp       = "00000000-0001-8899-0000-000000000000"
	gen2System     = "f8b3781a-1e82-4818-a1c3-63d806ec15bb"
	dataController = "f8b3781b-1e82-4818-a1c3-63d806ec15bb"
	diskSectors    = "2147483648" // 1 TiB
	cibFile        = "/var/lib/pacemaker/cib/cib.xml"
)

func bareMachine() *machine {
	m := &machine{
		fixed: probe.NewEvidence(time.Time{}), nodes: map[string]string{}, numbers: map[string]string{},
		sysfs: map[string]string{}, closed: map[string]probe.Failure{},
	}
	m.set(probe.Attribute, "/sys/class/dmi/id/chassis_asset_tag", "7783-7084-3265-9085-8269-3286-77")
	m.set(probe.OpenDevices, "/proc", "")
	m.metadata()
	return m
}

// azureVM is a generation 2 VM that boots from sda1. Each named disk is at the next LUN.
func azureVM(disks ...string) *machine {
	m := bareMachine()
	m.scsi("sda", gen2System, 0)
	m.mount("/", m.partition("sda", "sda1"))
	var luns []int
	for lun, name := range disks {
		m.scsi(name, dataController, lun)
		luns = append(luns, lun)
	}
	m.metadata(luns...)
	return m
}

func (m *machine) Probe(id probe.ID, argument string) (string, error) {
	if id == probe.Stat || id == probe.Entries || id == probe.Space {
		for dir, failure := range m.closed {
			if stack.Within(argument, dir) && (argument != dir || id == probe.Entries || failure == probe.TimedOut) {
				return "", &probe.Error{Failure: failure}
			}
		}
	}
	switch _, fixed := m.fixed.Probes[id][argument]; {
	case fixed:
		return m.fixed.Probe(id, argument)
	case id == probe.Stat && m.nodes[argument] != "":
		return m.nodes[argument], nil
	case id == probe.Entries && m.nodes[argument] == "dir":
		return m.entries(argument), nil
	default:
		return "", &probe.Error{Failure: probe.Absent}
	}
}

func (m *machine) entries(dir string) string {
	var lines []string
	files := 0
	for name, node := range m.nodes {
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

func (m *machine) set(id probe.ID, argument, text string) {
	m.fixed.Put(id, argument, probe.Reply{Text: text})
}

func (m *machine) addLine(id probe.ID, argument, line string) {
	text, _ := m.fixed.Probe(id, argument)
	m.set(id, argument, text+line+"\n")
}

func (m *machine) fail(id probe.ID, argument string, failure probe.Failure) {
	m.fixed.Put(id, argument, probe.Reply{Err: &probe.Error{Failure: failure}})
}

func (m *machine) dropRoot() {
	m.fail(probe.DMTable, "", probe.Denied)
	m.fail(probe.DMPools, "", probe.Denied)
	m.fail(probe.OpenDevices, "/proc", probe.Denied)
	for name := range m.numbers {
		m.fail(probe.DiskHead, "/dev/"+name, probe.Denied)
	}
}

func (m *machine) metadata(luns ...int) {
	var disks []string
	for _, lun := range luns {
		disks = append(disks, fmt.Sprintf(`{"lun": "%d", "name": "data%d", "caching": "None", "diskSizeGB": "1024",
			"managedDisk": {"storageAccountType": "Premium_LRS"}}`, lun, lun))
	}
	m.set(azure.MetadataProbe, "compute", `{"vmSize": "Standard_E8s_v3", "storageProfile":
		{"osDisk": {"name": "boot"}, "dataDisks": [`+strings.Join(disks, ",")+`]}}`)
}

func (m *machine) node(name, kind string) {
	for m.nodes[name] = kind; path.Dir(name) != "/"; {
		name = path.Dir(name)
		m.nodes[name] = "dir"
	}
}

func (m *machine) files(names ...string) {
	for _, name := range names {
		m.node(name, "file")
	}
}

func (m *machine) link(name, target string) { m.node(name, "link "+target) }

func (m *machine) device(name, parentDir string) string {
	m.numbers[name], m.sysfs[name] = fmt.Sprint("8:", len(m.numbers)), parentDir+"/"+name
	m.addLine(probe.SysfsEntries, path.Clean(block), name)
	m.set(probe.SysfsLink, block+name, "../../"+strings.TrimPrefix(m.sysfs[name], "/sys/"))
	m.set(probe.Attribute, block+name+"/dev", m.numbers[name])
	m.set(probe.Attribute, block+name+"/size", diskSectors)
	m.set(probe.DiskHead, "/dev/"+name, probe.HeadBlank)
	m.node("/dev/"+name, "block "+m.numbers[name]+" 0")
	return name
}

func (m *machine) scsi(name, controller string, lun int) string {
	bus := "/sys/devices/LNXSYSTM:00/LNXSYBUS:00/ACPI0004:00/VMBUS:00/" + cmp.Or(controller, "none")
	m.set(probe.Attribute, bus+"/device_id", "{"+controller+"}")
	m.set(probe.Attribute, block+name+"/device/queue_depth", "2048")
	return m.device(name, fmt.Sprintf("%s/host5/target5:0:0/5:0:0:%d/block", bus, lun))
}

func (m *machine) nvme(name, model string, namespace int) string {
	m.set(probe.Attribute, block+name+"/device/model", model)
	m.set(probe.Attribute, block+name+"/nsid", fmt.Sprint(namespace))
	m.set(probe.Attribute, block+name+"/queue/nr_requests", "255")
	return m.device(name, "/sys/devices/pci7870:00/7870:00:00.0/nvme/"+name[:5])
}

func (m *machine) partition(disk, name string) string { return m.device(name, m.sysfs[disk]) }

func (m *machine) virtual(name string, slaves ...string) string {
	m.set(probe.SysfsEntries, block+name+"/slaves", strings.Join(slaves, "\n"))
	return m.device(name, "/sys/devices/virtual/block")
}

// mapping adds a device-mapper device. Its table's lines name devices by their kernel names.
func (m *machine) mapping(name, owner string, table ...string) string {
	var slaves []string
	for _, line := range table {
		fields := strings.Fields(line)
		for i, field := range fields {
			if number, ok := m.numbers[field]; ok {
				fields[i], slaves = number, append(slaves, field)
			}
		}
		m.addLine(probe.DMTable, "", probe.ScrubDMTable(name+": 0 2048 "+strings.Join(fields, " ")))
	}
	slices.Sort(slaves)
	device := m.virtual(fmt.Sprint("dm-", len(m.numbers)), slices.Compact(slaves)...)
	m.set(probe.Attribute, block+device+"/dm/name", name)
	m.set(probe.Attribute, block+device+"/dm/uuid", owner+"-"+device)
	return device
}

func (m *machine) lv(name string, table ...string) string { return m.mapping(name, "LVM", table...) }

func (m *machine) array(name, level string, members ...string) string {
	for file, text := range map[string]string{
		"level": level, "chunk_size": "262144", "layout": "258", "raid_disks": fmt.Sprint(len(members)),
	} {
		m.set(probe.Attribute, block+name+"/md/"+file, text)
	}
	return m.virtual(name, members...)
}

func (m *machine) udevLink(link, device string) {
	m.addLine(probe.DeviceLinks, "/dev/disk", link+" "+device)
	m.link(link, "/dev/"+device)
}

func (m *machine) signature(device, content string) {
	m.addLine(probe.Udev, m.numbers[device], "E:ID_FS_TYPE="+content)
}

func (m *machine) mount(target, device string) {
	m.mountAs(target, m.numbers[device], "/", "xfs /dev/"+device)
}

func (m *machine) mountOther(target, typeAndSource string) {
	m.mountAs(target, fmt.Sprint("0:", len(m.mounts)), "/", typeAndSource)
}

func (m *machine) mountAs(target, number, root, typeAndSource string) {
	parent := len(m.mounts)
	for parent > 0 && !stack.Within(target, m.mounts[parent-1]) {
		parent--
	}
	m.mounts = append(m.mounts, target)
	m.addLine(probe.Mountinfo, "/proc/self/mountinfo",
		fmt.Sprintf("%d %d %s %s %s rw shared:1 - %s rw", len(m.mounts), parent, number, root, target, typeAndSource))
	m.set(probe.Space, target, "300 100")
	if target != "/" {
		m.node(target, "dir")
	}
}

type roles = map[string]stack.Role

// host collects the machine, and checks that its evidence file gives the same host.
func (m *machine) host(t *testing.T, configured roles) *stack.Host {
	t.Helper()
	options := collect.Options{Vendors: app.Collectors, Roles: configured}
	recorder := probe.NewRecorder(m, time.Now())
	live := assemble.Host(collect.Linux(recorder, options))
	file, err := recorder.Evidence.Encode()
	if err == nil {
		m.evidence, err = probe.Decode(file)
	}
	if err != nil {
		t.Fatal(err)
	}
	if replayed := assemble.Host(collect.Linux(m.evidence, options)); !reflect.DeepEqual(live, replayed) {
		t.Errorf("the replay differs:\n live %+v\nagain %+v", live, replayed)
	}
	return live
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// expectGaps wants one gap for each phrase, and no other.
func expectGaps(t *testing.T, host *stack.Host, phrases ...string) {
	t.Helper()
	if !slices.EqualFunc(host.Gaps, phrases, strings.Contains) {
		t.Errorf("got gaps %q, want them to say %q", host.Gaps, phrases)
	}
}
