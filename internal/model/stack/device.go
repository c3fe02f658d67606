package stack

import (
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
)

// DeviceKind is the layer that a block device belongs to.
type DeviceKind string

// The kinds of block device.
const (
	WholeDisk     DeviceKind = "disk"
	Partition     DeviceKind = "partition"
	LogicalVolume DeviceKind = "lvm"
	MDArray       DeviceKind = "md"
	Multipath     DeviceKind = "multipath"
	Crypt         DeviceKind = "crypt"
	OtherDevice   DeviceKind = "device"
)

// Device is a block device with all that lies below it. Its methods accept nil.
type Device struct {
	// Name is the kernel's, such as dm-3. A WholeDisk's is also its Disk's.
	Name string
	// Path is the name under /dev that people use.
	Path string
	Kind DeviceKind
	Size units.Bytes
	// Group and LV name a LogicalVolume.
	Group, LV string
	// Content is what udev found on the device, such as xfs or LVM2_member.
	Content string
	// UUID is the file system's; it is empty if another device has the same.
	UUID     string
	Segments []Segment
	// Helpers hold a layer's metadata or cache, and none of its data stripes.
	Helpers []*Device
	// Pool is set on a thin pool.
	Pool *Fact[PoolUsage]
	// Degraded is known for a mirror or RAID that lacks a copy, and says what it has in its place.
	Degraded Fact[string]
	// Origin says where the segments were seen.
	Origin string
}

// Layout is how a segment spreads its blocks over its members.
type Layout string

// The layouts.
const (
	Linear  Layout = "linear"
	Striped Layout = "striped"
	// Mirrored covers RAID 1, and RAID 10 where Width is above 1.
	Mirrored Layout = "mirrored"
	// Parity covers RAID 4, 5 and 6.
	Parity        Layout = "parity"
	UnknownLayout Layout = "unknown"
)

// Segment is a stretch of a device with one layout.
type Segment struct {
	Layout Layout
	// Type is the layer's own word, such as raid5 or thin.
	Type   string
	Length units.Bytes
	// Width counts the members that hold distinct data.
	Width int
	// Copies is set where a volume manager keeps several of each block.
	Copies int
	// Chunk is the stripe size, where Width is above 1.
	Chunk   units.Bytes
	Members []*Device
	// Unplaced is true of an UnknownLayout whose Width and Chunk are known, but not on which of Members it lies.
	Unplaced bool
}

// PoolUsage is how full a thin pool is, each share from 0 to 1.
type PoolUsage struct {
	Data, Metadata float64
	// Stopped is true once the pool refuses new writes.
	Stopped bool
}

// Members returns the devices directly below that hold data, each once.
func (d *Device) Members() []*Device {
	if d == nil {
		return nil
	}
	var members []*Device
	for _, segment := range d.Segments {
		members = lists.AppendNew(members, segment.Members...)
	}
	return members
}

// Layers returns the device and all below it that holds its data, top first.
func (d *Device) Layers() []*Device { return d.reach(make([]*Device, 0, 8), false) }

func (d *Device) reach(found []*Device, helpersToo bool) []*Device {
	if d == nil {
		return nil
	}
	found = append(found, d)
	for i := 0; i < len(found); i++ {
		for j := range found[i].Segments {
			found = lists.AppendNew(found, found[i].Segments[j].Members...)
		}
		if helpersToo {
			found = lists.AppendNew(found, found[i].Helpers...)
		}
	}
	return found
}

// Layer returns the topmost device of a kind, or nil.
func (d *Device) Layer(kind DeviceKind) *Device {
	for _, layer := range d.Layers() {
		if layer.Kind == kind {
			return layer
		}
	}
	return nil
}

// DiskNames names the disks that hold the device's data.
func (d *Device) DiskNames() []string { return d.diskNames(nil, false) }

// NeededDiskNames adds the disks of its Helpers to DiskNames.
func (d *Device) NeededDiskNames() []string { return d.diskNames(nil, true) }

func (d *Device) diskNames(names []string, helpersToo bool) []string {
	layers := d.reach(make([]*Device, 0, 32), helpersToo)
	for i, device := range layers {
		if device.Kind == WholeDisk {
			names = append(slices.Grow(names, len(layers)-i), device.Name)
		}
	}
	return names
}

// Stripe is how wide a stretch of a device is striped, all layers together.
type Stripe struct {
	Width int
	// Chunk is the topmost stripe size, or 0 if nothing is striped.
	Chunk units.Bytes
}

// Stripes returns each distinct striping that occurs on the device, narrowest first.
func (d *Device) Stripes() Fact[[]Stripe] {
	if d == nil {
		return Missing[[]Stripe]("no block device was found behind the mount")
	}
	if d.Kind == WholeDisk {
		return Seen([]Stripe{{Width: 1}}, "the list of block devices")
	}
	if len(d.Segments) == 0 {
		return Missing[[]Stripe]("nothing shows what lies under " + d.Path)
	}
	result := Seen[[]Stripe](nil, d.Origin)
	for _, segment := range d.Segments {
		stripes := segment.stripes(d.Origin)
		if !stripes.Known {
			return stripes
		}
		if len(result.Value) == 0 {
			result.Origin = stripes.Origin
		}
		result.Value = append(result.Value, stripes.Value...)
	}
	slices.SortFunc(result.Value, func(a, b Stripe) int {
		if a.Width != b.Width {
			return a.Width - b.Width
		}
		return int(a.Chunk - b.Chunk)
	})
	result.Value = slices.Compact(result.Value)
	return result
}

func (s Segment) stripes(origin string) Fact[[]Stripe] {
	if s.Unplaced {
		return Seen([]Stripe{{Width: s.Width, Chunk: s.Chunk}}, origin)
	}
	if s.Layout == UnknownLayout || len(s.Members) == 0 {
		return Missing[[]Stripe](origin)
	}
	var below []Stripe
	for _, member := range s.Members {
		stripes := member.Stripes()
		if !stripes.Known {
			return stripes
		}
		if s.Width == 1 && stripes.Value[0].Width > 1 {
			origin = stripes.Origin
		}
		below = append(below, stripes.Value...)
	}
	if s.Width == 1 {
		return Seen(below, origin)
	}
	disks := make([]string, 0, 16)
	for _, member := range s.Members {
		disks = member.diskNames(disks, false)
	}
	// Two partitions of one disk are one disk, however they are striped.
	slices.Sort(disks)
	narrowest := slices.MinFunc(below, func(a, b Stripe) int { return a.Width - b.Width })
	width := min(s.Width*narrowest.Width, len(slices.Compact(disks)))
	if width <= 1 {
		return Seen([]Stripe{{Width: 1}}, origin)
	}
	return Seen([]Stripe{{Width: width, Chunk: s.Chunk}}, origin)
}
