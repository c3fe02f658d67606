package paste

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/listed"
	"sapwood/internal/evidence/parse/dmtable"
	"sapwood/internal/evidence/parse/linux"
	"sapwood/internal/model/stack"
)

// addLVM keeps for each volume the listing that shows most of it.
func (l *linuxHost) addLVM(tables map[string][]dmtable.Target) {
	groups, counts := map[string][]*listed.Device{}, map[string]int{}
	for _, o := range l.outputs {
		rows := map[string][]linux.LVM{}
		for _, row := range o.lvm {
			physical := l.devices.At(row.Physical)
			if counts[row.Group] = max(counts[row.Group], row.PhysicalCount); physical != nil {
				listed.Fill(&physical.Content, "LVM2_member")
				listed.Fill(&physical.Size, row.PhysicalSize)
				groups[row.Group] = lists.AppendNew(groups[row.Group], physical)
			}
			if volume := l.volumeOf(row); volume != nil {
				listed.Fill(&volume.Size, row.Size)
				l.degraded[volume.Path()] = l.degraded[volume.Path()] || row.Degraded
				rows[volume.Path()] = append(rows[volume.Path()], row)
				if members := lists.Map(row.Devices, func(name string) *listed.Device { return l.memberOf(row, name) }); tables[path.Base(volume.Path())] == nil {
					volume.Slaves = append(volume.Slaves, lists.Filter(append(members, physical), func(d *listed.Device) bool { return d != nil })...)
				}
			}
		}
		for name, segments := range rows {
			if detail(segments[0]) > detail(append(l.segments[name], linux.LVM{})[0]) {
				l.segments[name] = segments
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.segments)) {
		volume, segments := l.devices.At(name), l.segments[name]
		if len(volume.Slaves) == 0 && tables[path.Base(name)] == nil && !segments[0].Layered {
			volume.Slaves = forcedMembers(volume, segments, groups[segments[0].Group], counts[segments[0].Group])
		}
	}
}

// volumeOf is nil for a row about no volume. One whose group is not named may still be the only one of its name.
func (l *linuxHost) volumeOf(row linux.LVM) *listed.Device {
	if row.Volume == "" && (len(row.Devices) == 0 || row.Physical != "") {
		return nil
	}
	if row.Group == "" {
		namesakes := lists.Filter(l.devices.All, func(d *listed.Device) bool {
			_, volume := dmtable.SplitLVName(path.Base(d.Path()))
			return volume == row.Volume && volume != ""
		})
		if len(namesakes) == 1 {
			return namesakes[0]
		}
	}
	return l.devices.Volume(cmp.Or(row.Group, "unnamed"), cmp.Or(row.Volume, "unnamed"))
}

func (l *linuxHost) memberOf(row linux.LVM, name string) *listed.Device {
	if row.Layered { // its devices may hold metadata, or lie under a further mapping
		return nil
	}
	return l.devices.At(name)
}

func detail(row linux.LVM) int {
	switch {
	case len(row.Devices) > 0 && (row.Stripes == 1 || row.Chunk > 0):
		return 4
	case row.Stripes == 1 || row.Chunk > 0:
		return 3
	case row.Stripes > 0:
		return 2
	default:
		return 1
	}
}

// forcedMembers returns all of a group's physical volumes if a volume cannot do without any.
func forcedMembers(volume *listed.Device, segments []linux.LVM, group []*listed.Device, count int) []*listed.Device {
	if len(group) == 0 || count > len(group) {
		return nil
	}
	var all, smallest units.Bytes = 0, group[0].Size
	for _, physical := range group {
		all, smallest = all+physical.Size, min(smallest, physical.Size)
	}
	if len(group) == 1 && segments[0].Stripes <= 1 || smallest > 0 && volume.Size > all-smallest+all/100 ||
		slices.ContainsFunc(segments, func(segment linux.LVM) bool { return segment.Stripes == len(group) }) {
		return group
	}
	return nil
}

// amendLayer puts LVM's segments where no table of device-mapper has given any.
func (l *linuxHost) amendLayer(device *stack.Device) {
	rows := l.segments[device.Path]
	if len(rows) > 0 && device.Pool != nil || device.Pool != nil && strings.HasSuffix(device.Path, "-tpool") {
		device.Pool = new(stack.Missing[stack.PoolUsage]("the text does not show how full the thin pool is"))
		if pool := l.segments[strings.TrimSuffix(device.Path, "-tpool")]; len(pool) > 0 && pool[0].Metadata > 0 {
			device.Pool = new(stack.Seen(stack.PoolUsage{Data: pool[0].Data, Metadata: pool[0].Metadata}, "lvs"))
		}
	}
	isUnknown := slices.ContainsFunc(device.Segments, func(segment stack.Segment) bool {
		return segment.Layout == stack.UnknownLayout || len(segment.Members) == 0
	})
	switch {
	case device.Kind == stack.WholeDisk, device.Origin == "dmsetup table", device.Origin == byLVM:
		return
	case isUnknown && lists.All(device.Segments, func(segment stack.Segment) bool { return segment.Type == "striped" && segment.Width > 1 }):
		for i := range device.Segments { // the table names them by numbers that no listing has
			device.Segments[i].Layout, device.Segments[i].Unplaced = stack.UnknownLayout, true
		}
		device.Origin = "dmsetup table"
	case isUnknown:
		device.Origin = "the text does not show how " + device.Path + " is spread over its disks"
	case device.Kind == stack.MDArray:
		device.Origin = "/proc/mdstat"
	default:
		device.Origin = "the listed devices"
	}
	if len(rows) > 0 && !rows[0].Layered && detail(rows[0]) >= 3 {
		if segments := l.segmentsOf(device, rows); segments != nil {
			device.Segments, device.Origin = segments, byLVM
		}
	}
}

const byLVM = "LVM's listing"

func (l *linuxHost) segmentsOf(device *stack.Device, rows []linux.LVM) (segments []stack.Segment) {
	all := device.Members()
	onDisks := lists.All(all, func(member *stack.Device) bool {
		return member.Kind == stack.WholeDisk || member.Kind == stack.Partition
	})
	if len(rows[0].Devices) == 0 && lists.All(rows, func(row linux.LVM) bool { return row.Stripes == 1 }) {
		for _, member := range all {
			segments = append(segments, stack.Segment{Layout: stack.Linear, Type: "linear", Length: min(member.Size, device.Size), Width: 1, Members: []*stack.Device{member}})
		}
		return segments
	}
	for _, row := range rows {
		segment := stack.Segment{Layout: stack.Linear, Type: "linear", Length: cmp.Or(row.Length, device.Size/units.Bytes(len(rows))), Width: row.Stripes, Members: all}
		if row.Stripes > 1 {
			segment.Layout, segment.Type, segment.Chunk = stack.Striped, "striped", row.Chunk
		}
		if len(row.Devices) > 0 {
			segment.Members = nil
			for _, name := range row.Devices {
				if listedAs := l.memberOf(row, name); listedAs != nil {
					segment.Members = append(segment.Members, lists.Filter(all, func(member *stack.Device) bool { return member.Name == listedAs.Name })...)
				}
			}
		}
		switch {
		case row.Stripes < 1, row.Stripes > 1 && row.Chunk == 0, len(segment.Members) != row.Stripes && !onDisks:
			return nil
		case len(segment.Members) != row.Stripes:
			segment.Layout, segment.Unplaced, segment.Members = stack.UnknownLayout, true, all
		}
		segments = append(segments, segment)
	}
	return segments
}
