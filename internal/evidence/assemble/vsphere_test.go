package assemble_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/vsphere/vsphereexport"
	"sapwood/internal/platform/vsphere/vspherevm"
)

const (
	productUUID = "/sys/class/dmi/id/product_uuid"
	vmUUID      = "42010203-0405-0607-0809-0a0b0c0d0e0f"
)

var recordedAt = time.Date(2026, 12, 1, 9, 30, 0, 0, time.UTC)

// vmwareGuest has the system on sda, the log on sdb and data on sdc, each of
// 1 TiB. Linux has numbered the controllers otherwise than vSphere.
func vmwareGuest(withWWNs bool) *collecttest.Machine {
	m := collecttest.Bare()
	m.Set(probe.Attribute, "/sys/class/dmi/id/chassis_asset_tag", "No Asset Tag")
	m.Set(probe.Attribute, "/sys/class/dmi/id/sys_vendor", "VMware, Inc.")
	m.Set(probe.Attribute, productUUID, "03020142-0504-0706-0809-0A0B0C0D0E0F") // in the firmware's byte order
	m.Set(probe.Attribute, "/proc/sys/kernel/hostname", "hana01")
	for i, name := range []string{"sda", "sdb", "sdc"} {
		m.Device(name, fmt.Sprintf("/sys/devices/pci0000:00/0000:00:1%[1]d.0/host%[1]d/target%[1]d:0:0/%[1]d:0:0:0/block", i))
		m.Set(probe.Attribute, fmt.Sprintf("/sys/class/scsi_host/host%d/proc_name", i), "vmw_pvscsi")
		if withWWNs {
			m.UdevLink(fmt.Sprint("/dev/disk/by-id/wwn-0x6000c29000000000000000000000000", []int{0, 2, 1}[i]), name)
		}
	}
	m.Mount("/", m.Partition("sda", "sda1"))
	m.Mount("/hana/log", m.LV("vg_log-lv", "linear sdb 2048"))
	m.Mount("/hana/data", m.LV("vg_data-lv", "linear sdc 2048"))
	m.Files("/hana/data/HN1/mnt00001/f", "/hana/log/HN1/mnt00001/f")
	return m
}

func guestFacts(m *collecttest.Machine) collect.Facts {
	facts := collect.Linux(m, collect.Options{Vendors: app.Collectors})
	facts.Source = stack.Source{Input: "guest.json", Collected: recordedAt}
	return facts
}

// virtualHANA is vmwareGuest as vSphere sees it.
func virtualHANA() vsphereexport.VM {
	vm := vsphereexport.VM{ID: "vm-1", Name: "HANA production", BIOSUUID: vmUUID, HostName: "hana01.example.com"}
	for i, policy := range []string{"system", "data", "log"} {
		vm.Controllers = append(vm.Controllers, vsphereexport.Controller{Key: 1000 + i, Bus: i, Type: "ParaVirtualSCSIController"})
		vm.Disks = append(vm.Disks, vsphereexport.Disk{Key: 2000 + 16*i, Label: policy, Controller: 1000 + i, Size: units.TiB,
			UUID: fmt.Sprint("6000C290-0000-0000-0000-00000000000", i), File: fmt.Sprintf("[ds] x/hana01_%d.vmdk", i), Policy: &policy})
	}
	return vm
}

func logPolicy(failures string) []vsphereexport.Policy {
	return []vsphereexport.Policy{{ID: "log", Name: "log", Rules: []vsphereexport.Capability{{ID: "hostFailuresToTolerate", Value: failures}}}}
}

func recordingOf(vms ...vsphereexport.VM) collect.Facts {
	facts := exportOf(vsphereexport.Inventory{Format: vsphereexport.Format, VMs: vms, Policies: logPolicy("1")})
	facts.Source.Input = "vsphere.json"
	return facts
}

func inventoryIn(facts collect.Facts) *vsphereexport.Inventory {
	return facts.Payload.(*vsphereexport.Inventory)
}

func exportOf(inventory vsphereexport.Inventory) collect.Facts {
	return collect.Facts{View: collect.Outside, Payload: &inventory, Source: stack.Source{Input: "export.json", Collected: recordedAt}}
}

// pairs lists each host as NAME: DEVICE=LABEL ...
func pairs(inputs ...collect.Facts) []string {
	var lines []string
	for _, host := range app.Joiner.Landscape(inputs) {
		line := host.Name + ":"
		for _, disk := range vspherevm.Of(host).Disks.Value {
			if disk.Device != "" {
				line += " " + disk.Device + "=" + disk.Label
			}
		}
		lines = append(lines, line)
	}
	return lines
}

const allMatched = "hana01: sda=system sdc=data sdb=log"

func TestAVMJoinsItsGuest(t *testing.T) {
	withoutRoot := func(m *collecttest.Machine) *collecttest.Machine {
		m.Fail(probe.Attribute, productUUID, probe.Denied)
		return m
	}
	namesake, clone, copied := virtualHANA(), virtualHANA(), virtualHANA()
	namesake.BIOSUUID = "42010203-0405-0607-0809-ffffffffffff"
	clone.Name, clone.HostName, clone.BIOSUUID = "clone", "hana02", namesake.BIOSUUID
	copied.Name, copied.ID = "copy", "vm-2"
	for name, test := range map[string]struct {
		guest *collecttest.Machine
		vms   []vsphereexport.VM
		want  []string
	}{
		"by BIOS UUID":                 {vmwareGuest(true), []vsphereexport.VM{clone, virtualHANA()}, []string{allMatched, "clone:"}},
		"by its disks without root":    {withoutRoot(vmwareGuest(true)), []vsphereexport.VM{clone, virtualHANA()}, []string{allMatched, "clone:"}},
		"not a clone of another name":  {withoutRoot(vmwareGuest(true)), []vsphereexport.VM{clone}, []string{"hana01:", "clone:"}},
		"not a namesake":               {vmwareGuest(true), []vsphereexport.VM{namesake}, []string{"hana01:", "HANA production:"}},
		"neither of two equal copies":  {vmwareGuest(true), []vsphereexport.VM{copied, virtualHANA()}, []string{"hana01:", "copy:", "HANA production:"}},
		"no guess between equal disks": {vmwareGuest(false), []vsphereexport.VM{virtualHANA()}, []string{"hana01:"}},
	} {
		t.Run(name, func(t *testing.T) {
			collecttest.Expect(t, pairs(recordingOf(test.vms...), guestFacts(test.guest)), test.want...)
		})
	}
}

func TestDisksWithoutUUIDsMatchBySizeAndController(t *testing.T) {
	m, vm := vmwareGuest(false), virtualHANA()
	m.Set(probe.Attribute, collecttest.Block+"sda/size", "2097152")
	vm.Disks[0].Size = units.GiB
	host := app.Joiner.Landscape([]collect.Facts{guestFacts(m), recordingOf(vm)})[0]
	if !slices.ContainsFunc(host.Gaps, func(gap string) bool { return strings.Contains(gap, "matched to sdb, sdc. Set disk.EnableUUID") }) {
		t.Errorf("the gaps are %q", host.Gaps)
	}
	// A second disk shows which controller is which.
	m.Device("sdd", "/sys/devices/pci0000:00/0000:00:12.0/host2/target2:0:1/2:0:1:0/block")
	vm.Disks = append(vm.Disks, vsphereexport.Disk{Key: 2017, Label: "more", Controller: 1001, Unit: 1, Size: units.TiB})
	collecttest.Expect(t, pairs(guestFacts(m), recordingOf(vm)), allMatched+" sdd=more")

	m.Fail(probe.Attribute, productUUID, probe.Denied)
	host = app.Joiner.Landscape([]collect.Facts{guestFacts(m), recordingOf(vm)})[0]
	if !slices.ContainsFunc(host.Gaps, func(gap string) bool { return strings.HasPrefix(gap, "No UUID shows") }) {
		t.Errorf("a join by name and sizes is not disclosed: %q", host.Gaps)
	}
}

func TestTheNewestPolicyCounts(t *testing.T) {
	failures := func(inputs ...collect.Facts) stack.Fact[int] {
		hosts := app.Joiner.Landscape(append(inputs, guestFacts(vmwareGuest(true))))
		if len(hosts) != 1 {
			t.Fatalf("got %d hosts", len(hosts))
		}
		return vspherevm.Of(hosts[0]).VirtualDisk("sdb").Policy.Value.Failures
	}
	exported := exportOf(vsphereexport.Inventory{VMs: []vsphereexport.VM{virtualHANA()}, Policies: logPolicy("1")})
	for name, first := range map[string]collect.Facts{"recordings": recordingOf(virtualHANA()), "exports": exported} {
		second := first
		second.Payload = new(*inventoryIn(first))
		inventoryIn(second).Policies = logPolicy("0")
		if got := failures(first, second); got.Known {
			t.Errorf("%s of one age disagree, yet give %+v", name, got)
		}
		second.Source.Collected = recordedAt.Add(time.Hour)
		if got := failures(first, second); !stack.Is(got, 0) {
			t.Errorf("the newer of two %s gives %+v", name, got)
		}
	}
}

func TestAListingNeverGuessesItsVM(t *testing.T) {
	devices := func(file string) collect.Facts {
		vm := vsphereexport.VM{Disks: []vsphereexport.Disk{{Key: 2000, File: "[ds] x/" + file + ".vmdk"}}}
		return exportOf(vsphereexport.Inventory{VMs: []vsphereexport.VM{vm}})
	}
	listing := exportOf(vsphereexport.Inventory{Listings: []vsphereexport.VM{{ID: "vm-7", Disks: []vsphereexport.Disk{{Key: 2000, Policy: new("")}}}}})
	collecttest.Expect(t, pairs(devices("one"), listing), "one:")
	collecttest.Expect(t, pairs(devices("one"), devices("two"), listing), "one:", "two:", "vm-7:")
}

func TestTheClusterThatStoresADisk(t *testing.T) {
	vm := vsphereexport.VM{Cluster: "compute", Disks: []vsphereexport.Disk{{Datastore: "ds"}}}
	own := vsphereexport.Cluster{ID: "compute", Name: "compute", Datastores: []string{"ds"}}
	remote := vsphereexport.Cluster{ID: "storage", Name: "storage", VSANUUID: "52aa-01", ESA: new(true), Datastores: []string{"ds"}}
	for name, test := range map[string]struct {
		version  string
		clusters []vsphereexport.Cluster
		want     vspherevm.Architecture
	}{
		"vSphere 7 has no ESA":     {"7.0.3.0", []vsphereexport.Cluster{own}, vspherevm.OSA},
		"vSphere 8 must say which": {"8.0.2.0", []vsphereexport.Cluster{own}, ""},
		"a mounted datastore":      {"8.0.2.0", []vsphereexport.Cluster{own, remote}, vspherevm.ESA},
	} {
		facts := recordingOf(vm)
		inventoryIn(facts).APIVersion, inventoryIn(facts).Clusters = test.version, test.clusters
		inventoryIn(facts).Datastores = []vsphereexport.Datastore{{ID: "ds", Type: "vsan", URL: "ds:///vmfs/volumes/vsan:52-aa01/"}}
		if got := vspherevm.Of(app.Joiner.Host(facts)).Disks.Value[0].Cluster.Architecture; got.Value != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnOddHostStateIsUnknown(t *testing.T) {
	for state, want := range map[string]string{"connected": "true []", "notResponding": "true [esx1]", "": "false []", "asleep": "false []"} {
		facts := recordingOf(vsphereexport.VM{Cluster: "c", Disks: make([]vsphereexport.Disk, 1)})
		inventoryIn(facts).Clusters = []vsphereexport.Cluster{{ID: "c", Hosts: []vsphereexport.Host{{Name: "esx1", State: state}}}}
		if got := vspherevm.Of(app.Joiner.Host(facts)).Disks.Value[0].Cluster.Disconnected; fmt.Sprint(got.Known, " ", got.Value) != want {
			t.Errorf("%q gives %+v", state, got)
		}
	}
}

func BenchmarkJoining400GuestsTo2000VMs(b *testing.B) {
	var inputs []collect.Facts
	vms := make([]vsphereexport.VM, 2000)
	for i := range vms {
		vms[i] = virtualHANA() // all keep their template's disk UUIDs, the worst case
		vms[i].HostName, vms[i].BIOSUUID = fmt.Sprint("host", i), fmt.Sprintf("42010203-0405-0607-0809-%012d", i)
		if i < 400 {
			m := vmwareGuest(true)
			m.Set(probe.Attribute, productUUID, vms[i].BIOSUUID)
			m.Set(probe.Attribute, "/proc/sys/kernel/hostname", vms[i].HostName)
			inputs = append(inputs, guestFacts(m))
		}
	}
	inputs = append(inputs, recordingOf(vms...))
	for b.Loop() {
		if hosts := app.Joiner.Landscape(inputs); len(hosts) != len(vms) {
			b.Fatalf("got %d hosts", len(hosts))
		}
	}
}
