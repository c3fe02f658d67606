package measure

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/base/units"
)

var (
	// nvmePath matches a path of the kernel's own multipathing, nvme0c1n1 for the disk nvme0n1.
	nvmePath = regexp.MustCompile(`^(nvme\d+)c\d+(n\d+)$`)
	// noDisk matches memory, files and drives for removable media.
	noDisk = regexp.MustCompile(`^(?:(?:loop|z?ram|sr|scd|fd|cd)\d+|dev(?:1|2|7|11)-\d+)$`)
	// layers match the devices that lie on disks, from the lowest up.
	layers = []*regexp.Regexp{
		regexp.MustCompile(`^(?:(?:sd|vd|xvd|hd|dasd)[a-z]+\d+|.*\dp\d+)$`),
		regexp.MustCompile(`^(?:mpath|emcpower|hdiskpower|vpath|dlmfdrv|3[0-9a-f]{16})`),
		regexp.MustCompile(`^(?:md|drbd|bcache|zd|dev9-)`),
		regexp.MustCompile(`-`),
	}
	deviceNumber = regexp.MustCompile(`^dev\d+-`)
)

// IsNVMePath reports whether a device is one of the hidden paths to an NVMe disk.
func IsNVMePath(name string) bool { return nvmePath.MatchString(name) }

func moved(samples []Sample) units.Throughput { return Mean(samples).Rate().Throughput }

// foldPaths gives each NVMe disk the load of its paths: on many kernels only
// they have counters. It returns the paths that were used so.
func foldPaths(devices []Device) (folded []Device, used []string) {
	var disks []string
	paths, loads := map[string][]string{}, map[string][]Sample{}
	for _, device := range devices {
		if match := nvmePath.FindStringSubmatch(device.Name); match != nil {
			disk := match[1] + match[2]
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

// FindDisks corrects what names suggest by what the devices moved, for a tool
// that shows no more than names: a device that moved more than all disks lies
// on none of them. It returns a note for each layer that it takes for disks.
func FindDisks(devices []Device) (notes []string) {
	type family struct {
		layer int
		major string
	}
	var families []family
	members := map[family][]int{}
	var onDisks units.Throughput
	found := false
	for i, device := range devices {
		switch {
		case !device.Stacked || IsNVMePath(device.Name):
			onDisks, found = onDisks+moved(device.Samples), true
		case !noDisk.MatchString(device.Name):
			f := family{slices.IndexFunc(layers, func(layer *regexp.Regexp) bool { return layer.MatchString(device.Name) }), deviceNumber.FindString(device.Name)}
			if members[f] == nil {
				families = append(families, f)
			}
			members[f] = append(members[f], i)
		}
	}
	slices.SortStableFunc(families, func(a, b family) int { return a.layer - b.layer })
	for _, f := range families {
		var names []string
		var most, sum units.Throughput
		for _, i := range members[f] {
			own := moved(devices[i].Samples)
			names, most, sum = append(names, devices[i].Name), max(most, own), sum+own
		}
		// A volume may be shown with only some of its disks, and must not pass for one itself.
		factor := units.Throughput(4)
		if f.layer < 0 {
			factor = 1.25
		}
		if found && most <= factor*onDisks+units.MiBps/10 {
			continue
		}
		for _, i := range members[f] {
			devices[i].Stacked = false
		}
		onDisks, found = onDisks+sum, true
		notes = append(notes, fmt.Sprintf("No row of a whole disk shows the requests of %s, so each is taken for a disk. Rows that lie on each other count twice in the sum.", listed(names)))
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
		case noDisk.MatchString(device.Name):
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
