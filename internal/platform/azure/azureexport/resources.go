package azureexport

import (
	"cmp"
	"fmt"
	"net"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// Disk is a managed disk as its own resource. It knows no LUN and no cache mode.
type Disk struct {
	azurevm.Attachment
	// ManagedBy is the ID of the VM that holds it.
	ManagedBy  string
	IsOS       bool
	Generation stack.Fact[azurevm.Generation]
	// Unattached disks have no VM, and a Reserved one's is deallocated.
	Unattached, Reserved bool
	// Replica is true of a disk that Site Recovery keeps.
	Replica bool
	Traits  azurevm.Trait
	// Keeper is as stack.Attachment has it.
	Keeper string
}

func readDisk(o object) Disk {
	creation, state := o.child("creationdata"), strings.ToLower(o.text("diskstate"))
	disk := Disk{
		Attachment: azurevm.Attachment{
			Name: o.text("name"), ID: o.text("id"), Size: readSize(o), Tier: o.text("tier"),
			SKU: readSKU(cmp.Or(o.child("sku").text("name"), o.text("sku", "accounttype"))), Provisioned: readProvisioned(o),
			SectorSize: units.Bytes(creation.number(1<<16, "logicalsectorsize")), Shared: o.number(1e3, "maxshares") > 1,
		},
		ManagedBy: o.text("managedby"), IsOS: o.text("ostype") != "", Reserved: state == "reserved", Generation: readGeneration(o),
	}
	disk.Name = cmp.Or(disk.Name, ParseID(disk.ID).Name)
	disk.PerformancePlus, _ = creation.truth("performanceplus")
	disk.Unattached = state == "unattached" || state == "" && disk.ManagedBy == "" && o.has("managedby")
	disk.Replica = disk.ManagedBy == "" && isReplica(disk.Name, readTags(o))
	disk.Traits, disk.Keeper = diskTraits(o), keeperOf(disk.Name, readTags(o))
	return disk
}

// NIC is a network interface as its own resource.
type NIC struct {
	azurevm.Interface
	// VM is the ID of the VM that holds it.
	ID, VM string
	// Known is false if a query has dropped whether it is accelerated.
	Known bool
}

func readNIC(o object) NIC {
	nic := NIC{ID: o.text("id"), VM: o.child("virtualmachine").text("id")}
	nic.Name = cmp.Or(o.text("name"), ParseID(nic.ID).Name, o.text("macaddress"), "an unnamed interface")
	if mac, err := net.ParseMAC(o.text("macaddress")); err == nil {
		nic.MAC = mac.String()
	}
	const setting = "enableacceleratednetworking"
	nic.Accelerated, nic.Known = o.truth(setting)
	nic.Known = nic.Known || o[setting] == nil && o.has(setting, "provisioningstate")
	return nic
}

func (e *Export) addSize(o object) error {
	name := o.text("name")
	if !strings.EqualFold(cmp.Or(o.text("resourcetype"), "virtualMachines"), "virtualMachines") || !sizeName.MatchString(name) {
		e.others++
		return nil
	}
	if isCutOff(o["capabilities"]) {
		return fmt.Errorf("size %.80q: its capabilities were cut off: export again with ConvertTo-Json -Depth 10", name)
	}
	can := object{}
	for _, capability := range o.children("capabilities") {
		can[strings.ToLower(capability.text("name"))] = capability["value"]
	}
	rate := func(iops, bytes string) units.Rate {
		return units.Rate{IOPS: units.IOPS(can.number(1e9, iops)), Throughput: units.Throughput(can.number(1e12, bytes))}
	}
	controllers := strings.ToLower(can.text("diskcontrollertypes"))
	size := catalog.VMSize{
		Name: name, VCPUs: int(can.number(1e5, "vcpusavailable", "vcpus")), MaxDataDisks: int(can.number(maxLUN, "maxdatadiskcount")),
		Memory: units.Bytes(can.number(1e6, "memorygb") * float64(units.GiB)), CacheSize: units.Bytes(can.number(1e15, "cacheddiskbytes")),
		Remote:                catalog.RemoteLimits{Uncached: rate("uncacheddiskiops", "uncacheddiskbytespersecond")},
		Cached:                rate("combinedtempdiskandcachediops", "combinedtempdiskandcachedreadbytespersecond"),
		WriteAcceleratorDisks: int(can.number(maxLUN, "maxwriteacceleratordisksallowed")),
		SCSI:                  strings.Contains(controllers, "scsi"), NVMe: strings.Contains(controllers, "nvme"),
	}
	if offered, ok := can.truth("acceleratednetworkingenabled"); offered {
		size.AcceleratedNetworking = catalog.SupportYes
	} else if ok {
		size.AcceleratedNetworking = catalog.SupportNo
	}
	if generations := strings.ToLower(can.text("hypervgenerations")); generations != "" {
		takes := map[bool]catalog.Support{true: catalog.SupportYes, false: catalog.SupportNo}
		size.Generation1, size.Generation2 = takes[strings.Contains(generations, "v1")], takes[strings.Contains(generations, "v2")]
	}
	e.Sizes = append(e.Sizes, size)
	return nil
}
