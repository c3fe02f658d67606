package limits

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Shared is a limit that several volumes pass, and that cannot give each its ceiling at once.
type Shared struct {
	// Limits has one side of it, or both. Rate is zero on a side that is left out.
	Limits []ID
	Rate   units.Rate
	// Disks is empty for a limit of the machine. Rate is their sum.
	Disks  []string
	Mounts []string
}

// Shared lists the limits that volumes compete for, the machine's first.
func (m *Model) Shared(volumes []*stack.Volume) (all []Shared) {
	type use struct {
		meter
		demand  float64
		devices []*stack.Device
	}
	uses := make([]use, 0, 32)
	r := takeRoom()
	defer r.leave()
	for _, device := range Devices(volumes) {
		w := m.ceilingWalk(Workload{ReadShare: 1})
		w.room = r
		charged := w.mixed(device)
		alone := lowestSides(m.boundsOf(charged, w, r.bounds[:0]))
		for _, c := range charged {
			i := slices.IndexFunc(uses, func(u use) bool { return u.meter == c.meter })
			if i < 0 {
				i, uses = len(uses), append(uses, use{meter: c.meter})
			}
			requests := float64(alone.IOPS)
			if c.id.CountsBytes() {
				requests = float64(alone.Throughput) / float64(units.Sector)
			}
			uses[i].demand += c.seconds * requests
			uses[i].devices = append(uses[i].devices, device)
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Or(strings.Compare(a.disk, b.disk), m.rank(a.id)-m.rank(b.id)) })
	for _, u := range uses {
		if len(u.devices) < 2 || u.demand < 1.001 {
			continue
		}
		mounts := lists.Map(lists.Filter(volumes, func(v *stack.Volume) bool { return slices.Contains(u.devices, v.Device) }), func(v *stack.Volume) string { return v.Mount })
		i := slices.IndexFunc(all, func(s Shared) bool { return s.Limits[0].Owner() == u.id.Owner() && slices.Equal(s.Mounts, mounts) })
		if i < 0 {
			i, all = len(all), append(all, Shared{Mounts: mounts})
		}
		all[i].Limits, all[i].Rate = lists.AppendNew(all[i].Limits, u.id), all[i].Rate.Plus(m.figure(u.meter, u.devices[0], r.meters[:0]))
		if u.disk != "" {
			all[i].Disks = lists.AppendNew(all[i].Disks, u.disk)
		}
	}
	return all
}

// figure is the side that a meter on a device's path counts.
func (m *Model) figure(of meter, device *stack.Device, room []Meter) units.Rate {
	for _, disk := range m.Host.DisksUnder(device.DiskNames()) {
		meters, _ := m.Pass(disk, Request{Size: units.Sector, Reading: true, EveryLimit: true, Room: room})
		for _, passed := range meters {
			switch {
			case of != meter{passed.ID, passed.Disk}:
			case of.id.CountsBytes():
				return units.Rate{Throughput: passed.Rate.Throughput}
			default:
				return units.Rate{IOPS: passed.Rate.IOPS}
			}
		}
	}
	return units.Rate{}
}

// Owner is the ID without its side.
func (id ID) Owner() string { return string(id[:max(strings.LastIndexByte(string(id), '-'), 0)]) }

// Title is the limit in prose, as in "the VM's uncached limit". machine is the platform's word for VM.
func (s Shared) Title(machine string) string {
	return strings.ReplaceAll(strings.ReplaceAll(ID(s.Limits[0].Owner()+"-iops").Title(), " IOPS", ""), "VM", machine)
}

// Sized is a ceiling in requests of one size, where one limit sets both figures.
type Sized struct {
	Bound
	Size    units.Bytes
	Writing bool
	Basis   Basis
}

// Exists reports whether any limit is known.
func (s Sized) Exists() bool { return s.ID != "" }

// Ceiling has both figures, and the limit on the side that it counts.
func (s Sized) Ceiling() Ceiling {
	if s.ID.CountsBytes() {
		return Ceiling{Rate: s.Rate, ThroughputLimit: s.ID, Basis: s.Basis}
	}
	return Ceiling{Rate: s.Rate, IOPSLimit: s.ID, Basis: s.Basis}
}

// CeilingAt is Ceiling, or WriteCeiling, in requests of one size.
func (m *Model) CeilingAt(device *stack.Device, size units.Bytes, writing bool) Sized {
	load := Workload{BlockSize: size, ReadShare: 1}
	if writing {
		load.ReadShare = 0
	}
	return m.sized(device, load)
}

// MergedWrites is CeilingAt for sequential writes, where the platform merges all that it may.
func (m *Model) MergedWrites(device *stack.Device, size units.Bytes) Sized {
	return m.sized(device, Workload{BlockSize: size, Merged: true})
}

func (m *Model) sized(device *stack.Device, load Workload) Sized {
	w := walk{model: m, load: load, everyLimit: true, room: takeRoom()}
	defer w.leave()
	bounds := m.boundsOf(w.mixed(device), &w, w.bounds[:0])
	lowest, _ := bounds.Lowest()
	return Sized{lowest, load.BlockSize, load.ReadShare == 0, lowestSides(bounds).Basis}
}
