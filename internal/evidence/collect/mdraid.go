package collect

import (
	"cmp"
	"fmt"
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

func (in *Inspection) describeArray(g *deviceGraph, device *stack.Device) {
	dir := SysBlock + device.Name + "/md"
	device.Kind, device.Origin = stack.MDArray, dir
	slaves := in.slaves(g, device)
	members := slices.DeleteFunc(slices.Clone(slaves), func(slave *stack.Device) bool {
		slot := in.Attribute(dir + "/dev-" + slave.Name + "/slot")
		return slot == "none" || slot == "journal"
	})
	level := in.Attribute(dir + "/level")
	chunk := units.Bytes(in.Number(dir + "/chunk_size").Value)
	switch level {
	case "linear":
		for _, member := range members {
			device.Segments = append(device.Segments, linearSegment(member.Size, member))
		}
	case "raid0":
		device.Segments = raid0Zones(members, chunk)
	default:
		// A RAID 10's layout holds its near copies in one byte and its far copies in the next.
		layout := in.Number(dir + "/layout").Value
		slots := in.Number(dir + "/raid_disks").Value
		if len(members) > 0 && len(members) < slots {
			device.Degraded = stack.Seen(fmt.Sprintf("has only %d of its %d disks", len(members), slots), "/proc/mdstat")
		}
		segment := raidSegment(level, slots, (layout&0xff)*(layout>>8&0xff), chunk)
		segment.Length, segment.Members = device.Size, members
		device.Segments = []stack.Segment{segment}
	}
	if slices.ContainsFunc(device.Segments, func(s stack.Segment) bool { return s.Layout == stack.UnknownLayout }) {
		device.Origin = dir + " shows no RAID layout that sapwood models"
	}
	setHelpers(device, slaves)
}

// raid0Zones follows md: when the smallest member is full, the rest stripe on without it.
func raid0Zones(members []*stack.Device, chunk units.Bytes) []stack.Segment {
	members = slices.Clone(members)
	slices.SortStableFunc(members, func(a, b *stack.Device) int { return cmp.Compare(a.Size, b.Size) })
	var zones []stack.Segment
	var filled units.Bytes
	for i, member := range members {
		// Partitions of equal disks can differ by a sliver, which is no zone to speak of.
		if i > 0 && member.Size-filled <= member.Size/100 {
			continue
		}
		zone := raidSegment("raid0", len(members)-i, 1, chunk)
		zone.Members, zone.Length = members[i:], (member.Size-filled)*units.Bytes(len(members)-i)
		zones, filled = append(zones, zone), member.Size
	}
	return zones
}
