package vsphere

import (
	"regexp"
	"strconv"
	"strings"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/keyvalue"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

var collector = collect.Platform{
	Detect: func(in *collect.Inspection) bool {
		return strings.HasPrefix(in.Attribute(collect.SystemVendor), "VMware")
	},
	Finish: addGuest,
}

// addGuest reads what joins a VMware guest's disks to vSphere's.
func addGuest(in *collect.Inspection, host *stack.Host) {
	host.VSphere = &stack.VSphereVM{
		Disks: stack.Missing[[]stack.VirtualDisk](`a guest cannot see its datastore or policy: check it together with the output of "sapwood collect --vsphere"`),
		Guest: map[string]stack.GuestDisk{},
	}
	for i := range host.Disks {
		if disk := &host.Disks[i]; disk.Kind != stack.DVD {
			host.VSphere.Guest[disk.Name] = guestDisk(in, disk)
		}
	}
	for _, setting := range []stack.Setting{stack.PVSCSIQueueDepth, stack.PVSCSIRingPages} {
		host.Tuning.Settings[setting] = in.Setting(setting)
	}
}

var (
	wwnName     = regexp.MustCompile(`(?:^3|/wwn-0x|/scsi-3)([0-9a-f]{32})$`)
	scsiTarget  = regexp.MustCompile(`/(host\d+)/(?:[^/]+/)*target\d+:\d+:(\d+)/`)
	nvmeAdapter = regexp.MustCompile(`^nvme\d+`)
	drivers     = map[string]stack.ControllerKind{
		"vmw_pvscsi": stack.PVSCSI, "mptspi": stack.LSILogic, "mptsas": stack.LSILogic,
		"BusLogic": stack.BusLogic, "ahci": stack.SATA, "ata_piix": stack.IDE,
	}
)

func guestDisk(in *collect.Inspection, disk *stack.Disk) stack.GuestDisk {
	var guest stack.GuestDisk
	udev, _ := in.Probe(probe.Udev, in.Attribute(collect.SysBlock+disk.Name+"/dev"))
	for _, name := range append([]string{keyvalue.Lookup(udev, "E:ID_SERIAL")}, in.LinksOf(disk)...) {
		if match := wwnName.FindStringSubmatch(strings.ToLower(name)); match != nil {
			guest.WWN = match[1]
		}
	}
	dir := in.SysfsDir(disk)
	if match := scsiTarget.FindStringSubmatch(dir); match != nil {
		guest.Controller = stack.Controller{Name: match[1], Kind: drivers[in.Attribute("/sys/class/scsi_host/"+match[1]+"/proc_name")]}
		// SAS and ATA number their targets as they find them, not by vSphere's unit.
		if target, err := strconv.Atoi(match[2]); err == nil && !strings.Contains(dir, "/end_device-") && !strings.Contains(dir, "/ata") {
			guest.Target = stack.Seen(target, collect.SysBlock+disk.Name)
		}
	} else if disk.NVMe {
		guest.Controller = stack.Controller{Name: nvmeAdapter.FindString(disk.Name), Kind: stack.VirtualNVMe}
	}
	return guest
}
