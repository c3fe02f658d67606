package collect

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/mounts"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// mountTable is the tree of mounts, those that later ones hide included.
type mountTable struct {
	all []mounts.Mount
	// reachable are those that no later mount hides.
	reachable []mounts.Mount
	// err is why the table is empty.
	err error
	// children holds the mounts by their parent's ID, and the topmost under "".
	children map[string][]*mounts.Mount
}

func (in *Inspection) readMounts() mountTable {
	const mountinfo = "/proc/self/mountinfo"
	table := mountTable{children: map[string][]*mounts.Mount{}}
	text, err := in.Probe(probe.Mountinfo, mountinfo)
	if err == nil {
		table.all, err = mounts.ParseMountinfo(text)
	}
	if err != nil {
		table.err = err
		in.Gap("No volume is shown, since %s.", Unreadable(mountinfo, err))
	}
	listed := map[string]bool{}
	table.all = slices.DeleteFunc(table.all, func(mount mounts.Mount) bool {
		repeated := listed[mount.ID] || mount.ID == ""
		listed[mount.ID] = true
		return repeated
	})
	for i := range table.all {
		mount := &table.all[i]
		parent := mount.ParentID
		if !listed[parent] || parent == mount.ID {
			parent = ""
		}
		table.children[parent] = append(table.children[parent], mount)
	}
	table.reachable = slices.DeleteFunc(slices.Clone(table.all), func(mount mounts.Mount) bool { return table.covering(mount.Target).ID != mount.ID })
	return table
}

var noMount mounts.Mount

// covering walks a path as the kernel does, and returns the mount that it ends in.
func (t mountTable) covering(name string) *mounts.Mount {
	current := &noMount
	for {
		var next *mounts.Mount
		for _, child := range t.children[current.ID] {
			if stack.Within(name, child.Target) && (next == nil || len(child.Target) <= len(next.Target)) {
				next = child
			}
		}
		if next == nil {
			return current
		}
		current = next
	}
}

// leadsToMount reports whether a mount point lies at or below a path. Such a
// path is a real directory, so nothing needs to touch it.
func (t mountTable) leadsToMount(name string) bool {
	return slices.ContainsFunc(t.reachable, func(mount mounts.Mount) bool { return stack.Within(mount.Target, name) })
}

// visible returns the mounts that a path can reach, without automount triggers.
func (t mountTable) visible() []mounts.Mount {
	return slices.DeleteFunc(slices.Clone(t.reachable), func(mount mounts.Mount) bool { return mount.FSType == "autofs" })
}

func (in *Inspection) volumes(cluster *stack.Cluster, facts Facts) []stack.Volume {
	holdsDatabase := map[string]bool{}
	for _, directory := range facts.Found {
		holdsDatabase[in.mounts.covering(directory.RealPath).ID] = true
	}
	for _, directory := range facts.Configured {
		holdsDatabase[in.mounts.covering(directory.RealPath).ID] = true
	}
	visible := in.mounts.visible()
	owners := in.readOwners(cluster)
	volumes := slices.Grow([]stack.Volume(nil), len(visible))
	for i, mount := range visible {
		volume := stack.Volume{
			Mount: mount.Target, Source: mount.Source, FSType: mount.FSType, Options: mount.Options,
			FileSystemID: mount.Number, Device: in.deviceOf(mount), BindSource: bindSource(visible, i),
			Owner: owners.of(mount), Usage: stack.Missing[stack.Usage]("its size was not asked for"),
		}
		if volume.Device != nil || holdsDatabase[mount.ID] {
			volume.Usage = in.usage(mount.Target)
		}
		volumes = append(volumes, volume)
	}
	return volumes
}

// deviceOf falls back on the source for btrfs, whose device numbers are made up.
func (in *Inspection) deviceOf(mount mounts.Mount) *stack.Device {
	if device := in.devices.byNumber[mount.Number]; device != nil {
		return device
	}
	return in.devices.byPath[mount.Source]
}

func bindSource(visible []mounts.Mount, index int) string {
	mount := visible[index]
	if slices.Contains(mount.Options, "subvol="+mount.Root) {
		return ""
	}
	for i, other := range visible {
		wider := len(other.Root) < len(mount.Root) || i < index
		if i != index && wider && other.Number == mount.Number && other.Source == mount.Source && stack.Within(mount.Root, other.Root) {
			return path.Join(other.Target, strings.TrimPrefix(mount.Root, other.Root))
		}
	}
	return ""
}

func (in *Inspection) usage(mount string) stack.Fact[stack.Usage] {
	text, err := in.Touch(probe.Space, mount)
	fields := append(strings.Fields(text), "", "", "")
	used, badUsed := strconv.ParseUint(fields[0], 10, 63)
	available, badAvailable := strconv.ParseUint(fields[1], 10, 63)
	if err == nil && (badUsed != nil || badAvailable != nil) {
		err = errors.New("the answer holds no sizes")
	}
	if err != nil {
		return stack.Missing[stack.Usage](Unreadable("the free space of "+mount, err))
	}
	stated, _ := strconv.Atoi(fields[2]) // a pasted df's own percentage
	return stack.Seen(stack.Usage{Used: units.Bytes(used), Available: units.Bytes(available), Stated: min(max(stated, 0), 100)}, "statfs")
}

func (in *Inspection) readSwap() (devices []*stack.Device, files []string) {
	for _, line := range in.Lines(probe.Attribute, "/proc/swaps") {
		name, _, _ := strings.Cut(line, " ")
		if device := in.devices.byPath[strings.TrimSpace(name)]; device != nil {
			devices = append(devices, device)
		} else if fields := strings.Fields(line); len(fields) > 1 && fields[1] == "file" {
			files = append(files, fields[0])
		}
	}
	return devices, files
}
