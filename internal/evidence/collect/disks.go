package collect

import (
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/lazy"
	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// pseudoDisk matches what nobody pays for, such as a generation 1 VM's floppy drive.
var pseudoDisk = lazy.Compile(`^(?:fd|loop|zram|nbd)\d+$`)

func (in *Inspection) disks(host *stack.Host, cloud *Cloud) []stack.Disk {
	var secondPaths, underRoot, underVolumes []string
	for _, volume := range host.Volumes {
		if volume.FSType != "squashfs" {
			underVolumes = append(underVolumes, volume.Device.DiskNames()...)
		}
	}
	for _, paths := range in.devices.paths {
		secondPaths = append(secondPaths, paths[1:]...)
	}
	if root := host.Volume("/"); root != nil {
		underRoot = root.Device.DiskNames()
	}
	whole := lists.Filter(in.devices.all, func(device *stack.Device) bool {
		return device.Kind == stack.WholeDisk && !slices.Contains(secondPaths, device.Name)
	})
	disks := slices.Grow([]stack.Disk(nil), len(whole))
	for _, device := range whole {
		if pseudoDisk.MatchString(device.Name) && !slices.Contains(underVolumes, device.Name) {
			continue
		}
		disk := stack.Disk{
			Name: device.Name, Paths: in.devices.paths[device.Name], Size: device.Size,
			NVMe: strings.HasPrefix(device.Name, "nvme"), Kind: stack.DataDisk,
			LUN: stack.Missing[int]("no udev link, VMBus ID or NVMe namespace gives the LUN of " + device.Name),
		}
		if slices.Contains(underRoot, disk.Name) {
			disk.Kind = stack.OSDisk
		}
		if disk.NVMe {
			disk.QueueDepth = in.Number(SysBlock + disk.Name + "/queue/nr_requests")
		} else {
			disk.QueueDepth = in.Number(SysBlock + disk.Name + "/device/queue_depth")
		}
		sector := in.Number(SysBlock + disk.Name + "/queue/logical_block_size")
		disk.SectorSize = stack.Fact[units.Bytes]{Value: units.Bytes(sector.Value), Known: sector.Known, Origin: sector.Origin}
		in.locate(&disk, cloud)
		disks = append(disks, disk)
	}
	forgetSharedLUNs(disks)
	stack.SortDisks(disks)
	return disks
}

// DiskPlace is where a platform has put a disk.
type DiskPlace struct {
	Kind stack.DiskKind
	LUN  int
	// ID is the cloud's, and takes the place of LUN.
	ID     string
	Origin string
}

// SysfsDir is a disk's directory under /sys/devices, whose path shows its controller.
func (in *Inspection) SysfsDir(disk *stack.Disk) string { return in.devices.sysfsDir[disk.Name] }

// locate never goes by the order of sdX names, which changes between boots.
func (in *Inspection) locate(disk *stack.Disk, cloud *Cloud) {
	if strings.HasPrefix(disk.Name, "sr") {
		disk.Kind = stack.DVD
		return
	}
	if links := in.LinksOf(disk); disk.Paths == nil {
		if i := slices.IndexFunc(links, isPathLink); i >= 0 {
			disk.PathLink = links[i]
		}
	}
	var places []DiskPlace
	for _, link := range in.LinksOf(disk) {
		for _, platform := range in.options.Vendors.Platforms {
			if platform.PlaceByLink == nil {
				continue
			}
			if place, ok := platform.PlaceByLink(link); ok {
				places, disk.Link = append(places, place), link
			}
		}
	}
	if cloud != nil && cloud.PlaceByController != nil {
		places = append(places, cloud.PlaceByController(in, disk)...)
	} else if disk.NVMe {
		places = append(places, in.placesBySerial(disk)...)
	}
	if len(places) == 0 {
		return
	}
	first := places[0]
	for _, other := range places[1:] {
		if other.Kind != first.Kind || other.LUN != first.LUN || other.ID != first.ID {
			disk.LUN, disk.Link = stack.Missing[int](first.Origin+" and "+other.Origin+" disagree on "+disk.Name), ""
			return
		}
	}
	if disk.ID = first.ID; disk.ID != "" {
		return
	}
	disk.Kind = first.Kind
	if first.Kind == stack.DataDisk {
		disk.LUN = stack.Seen(first.LUN, first.Origin)
	}
}

func (in *Inspection) placesBySerial(disk *stack.Disk) (places []DiskPlace) {
	model, serial := in.Attribute(SysBlock+disk.Name+"/device/model"), in.Attribute(SysBlock+disk.Name+"/device/serial")
	for _, platform := range in.options.Vendors.Platforms {
		if platform.PlaceBySerial == nil {
			continue
		}
		if place, ok := platform.PlaceBySerial(model, serial); ok {
			places = append(places, place)
		}
	}
	return places
}

// pathLink is made by systemd's own rules, which every host has.
var pathLink = lazy.Compile(`^/dev/disk/by-path/\S+-(?:nvme|vmbus-[0-9a-f]+-lun)-\d{1,4}$`)

// isPathLink spares most links the pattern, which is slow to fail.
func isPathLink(link string) bool {
	return (strings.Contains(link, "-nvme-") || strings.Contains(link, "-vmbus-")) && pathLink.MatchString(link)
}

// LinksOf covers every path of a multipath disk, and its map.
func (in *Inspection) LinksOf(disk *stack.Disk) []string {
	if disk.Paths == nil {
		return in.devices.links[disk.Name]
	}
	var links []string
	for _, device := range in.devices.all {
		if slices.Contains(disk.Paths, device.Name) ||
			device.Kind == stack.Multipath && slices.Contains(device.DiskNames(), disk.Name) {
			links = append(links, in.devices.links[device.Name]...)
		}
	}
	return links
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
