package collect

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sapwood/internal/evidence/parse/cib"
	"sapwood/internal/evidence/parse/mounts"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// This file finds what mounts each volume at boot: fstab, or another owner.

func (in *Inspection) readFstab() stack.Fact[[]stack.FstabEntry] {
	const fstab = "/etc/fstab"
	text, err := in.Probe(probe.Fstab, fstab)
	if err != nil && !probe.Is(err, probe.Absent) {
		return stack.Missing[[]stack.FstabEntry](Unreadable(fstab, err))
	}
	var entries []stack.FstabEntry
	for _, line := range mounts.ParseFstab(text) {
		entry := stack.FstabEntry{
			Line: line.Line, Source: line.Source, Target: line.Target, FSType: line.FSType, Options: line.Options,
			Mount: "swap", Device: in.deviceNamed(line.Source),
		}
		if path.IsAbs(line.Target) {
			entry.Mount = in.realPathOr(path.Clean(line.Target))
		}
		// Where nothing looked the name up, the mounted device's own names still tell.
		mount := in.mounts.covering(entry.Mount)
		if !entry.Device.Known && mount.Target == entry.Mount && in.devices.wouldList(devicePathOf(line.Source), in.deviceOf(*mount)) {
			entry.Device = stack.Seen[*stack.Device](nil, line.Source)
		}
		entries = append(entries, entry)
	}
	return stack.Seen(entries, fstab)
}

var tagDirs = map[string]string{"UUID": "by-uuid", "LABEL": "by-label", "PARTUUID": "by-partuuid", "PARTLABEL": "by-partlabel"}

func devicePathOf(source string) string {
	if tag, value, _ := strings.Cut(source, "="); tagDirs[tag] != "" {
		return "/dev/disk/" + tagDirs[tag] + "/" + udevEscape(strings.Trim(value, `"'`))
	}
	return source
}

// deviceNamed finds the block device of an fstab source. It says that there is
// none only where it would have seen one.
func (in *Inspection) deviceNamed(source string) stack.Fact[*stack.Device] {
	name := devicePathOf(source)
	if device := in.devices.byPath[name]; device != nil {
		return stack.Seen(device, source)
	}
	if !strings.HasPrefix(name, "/dev/") {
		return stack.Missing[*stack.Device]("it names no block device")
	}
	found, err := in.resolve(name)
	switch {
	case err == nil && found.device != nil:
		return stack.Seen(found.device, source)
	case probe.Is(err, probe.Absent) && in.devices.indexed:
		return stack.Seen[*stack.Device](nil, source)
	default:
		return stack.Missing[*stack.Device]("udev does not show which device " + source + " is")
	}
}

// wouldList reports whether byPath would hold a name, if it were one of the device's.
func (g *deviceGraph) wouldList(name string, device *stack.Device) bool {
	dir := path.Dir(name)
	switch {
	case device == nil:
		return false
	case dir == "/dev/disk/by-uuid" && device.UUID != "":
		return !strings.EqualFold(path.Base(name), device.UUID)
	case strings.HasPrefix(dir, "/dev/disk/by-"):
		return slices.ContainsFunc(g.links[device.Name], func(link string) bool { return path.Dir(link) == "/dev/disk/by-uuid" })
	case dir == "/dev/mapper":
		return device.Kind != stack.OtherDevice
	default:
		return device.Kind != stack.OtherDevice && slices.ContainsFunc(g.all, func(lv *stack.Device) bool { return lv.Group != "" && dir == "/dev/"+lv.Group })
	}
}

// udevEscape spells a label as udev does in its links.
func udevEscape(label string) string {
	escaped := make([]byte, 0, 64)
	for _, c := range []byte(label) {
		if c >= utf8.RuneSelf || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || strings.IndexByte("_#+.:=@-", c) >= 0 {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, `\x%02x`, c)
		}
	}
	return string(escaped)
}

const cibFile = "/var/lib/pacemaker/cib/cib.xml"

func (in *Inspection) clusterParameters() ([]cib.Parameter, error) {
	text, err := in.Probe(probe.Cluster, cibFile)
	if err != nil {
		return nil, err
	}
	var parameters []cib.Parameter
	err = json.Unmarshal([]byte(text), &parameters)
	return parameters, err
}

func (in *Inspection) readCluster() *stack.Cluster {
	parameters, err := in.clusterParameters()
	if err != nil {
		// Without root, corosync.conf shows whether there is a cluster at all.
		_, corosync := in.Probe(probe.Stat, "/etc/corosync/corosync.conf")
		if probe.Is(err, probe.Absent) || probe.Is(err, probe.Denied) && probe.Is(corosync, probe.Absent) {
			return nil
		}
		why := Unreadable(cibFile, err)
		in.Gap("The mounts that Pacemaker owns are unknown, since %s.", why)
		return &stack.Cluster{Mounts: stack.Missing[[]string](why)}
	}
	var directories []string
	for _, parameter := range parameters {
		if parameter.Name == "directory" && path.IsAbs(parameter.Value) {
			directories = append(directories, in.realPathOr(path.Clean(parameter.Value)))
		}
	}
	return &stack.Cluster{Mounts: stack.Seen(directories, cibFile)}
}

// owners knows who, other than fstab, mounts what.
type owners struct {
	cluster *stack.Cluster
	// triggers are the IDs of autofs mounts, which are the parents of what they mount.
	triggers []string
	units    map[string]string
	// unitsUnknown says why a directory of units could not be listed.
	unitsUnknown string
}

func (in *Inspection) readOwners(cluster *stack.Cluster) owners {
	o := owners{cluster: cluster, units: map[string]string{}}
	for _, mount := range in.mounts.all {
		if mount.FSType == "autofs" {
			o.triggers = append(o.triggers, mount.ID)
		}
	}
	// Units under /run are gone after a reboot, or are made from fstab.
	for _, dir := range []string{"/lib/systemd/system", "/usr/lib/systemd/system", "/etc/systemd/system"} {
		text, err := in.Probe(probe.MountUnits, dir)
		if err != nil && !probe.Is(err, probe.Absent) {
			o.unitsUnknown = Unreadable(dir, err)
		}
		for _, unit := range splitLines(text) {
			o.units[mounts.UnitTarget(unit)] = path.Join(dir, unit)
		}
	}
	return o
}

func (o owners) of(mount mounts.Mount) stack.Fact[stack.MountOwner] {
	switch {
	case o.cluster != nil && slices.Contains(o.cluster.Mounts.Value, mount.Target):
		return stack.Seen(stack.Pacemaker, cibFile)
	case o.units[mount.Target] != "":
		return stack.Seen(stack.SystemdUnit, o.units[mount.Target])
	case slices.Contains(o.triggers, mount.ParentID):
		return stack.Seen(stack.Autofs, "/proc/self/mountinfo")
	case o.cluster != nil && !o.cluster.Mounts.Known:
		return stack.Missing[stack.MountOwner](o.cluster.Mounts.Origin)
	case o.unitsUnknown != "":
		return stack.Missing[stack.MountOwner](o.unitsUnknown)
	default:
		return stack.Seen(stack.NoOwner, "")
	}
}
