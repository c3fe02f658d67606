package collect

import (
	"regexp"
	"strconv"
	"strings"

	"sapwood/internal/evidence/parse/keyvalue"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// addGuest reads what joins a VMware guest's disks to vSphere's.
func (l *linux) addGuest(host *stack.Host) {
	if host.Platform != stack.VMware {
		return
	}
	host.VSphere = &stack.VSphereVM{
		Disks: stack.Missing[[]stack.VirtualDisk](`a guest cannot see its datastore or policy: check it together with the output of "sapwood collect --vsphere"`),
		Guest: map[string]stack.GuestDisk{},
	}
	for i := range host.Disks {
		if disk := &host.Disks[i]; disk.Kind != stack.DVD {
			host.VSphere.Guest[disk.Name] = l.guestDisk(disk)
		}
	}
	for _, setting := range []stack.Setting{stack.PVSCSIQueueDepth, stack.PVSCSIRingPages} {
		host.Tuning.Settings[setting] = l.setting(setting)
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

func (l *linux) guestDisk(disk *stack.Disk) stack.GuestDisk {
	var guest stack.GuestDisk
	udev, _ := l.source.Probe(probe.Udev, l.attribute(sysBlock+disk.Name+"/dev"))
	for _, name := range append([]string{keyvalue.Lookup(udev, "E:ID_SERIAL")}, l.linksOf(disk)...) {
		if match := wwnName.FindStringSubmatch(strings.ToLower(name)); match != nil {
			guest.WWN = match[1]
		}
	}
	dir := l.devices.sysfsDir[disk.Name]
	if match := scsiTarget.FindStringSubmatch(dir); match != nil {
		guest.Controller = stack.Controller{Name: match[1], Kind: drivers[l.attribute("/sys/class/scsi_host/"+match[1]+"/proc_name")]}
		// SAS and ATA number their targets as they find them, not by vSphere's unit.
		if target, err := strconv.Atoi(match[2]); err == nil && !strings.Contains(dir, "/end_device-") && !strings.Contains(dir, "/ata") {
			guest.Target = stack.Seen(target, sysBlock+disk.Name)
		}
	} else if disk.NVMe {
		guest.Controller = stack.Controller{Name: nvmeAdapter.FindString(disk.Name), Kind: stack.VirtualNVMe}
	}
	return guest
}
