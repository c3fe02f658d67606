package collect

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// pseudoDisk matches what nobody pays for, such as a generation 1 VM's floppy drive.
var pseudoDisk = regexp.MustCompile(`^(?:fd|loop|zram|nbd)\d+$`)

func (l *linux) disks(host *stack.Host) []stack.Disk {
	var secondPaths, underRoot, underVolumes []string
	for _, volume := range host.Volumes {
		if volume.FSType != "squashfs" {
			underVolumes = append(underVolumes, volume.Device.DiskNames()...)
		}
	}
	for _, paths := range l.devices.paths {
		secondPaths = append(secondPaths, paths[1:]...)
	}
	if root := host.Volume("/"); root != nil {
		underRoot = root.Device.DiskNames()
	}
	var disks []stack.Disk
	for _, device := range l.devices.all {
		if device.Kind != stack.WholeDisk || slices.Contains(secondPaths, device.Name) {
			continue
		}
		if pseudoDisk.MatchString(device.Name) && !slices.Contains(underVolumes, device.Name) {
			continue
		}
		disk := stack.Disk{
			Name: device.Name, Paths: l.devices.paths[device.Name], Size: device.Size,
			NVMe: strings.HasPrefix(device.Name, "nvme"), Kind: stack.DataDisk,
			LUN: stack.Missing[int]("no udev link, VMBus ID or NVMe namespace gives the LUN of " + device.Name),
		}
		if slices.Contains(underRoot, disk.Name) {
			disk.Kind = stack.OSDisk
		}
		if disk.NVMe {
			disk.QueueDepth = l.number(sysBlock + disk.Name + "/queue/nr_requests")
		} else {
			disk.QueueDepth = l.number(sysBlock + disk.Name + "/device/queue_depth")
		}
		sector := l.number(sysBlock + disk.Name + "/queue/logical_block_size")
		disk.SectorSize = stack.Fact[units.Bytes]{Value: units.Bytes(sector.Value), Known: sector.Known, Origin: sector.Origin}
		l.locate(&disk, host.VM != nil)
		disks = append(disks, disk)
	}
	forgetSharedLUNs(disks)
	stack.SortDisks(disks)
	return disks
}

// place is where Azure has put a disk.
type place struct {
	kind   stack.DiskKind
	lun    int
	origin string
}

// locate never goes by the order of sdX names, which changes between boots.
func (l *linux) locate(disk *stack.Disk, onAzure bool) {
	if strings.HasPrefix(disk.Name, "sr") {
		disk.Kind = stack.DVD
		return
	}
	if links := l.linksOf(disk); disk.Paths == nil {
		if i := slices.IndexFunc(links, pathLink.MatchString); i >= 0 {
			disk.PathLink = links[i]
		}
	}
	places := l.placesByLink(disk)
	if onAzure {
		places = append(places, l.placeByController(disk)...)
	}
	if len(places) == 0 {
		return
	}
	first := places[0]
	for _, other := range places[1:] {
		if other.kind != first.kind || other.lun != first.lun {
			disk.LUN, disk.Link = stack.Missing[int](first.origin+" and "+other.origin+" disagree on "+disk.Name), ""
			return
		}
	}
	disk.Kind = first.kind
	if first.kind == stack.DataDisk {
		disk.LUN = stack.Seen(first.lun, first.origin)
	}
}

// These are the links of WALinuxAgent, azure-vm-utils and cloud-init.
var (
	dataLink = regexp.MustCompile(`^/dev/disk/azure/(?:scsi[1-3]/lun|data/by-lun/)(\d{1,3})$`)
	osLink   = regexp.MustCompile(`^/dev/disk/(?:azure/root|azure/os|cloud/azure_root)$`)
	tempLink = regexp.MustCompile(`^/dev/disk/(?:azure/resource|azure/local/.+|cloud/azure_resource)$`)
)

// pathLink is made by systemd's own rules, which every host has.
var pathLink = regexp.MustCompile(`^/dev/disk/by-path/\S+-(?:nvme|vmbus-[0-9a-f]+-lun)-(\d{1,4})$`)

func (l *linux) placesByLink(disk *stack.Disk) []place {
	var places []place
	for _, link := range l.linksOf(disk) {
		found := place{origin: link}
		switch match := dataLink.FindStringSubmatch(link); {
		case match != nil:
			found.kind = stack.DataDisk
			found.lun, _ = strconv.Atoi(match[1])
		case osLink.MatchString(link):
			found.kind = stack.OSDisk
		case tempLink.MatchString(link):
			found.kind = stack.TempDisk
		default:
			continue
		}
		places, disk.Link = append(places, found), link
	}
	return places
}

// linksOf covers every path of a multipath disk, and its map.
func (l *linux) linksOf(disk *stack.Disk) []string {
	if disk.Paths == nil {
		return l.devices.links[disk.Name]
	}
	var links []string
	for _, device := range l.devices.all {
		if slices.Contains(disk.Paths, device.Name) ||
			device.Kind == stack.Multipath && slices.Contains(device.DiskNames(), disk.Name) {
			links = append(links, l.devices.links[device.Name]...)
		}
	}
	return links
}

var scsiAddress = regexp.MustCompile(`^(.+)/host\d+/target[\d:]+/\d+:\d+:\d+:(\d{1,3})/block/`)

func (l *linux) placeByController(disk *stack.Disk) []place {
	if disk.NVMe {
		return l.placeByNamespace(disk)
	}
	match := scsiAddress.FindStringSubmatch(l.devices.sysfsDir[disk.Name])
	if match == nil {
		return nil
	}
	lun, _ := strconv.Atoi(match[2])
	id := strings.ToLower(strings.TrimPrefix(l.attribute(path.Join(match[1], "device_id")), "{"))
	origin := "VMBus controller " + id[:min(len(id), 13)]
	switch controller, _, _ := strings.Cut(id, "-"); {
	case strings.HasPrefix(id, "00000000-0000-"), controller == "f8b3781a" && lun == 0:
		return []place{{kind: stack.OSDisk, origin: origin}}
	case strings.HasPrefix(id, "00000000-0001-"), controller == "f8b3781a" && lun == 1:
		return []place{{kind: stack.TempDisk, origin: origin}}
	case controller == "f8b3781b", controller == "f8b3781c", controller == "f8b3781d":
		return []place{{stack.DataDisk, lun, origin}}
	default:
		return nil
	}
}

func (l *linux) placeByNamespace(disk *stack.Disk) []place {
	model := l.attribute(sysBlock + disk.Name + "/device/model")
	if strings.HasPrefix(model, "Microsoft NVMe Direct Disk") {
		return []place{{kind: stack.TempDisk, origin: model}}
	}
	namespace := l.number(sysBlock + disk.Name + "/nsid")
	if match := pathLink.FindStringSubmatch(disk.PathLink); match != nil && !namespace.Known {
		number, _ := strconv.Atoi(match[1])
		namespace = stack.Seen(number, disk.PathLink)
	}
	switch {
	case model != "MSFT NVMe Accelerator v1.0", namespace.Value < 1:
		return nil
	case namespace.Value == 1:
		return []place{{kind: stack.OSDisk, origin: namespace.Origin}}
	default:
		return []place{{stack.DataDisk, namespace.Value - stack.FirstDataNamespace, namespace.Origin}}
	}
}

// forgetSharedLUNs keeps one disk's settings from being put on another.
func forgetSharedLUNs(disks []stack.Disk) {
	names := map[int][]string{}
	for _, disk := range disks {
		if disk.LUN.Known {
			names[disk.LUN.Value] = append(names[disk.LUN.Value], disk.Name)
		}
	}
	for i, disk := range disks {
		if rivals := names[disk.LUN.Value]; disk.LUN.Known && len(rivals) > 1 {
			disks[i].LUN = stack.Missing[int](strings.Join(rivals, " and ") + " both claim LUN " + strconv.Itoa(disk.LUN.Value))
		}
	}
}
