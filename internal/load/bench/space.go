package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// fileSystem is what statfs says. What is reserved for root is not available.
type fileSystem struct {
	kind            uint32
	inMemory        bool
	size, available units.Bytes
}

// reserve is the room that bench leaves to the file system's other users.
func (f fileSystem) reserve() units.Bytes { return min(f.size/20, 10*units.GiB) }

func (f fileSystem) checkRoom(what string, need units.Bytes) error {
	if room := max(f.available-f.reserve(), 0); need > room {
		return fmt.Errorf("too little free space: %s has %s free and bench leaves %s of that alone, so %s does not fit; "+
			"use a smaller --size, or --read-file", what, f.available, f.reserve(), need)
	}
	return nil
}

// volumeOf finds the volume under a path, or nil. The host lists no memory or
// overlay file systems, so the volume that covers the path may be another.
func volumeOf(host *stack.Host, name string) *stack.Volume {
	resolved, err := filepath.EvalSymlinks(name)
	if err == nil && !filepath.IsAbs(resolved) {
		// Getwd may answer with $PWD, which can lead through links.
		var here string
		if here, err = os.Getwd(); err == nil {
			here, err = filepath.EvalSymlinks(here)
			resolved = filepath.Join(here, resolved)
		}
	}
	if host == nil || err != nil {
		return nil
	}
	volume := host.Covering(resolved)
	if volume == nil {
		return nil
	}
	own, _ := statFileSystem(resolved)
	if covering, _ := statFileSystem(volume.Mount); covering.kind != own.kind {
		return nil
	}
	return volume
}

// poolCeiling is how full bench lets a thin pool become. A full pool stops
// every volume in it, and may damage them.
const poolCeiling = 0.9

// checkLayers refuses to write where a layer under the file system could run
// out of room, or where that cannot be seen.
func checkLayers(host *stack.Host, volume *stack.Volume, need units.Bytes) error {
	if volume == nil {
		return nil
	}
	for _, layer := range volume.Device.Layers() {
		var err error
		switch {
		case layer.Pool != nil:
			err = checkPool(layer, need)
		case hasTarget(layer, "snapshot", "snapshot-origin", "snapshot-merge") || isSnapshotPart(layer):
			err = fmt.Errorf("%s has or is an LVM snapshot, which bench's writes could fill and so destroy; use --read-file", volume.Mount)
		case hasTarget(layer, "vdo") || strings.HasSuffix(layer.Path, "-vpool"):
			err = fmt.Errorf("%s lies on VDO, whose free space sapwood cannot see; use --read-file", volume.Mount)
		case hasTarget(layer, "thin") && !slices.ContainsFunc(layer.Layers(), func(d *stack.Device) bool { return d.Pool != nil }):
			err = fmt.Errorf("%s is thinly provisioned, and its pool was not found; use --read-file", volume.Mount)
		case strings.HasPrefix(layer.Name, "zram"):
			err = fmt.Errorf("%s lies in memory (%s), not on a disk", volume.Mount, layer.Name)
		case strings.HasPrefix(layer.Name, "loop"):
			err = checkLoop(host, layer, need)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hasTarget(device *stack.Device, targets ...string) bool {
	return slices.ContainsFunc(device.Segments, func(s stack.Segment) bool { return slices.Contains(targets, s.Type) })
}

// isSnapshotPart goes by LVM's names for its hidden devices, which need no
// root. In a volume's own name, a hyphen is doubled.
func isSnapshotPart(device *stack.Device) bool {
	name := strings.ReplaceAll(device.Path, "--", "")
	return strings.Count(name, "-") == 2 && (strings.HasSuffix(name, "-real") || strings.HasSuffix(name, "-cow"))
}

func checkPool(pool *stack.Device, need units.Bytes) error {
	usage := pool.Pool.Value
	switch after := usage.Data + float64(need)/float64(max(pool.Size, 1)); {
	case !pool.Pool.Known:
		return fmt.Errorf("the free space of the thin pool %s is unknown (%s); run bench as root, or use --read-file", pool.Path, pool.Pool.Origin)
	case usage.Stopped:
		return fmt.Errorf("too little free space: the thin pool %s takes no more writes", pool.Path)
	case usage.Metadata > poolCeiling:
		return fmt.Errorf("too little free space: the metadata of the thin pool %s is %.0f%% full", pool.Path, 100*usage.Metadata)
	case after > poolCeiling:
		return fmt.Errorf("too little free space: the thin pool %s is %.0f%% full, and writing %s would take it to %.0f%%, past %.0f%%; "+
			"use a smaller --size, or --read-file", pool.Path, 100*usage.Data, need, 100*after, 100*poolCeiling)
	}
	return nil
}

// checkLoop follows a loop device to its file, which may be sparse.
func checkLoop(host *stack.Host, loop *stack.Device, need units.Bytes) error {
	if len(loop.Members()) > 0 { // a partition: the device itself comes next
		return nil
	}
	text, err := os.ReadFile("/sys/block/" + loop.Name + "/loop/backing_file")
	backing := strings.TrimSuffix(string(text), "\n")
	var below fileSystem
	if err == nil {
		below, err = statFileSystem(backing)
	}
	if err != nil {
		return fmt.Errorf("the free space under %s is unknown: %w", loop.Name, err)
	}
	if err := below.checkRoom("the file system under "+loop.Name, need); err != nil {
		return err
	}
	if volume := volumeOf(host, backing); volume != nil && !slices.Contains(volume.Device.Layers(), loop) {
		return checkLayers(host, volume, need)
	}
	return nil
}

func inThinPool(volume *stack.Volume) bool {
	return volume != nil && slices.ContainsFunc(volume.Device.Layers(), func(d *stack.Device) bool { return d.Pool != nil })
}
