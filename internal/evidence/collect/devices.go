package collect

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/dmtable"
	"sapwood/internal/evidence/parse/keyvalue"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// SysBlock is where the kernel shows block devices.
const SysBlock = "/sys/class/block/"

// deviceGraph holds every block device with its layers.
type deviceGraph struct {
	all      []*stack.Device
	byName   map[string]*stack.Device
	byNumber map[string]*stack.Device
	// byPath also knows udev's links, and fstab's UUID= and LABEL= forms.
	byPath map[string]*stack.Device
	// sysfsDir is each device's real directory, which shows its controller.
	sysfsDir map[string]string
	// links are udev's links of each device, by kernel name.
	links map[string][]string
	// paths lists all paths of a multipath disk under the first one's name.
	paths map[string][]string
	// indexed is true if udev's links by UUID were seen, so that a UUID that
	// byPath lacks is on no device.
	indexed bool
	// unnumbered were listed, but had no device number.
	unnumbered []string
	// tangled is true if some device has lost its layers.
	tangled bool
}

func (in *Inspection) readDevices() *deviceGraph {
	listing, err := in.Probe(probe.SysfsEntries, path.Clean(SysBlock))
	if err != nil {
		in.Gap("No disk is shown, since %s.", Unreadable(path.Clean(SysBlock), err))
	}
	names := splitLines(listing)
	count := len(names)
	g := &deviceGraph{
		byName: make(map[string]*stack.Device, count), byNumber: make(map[string]*stack.Device, count), byPath: make(map[string]*stack.Device, 5*count),
		sysfsDir: make(map[string]string, count), links: make(map[string][]string, count), paths: map[string][]string{},
	}
	for _, name := range names {
		in.addDevice(g, name)
	}
	g.forgetSharedUUIDs()
	in.readLinks(g)

	mapper := in.readMapper(g)
	for _, device := range g.all {
		switch parent := g.byName[path.Base(path.Dir(g.sysfsDir[device.Name]))]; {
		case parent != nil:
			device.Kind, device.Origin = stack.Partition, SysBlock+device.Name
			device.Segments = []stack.Segment{linearSegment(device.Size, parent)}
		case strings.HasPrefix(device.Name, "dm-"):
			in.describeMapping(g, device, mapper)
		case strings.HasPrefix(device.Name, "md"):
			in.describeArray(g, device)
		case strings.HasPrefix(g.sysfsDir[device.Name], "/sys/devices/virtual/block/"):
			in.describeOtherLayer(g, device)
		}
	}
	in.cutTangles(g)
	return g
}

func (in *Inspection) addDevice(g *deviceGraph, name string) {
	number := in.Attribute(SysBlock + name + "/dev")
	if !dmtable.IsDeviceNumber(number) { // gone since the listing, or a hidden NVMe path
		g.unnumbered = append(g.unnumbered, name)
		return
	}
	if strings.HasPrefix(name, "ram") {
		return
	}
	sectors, _ := strconv.ParseUint(in.Attribute(SysBlock+name+"/size"), 10, 53)
	if sectors == 0 && strings.HasPrefix(name, "loop") {
		return
	}
	udev, _ := in.Probe(probe.Udev, number)
	device := &stack.Device{
		Name: name, Path: "/dev/" + name, Kind: stack.WholeDisk, Size: units.Bytes(sectors) * units.Sector,
		// Copies, so that the device does not keep all of udev's record.
		Content: strings.Clone(keyvalue.Lookup(udev, "E:ID_FS_TYPE")), UUID: strings.Clone(keyvalue.Lookup(udev, "E:ID_FS_UUID")),
	}
	if link, err := in.Probe(probe.SysfsLink, SysBlock+name); err == nil {
		g.sysfsDir[name] = path.Join(SysBlock, link)
	}
	g.all = append(g.all, device)
	g.byName[name], g.byNumber[number], g.byPath[device.Path] = device, device, device
	if device.UUID != "" {
		g.byPath["/dev/disk/by-uuid/"+device.UUID] = device
	}
}

// addVanishedGap lists the disks once more, after all else has been read.
func (in *Inspection) addVanishedGap() {
	listing, err := in.Probe(probe.SysfsEntries, "/sys/block")
	if err != nil {
		return
	}
	names, present := slices.Clone(in.devices.unnumbered), splitLines(listing)
	for _, device := range in.devices.all {
		if device.Kind == stack.WholeDisk {
			names = append(names, device.Name)
		}
	}
	if gone := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(present, name) }); len(gone) > 0 {
		in.Gap("%s vanished while the host was read, so what is said of it may be out of date. See dmesg, and run sapwood again.", strings.Join(gone, ", "))
	}
}

// forgetSharedUUIDs keeps a fix from naming a UUID that a snapshot or clone has too.
func (g *deviceGraph) forgetSharedUUIDs() {
	count := make(map[string]int, len(g.all))
	for _, device := range g.all {
		count[device.UUID]++
	}
	for _, device := range g.all {
		if count[device.UUID] > 1 {
			device.UUID = ""
		}
	}
}

func (in *Inspection) readLinks(g *deviceGraph) {
	for _, dir := range []string{"/dev/disk", "/dev/md"} {
		for _, line := range in.Lines(probe.DeviceLinks, dir) {
			link, name, _ := strings.Cut(line, " ")
			if device := g.byName[name]; device != nil {
				link = strings.Clone(link) // else one link keeps the listing of all
				g.byPath[link] = device
				g.links[name] = append(g.links[name], link)
				g.indexed = g.indexed || strings.HasPrefix(link, "/dev/disk/by-uuid/")
			}
		}
	}
}

func (in *Inspection) slaves(g *deviceGraph, device *stack.Device) []*stack.Device {
	var slaves []*stack.Device
	for _, name := range in.Lines(probe.SysfsEntries, SysBlock+device.Name+"/slaves") {
		if slave := g.byName[name]; slave != nil {
			slaves = append(slaves, slave)
		}
	}
	return slaves
}

// setHelpers makes a helper of each slave that holds none of the device's data.
func setHelpers(device *stack.Device, slaves []*stack.Device) {
	members := device.Members()
	device.Helpers = slices.DeleteFunc(slices.Clone(slaves), func(slave *stack.Device) bool {
		return slices.Contains(members, slave)
	})
}

// describeOtherLayer covers drivers such as DRBD and bcache, which look like disks.
func (in *Inspection) describeOtherLayer(g *deviceGraph, device *stack.Device) {
	if slaves := in.slaves(g, device); len(slaves) > 0 {
		device.Kind, device.Origin = stack.OtherDevice, "sapwood does not model the driver of "+device.Path
		device.Segments = []stack.Segment{{Layout: stack.UnknownLayout, Length: device.Size, Members: slaves}}
	}
}

// No real stack comes near these bounds, which keep every walk over it short.
const (
	maxLayers = 16
	maxRoutes = 100_000
)

// cutTangles guards against damaged evidence: it forgets what lies under a
// device that is stacked on itself, or beyond the bounds.
func (in *Inspection) cutTangles(g *deviceGraph) {
	type extent struct{ layers, routes int }
	extents := make(map[*stack.Device]extent, len(g.all))
	var measure func(*stack.Device) extent
	measure = func(device *stack.Device) extent {
		if known, ok := extents[device]; ok {
			return known
		}
		extents[device] = extent{layers: maxLayers} // what a loop back to here finds
		below := slices.Clone(device.Helpers)
		for _, segment := range device.Segments {
			below = append(below, segment.Members...)
		}
		total := extent{1, 1}
		for _, member := range below {
			part := measure(member)
			total = extent{max(total.layers, part.layers+1), min(total.routes+part.routes, maxRoutes+1)}
		}
		if total.layers > maxLayers || total.routes > maxRoutes {
			device.Segments, device.Helpers, total, g.tangled = nil, nil, extent{1, 1}, true
			in.Gap("Some disks under volumes are unknown, since devices are stacked in a loop, over %d deep or in over %d pieces.",
				maxLayers, maxRoutes)
		}
		extents[device] = total
		return total
	}
	for _, device := range g.all {
		measure(device)
	}
}

func linearSegment(length units.Bytes, member *stack.Device) stack.Segment {
	return stack.Segment{Layout: stack.Linear, Type: "linear", Length: length, Width: 1, Members: []*stack.Device{member}}
}

// raidSegment describes a RAID level of md or device-mapper over slots members,
// some of which may be missing.
func raidSegment(level string, slots, copies int, chunk units.Bytes) stack.Segment {
	segment := stack.Segment{Type: level, Layout: stack.Parity}
	switch level {
	case "striped", "raid0":
		segment.Layout, segment.Width = stack.Striped, slots
	case "mirror", "raid1":
		segment.Layout, segment.Width = stack.Mirrored, 1
	case "raid10":
		segment.Layout, segment.Width = stack.Mirrored, slots/max(copies, 1)
		if copies < 2 {
			segment.Width = 0
		}
	case "raid4", "raid5":
		segment.Width = slots - 1
	case "raid6":
		segment.Width = slots - 2
	}
	if segment.Width < 1 || segment.Width > 1 && chunk <= 0 {
		return stack.Segment{Type: level, Layout: stack.UnknownLayout}
	}
	if segment.Width > 1 {
		segment.Chunk = chunk
	}
	return segment
}
