package collect

import (
	"slices"
	"strings"

	"sapwood/internal/evidence/parse/keyvalue"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// addClaims finds what uses each disk. A disk is unused only if every test
// says so, since the advice for an unused disk is to remove it.
func (l *linux) addClaims(host *stack.Host) {
	claim := func(device *stack.Device, by string) {
		for _, disk := range host.DisksUnder(device.NeededDiskNames()) {
			if !disk.Claim.Known {
				disk.Claim = stack.Seen(stack.Claim{By: by}, device.Path)
			}
		}
	}
	for _, mount := range l.mounts.all {
		claim(l.deviceOf(mount), "a mounted file system")
	}
	for _, device := range host.Swap {
		claim(device, "swap")
	}
	for _, device := range l.rawDevices {
		claim(device, stack.ByRawDatabase)
	}
	for _, device := range l.fencingDevices() {
		claim(device, "the cluster, for fencing (SBD)")
	}
	for _, device := range l.devices.all {
		if device.Content == "oracleasm" {
			claim(device, stack.ByASM)
		}
	}
	if !slices.ContainsFunc(host.Disks, func(disk stack.Disk) bool { return unclaimed(&disk) }) {
		return
	}
	open, openErr := l.source.Probe(probe.OpenDevices, "/proc")
	for _, line := range splitLines(open) {
		switch name, program, _ := strings.Cut(line, " "); program {
		case "multipathd", "systemd-udevd", "(udev-worker)", "blkid": // these open every disk, used or not
		case "dataserver": // ASE
			claim(l.devices.byName[name], stack.ByRawDatabase)
		default:
			claim(l.devices.byName[name], "the process "+program+", as a raw device")
		}
	}
	for _, device := range l.devices.all {
		if slices.ContainsFunc(host.DisksUnder(device.DiskNames()), unclaimed) {
			if place, err := l.resolve("/dev/" + device.Name); err == nil && place.owner != "" && place.owner != "0" {
				claim(device, "user "+place.owner+", who owns "+device.Path+" as a raw device")
			}
		}
	}
	doubt := l.doubtAboutUse(openErr)
	contents := l.contents()
	for i := range host.Disks {
		if disk := &host.Disks[i]; unclaimed(disk) {
			claim, ok := contents[disk.Name]
			if !ok {
				claim = l.claimByHead(disk)
			}
			if unused := claim.Value.Idle || claim.Value.By == ""; claim.Known && unused && doubt != "" {
				claim = stack.Missing[stack.Claim](doubt)
			}
			disk.Claim = claim
		}
	}
}

func unclaimed(disk *stack.Disk) bool {
	return disk.Kind == stack.DataDisk && !disk.Claim.Known && disk.Size > 0
}

// doubtAboutUse says why a use of a disk may have gone unseen, or is empty.
func (l *linux) doubtAboutUse(openErr error) string {
	switch {
	case l.mounts.err != nil:
		return unreadable("the list of mounts", l.mounts.err)
	case l.devices.tangled:
		return "the layers of some devices are unknown"
	case openErr != nil:
		return unreadable("the list of open devices", openErr)
	default:
		return ""
	}
}

func (l *linux) fencingDevices() []*stack.Device {
	var lists []string
	for _, file := range []string{"/etc/sysconfig/sbd", "/etc/default/sbd"} {
		settings, _ := l.source.Probe(probe.Settings, file)
		lists = append(lists, keyvalue.Lookup(settings, "SBD_DEVICE"))
	}
	parameters, _ := l.clusterParameters()
	for _, parameter := range parameters {
		if parameter.Name != "directory" {
			lists = append(lists, parameter.Value)
		}
	}
	var devices []*stack.Device
	for name := range strings.FieldsFuncSeq(strings.Join(lists, ";"), func(r rune) bool { return strings.ContainsRune(";, ", r) }) {
		devices = append(devices, l.deviceNamed(name).Value)
	}
	return devices
}

// hiddenMembers are signatures of devices that the kernel uses with no trace
// in the mount table.
var hiddenMembers = []string{"btrfs", "zfs_member", "xfs_external_log", "jbd"}

func idle(content, origin string) stack.Fact[stack.Claim] {
	return stack.Seen(stack.Claim{By: content, Idle: true}, origin)
}

// contents says, by disk name, what udev or a layer shows on a disk.
func (l *linux) contents() map[string]stack.Fact[stack.Claim] {
	found := map[string]stack.Fact[stack.Claim]{}
	for _, device := range l.devices.all {
		var claim stack.Fact[stack.Claim]
		switch {
		case slices.Contains(hiddenMembers, device.Content):
			claim = stack.Missing[stack.Claim](device.Path + " holds " + device.Content + ", which a mounted file system may use unseen")
		case device.Content != "" && device.Content != "mpath_member":
			claim = idle("a signature of "+device.Content, "udev, on "+device.Path)
		case device.Kind != stack.WholeDisk && device.Kind != stack.Multipath:
			claim = idle(device.Path, "/sys/class/block")
		default:
			continue
		}
		for _, name := range device.NeededDiskNames() {
			if earlier, ok := found[name]; !ok || earlier.Known {
				found[name] = claim
			}
		}
	}
	return found
}

func (l *linux) claimByHead(disk *stack.Disk) stack.Fact[stack.Claim] {
	device := "/dev/" + disk.Name
	head, err := l.source.Probe(probe.DiskHead, device)
	origin := "the first MiB of " + device
	switch {
	case err != nil:
		return stack.Missing[stack.Claim](unreadable(origin, err))
	case head == probe.HeadSBD:
		return stack.Seen(stack.Claim{By: "the cluster, for fencing (SBD)"}, origin)
	case head == probe.HeadASM:
		return stack.Seen(stack.Claim{By: stack.ByASM}, origin)
	case head != probe.HeadBlank:
		return idle("data without a signature, as a raw database device has", origin)
	default:
		return stack.Seen(stack.Claim{}, origin+", mounts and open files")
	}
}
