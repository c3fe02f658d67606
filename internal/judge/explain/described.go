package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
)

// Moved holds the mean throughput of each whole disk that an input shows.
type Moved map[string]units.Throughput

// alike is how far the loads of a stripe's disks may differ.
const alike = 1.25

// CheckDevices says why Devices cannot be an input's described disks.
func (s Setting) CheckDevices(moved Moved) error {
	for _, name := range s.Devices {
		if _, ok := moved[name]; !ok {
			return fmt.Errorf("--devices: the input has no disk %s, only %s", name, prose.AtMost(20, slices.Sorted(maps.Keys(moved))))
		}
	}
	return nil
}

// onlyMachine reports whether a description has a VM alone. Its one disk has no known type.
func (s Setting) onlyMachine() bool {
	disks := s.Model.Host.Disks
	return len(disks) == 1 && disks[0].Attachment.Value.Type == ""
}

// describedDevices picks the devices that the description means, and says how if it had to guess:
// the busiest that carry one load, as a stripe's disks do, or else the busiest of all.
func (s Setting) describedDevices(moved Moved) (names []string, guess string) {
	count := len(s.Model.Host.Disks)
	busiest := slices.SortedFunc(maps.Keys(moved), func(a, b string) int { return cmp.Or(cmp.Compare(moved[b], moved[a]), strings.Compare(a, b)) })
	switch {
	case len(s.Devices) > 0:
		return s.Devices, ""
	case s.onlyMachine() || count >= len(busiest):
		return busiest, ""
	}
	names, how := busiest[:count], "the busiest"
	for i := 0; i+count <= len(busiest); i++ {
		// Idle disks are alike too.
		if least := moved[busiest[i+count-1]]; moved[busiest[i]] <= alike*least && 20*least > moved[busiest[0]] {
			if names = busiest[i : i+count]; i > 0 {
				how = "the busiest that share a load evenly"
			}
			break
		}
	}
	names = slices.Sorted(slices.Values(names))
	return names, fmt.Sprintf("The described disks are taken to be %s: %s. Name others with --devices.", how, prose.List(names))
}

// OnDevices models a described host with an input's names for its disks. The input's
// other disks have no known type, and so count only against the limits that all disks share.
func (s Setting) OnDevices(moved Moved) (model *limits.Model, guess string) {
	names, guess := s.describedDevices(moved)
	host := *s.Model.Host
	host.Disks, host.Volumes = nil, nil
	segment := stack.Segment{Layout: stack.Striped, Width: len(names)}
	for _, name := range slices.Sorted(maps.Keys(moved)) {
		disk := stack.Disk{Kind: stack.DataDisk, Attachment: stack.Given(stack.OriginInferred, stack.Attachment{}, "the input")}
		if i := slices.Index(names, name); i >= 0 {
			disk = s.Model.Host.Disks[min(i, len(s.Model.Host.Disks)-1)]
			segment.Members = append(segment.Members, &stack.Device{Name: name, Kind: stack.WholeDisk})
		}
		disk.Name, disk.LUN = name, stack.Fact[int]{}
		host.Disks = append(host.Disks, disk)
	}
	if !s.onlyMachine() && len(names) > 1 {
		host.Volumes = []stack.Volume{{Mount: strings.Join(names, "+"), Device: &stack.Device{Kind: stack.LogicalVolume, Segments: []stack.Segment{segment}}}}
	}
	return s.Model.For(&host), guess
}

// takeDescribed gives the run's disks their place in a described host, and gauges those that have none.
func takeDescribed(v *Verdict, disks []*watched, setting Setting, moved Moved) {
	names, guess := setting.describedDevices(moved)
	if guess != "" {
		v.saw("%s", guess)
	}
	all, _ := setting.OnDevices(moved)
	described := setting.Model.Host.Disks
	for _, w := range disks {
		if i := slices.Index(names, w.name); i >= 0 {
			w.disk = &described[min(i, len(described)-1)]
			w.gauge(v, setting.Model, setting.Model)
			continue
		}
		w.disk = all.Host.Disk(w.name)
		w.gauge(&Verdict{}, all, all)
		w.disk = nil
	}
}
