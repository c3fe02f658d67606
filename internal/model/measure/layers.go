package measure

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/history"
)

// IsNVMePath reports whether a device is one of the hidden paths to an NVMe disk.
func IsNVMePath(name string) bool { return history.DiskOfPath(name) != "" }

func moved(samples []Sample) units.Throughput { return Mean(samples).Rate().Throughput }

// foldPaths gives each NVMe disk the load of its paths: on many kernels only
// they have counters. It returns the paths that were used so.
func foldPaths(devices []Device) (folded []Device, used []string) {
	var disks []string
	paths, loads := map[string][]string{}, map[string][]Sample{}
	for _, device := range devices {
		if disk := history.DiskOfPath(device.Name); disk != "" {
			if paths[disk] == nil {
				disks = append(disks, disk)
			}
			paths[disk], loads[disk] = append(paths[disk], device.Name), Sum(loads[disk], device.Samples)
		}
	}
	for _, disk := range disks {
		i := slices.IndexFunc(devices, func(d Device) bool { return d.Name == disk })
		if i < 0 {
			i, devices = len(devices), append(devices, Device{Name: disk})
		}
		if len(devices[i].Samples) == 0 || moved(devices[i].Samples) < moved(loads[disk])/2 {
			devices[i].Samples, used = loads[disk], append(used, paths[disk]...)
		}
	}
	return devices, used
}

// FindDisks corrects Stacked as history.FindDisks does, and returns its notes.
func FindDisks(devices []Device) []string {
	candidates := lists.Map(devices, func(d Device) history.Candidate {
		return history.Candidate{Name: d.Name, Stacked: d.Stacked, Moved: moved(d.Samples)}
	})
	notes := history.FindDisks(candidates)
	for i, candidate := range candidates {
		devices[i].Stacked = candidate.Stacked
	}
	return notes
}

// nameUncounted tells of each device that the run's total leaves out.
func (r *Run) nameUncounted(paths []string) {
	if len(paths) > 0 {
		r.Notes = append(r.Notes, "NVMe disks have the load of their paths, which alone have counters: "+listed(paths)+".")
	}
	left := map[Reason][]string{}
	for _, device := range r.Devices {
		switch {
		case !device.Stacked || slices.Contains(paths, device.Name):
		case history.IsNoDisk(device.Name):
			left[NoDisk] = append(left[NoDisk], device.Name)
		default:
			left[OtherLayer] = append(left[OtherLayer], device.Name)
		}
	}
	for _, reason := range []Reason{OtherLayer, NoDisk} {
		if len(left[reason]) > 0 {
			r.PassOver(Omission{reason, left[reason]})
		}
	}
}

// mostNamed keeps a sentence readable on a host with hundreds of volumes.
const mostNamed = 40

func listed(names []string) string {
	text := strings.Join(names[:min(len(names), mostNamed)], ", ")
	if len(names) > mostNamed {
		text += fmt.Sprintf(" and %d more", len(names)-mostNamed)
	}
	return text
}
