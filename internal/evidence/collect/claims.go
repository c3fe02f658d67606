package collect

import (
	"maps"
	"slices"
	"strings"

	"sapwood/internal/evidence/parse/keyvalue"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

var byRawDatabase = stack.Claim{By: "a database, as a raw device", Database: true}

// addClaims finds what uses each disk. A disk is unused only if every test
// says so, since the advice for an unused disk is to remove it.
func (in *Inspection) addClaims(host *stack.Host) {
	claim := func(device *stack.Device, by stack.Claim) {
		for _, disk := range host.DisksUnder(device.NeededDiskNames()) {
			if !disk.Claim.Known {
				disk.Claim = stack.Seen(by, device.Path)
			}
		}
	}
	for _, mount := range in.mounts.all {
		claim(in.deviceOf(mount), stack.Claim{By: "a mounted file system"})
	}
	for _, device := range host.Swap {
		claim(device, stack.Claim{By: "swap"})
	}
	for _, device := range in.rawDevices {
		claim(device, byRawDatabase)
	}
	for _, device := range in.fencingDevices() {
		claim(device, stack.Claim{By: "the cluster, for fencing (SBD)"})
	}
	for _, manager := range in.options.Vendors.diskManagers() {
		for _, device := range in.devices.all {
			if device.Content == manager.Content {
				claim(device, stack.Claim{By: manager.Claim, Database: true})
			}
		}
	}
	if !slices.ContainsFunc(host.Disks, func(disk stack.Disk) bool { return unclaimed(&disk) }) {
		return
	}
	open, openErr := in.Probe(probe.OpenDevices, "/proc")
	for _, line := range splitLines(open) {
		switch name, program, _ := strings.Cut(line, " "); {
		case slices.Contains(diskScanners, program):
		case program != "" && slices.ContainsFunc(in.options.Vendors.Databases, func(database Database) bool { return database.RawProgram == program }):
			claim(in.devices.byName[name], byRawDatabase)
		default:
			claim(in.devices.byName[name], stack.Claim{By: "the process " + program + ", as a raw device"})
		}
	}
	for _, device := range in.devices.all {
		if slices.ContainsFunc(host.DisksUnder(device.DiskNames()), unclaimed) {
			if place, err := in.resolve("/dev/" + device.Name); err == nil && place.owner != "" && place.owner != "0" {
				claim(device, stack.Claim{By: "user " + place.owner + ", who owns " + device.Path + " as a raw device"})
			}
		}
	}
	doubt := in.doubtAboutUse(openErr)
	contents := in.contents()
	for i := range host.Disks {
		if disk := &host.Disks[i]; unclaimed(disk) {
			claim, ok := contents[disk.Name]
			if !ok {
				claim = in.claimByHead(disk)
			}
			if unused := claim.Value.Idle || claim.Value.By == ""; claim.Known && unused && doubt != "" {
				claim = stack.Missing[stack.Claim](doubt)
			}
			disk.Claim = claim
		}
	}
}

// diskScanners open every disk, used or not.
var diskScanners = []string{"multipathd", "systemd-udevd", "(udev-worker)", "blkid"}

// addAliases keeps the names by which a script's output, saved apart, may know a DiskManager's disk.
func (in *Inspection) addAliases(host *stack.Host) {
	for _, manager := range in.options.Vendors.diskManagers() {
		if !slices.ContainsFunc(host.Disks, func(disk stack.Disk) bool { return disk.Claim.Value.By == manager.Claim }) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(in.devices.byPath)) {
			if disks := host.DisksUnder(in.devices.byPath[name].DiskNames()); len(disks) == 1 && disks[0].Claim.Value.By == manager.Claim {
				disks[0].Aliases = append(disks[0].Aliases, name)
			}
		}
	}
}

func unclaimed(disk *stack.Disk) bool {
	return disk.Kind == stack.DataDisk && !disk.Claim.Known && disk.Size > 0
}

// doubtAboutUse says why a use of a disk may have gone unseen, or is empty.
func (in *Inspection) doubtAboutUse(openErr error) string {
	switch {
	case in.mounts.err != nil:
		return Unreadable("the list of mounts", in.mounts.err)
	case in.devices.tangled:
		return "the layers of some devices are unknown"
	case openErr != nil:
		return Unreadable("the list of open devices", openErr)
	default:
		return ""
	}
}

func (in *Inspection) fencingDevices() []*stack.Device {
	var lists []string
	for _, file := range []string{"/etc/sysconfig/sbd", "/etc/default/sbd"} {
		settings, _ := in.Probe(probe.Settings, file)
		lists = append(lists, keyvalue.Lookup(settings, "SBD_DEVICE"))
	}
	parameters, _ := in.clusterParameters()
	for _, parameter := range parameters {
		if parameter.Name != "directory" {
			lists = append(lists, parameter.Value)
		}
	}
	var devices []*stack.Device
	for name := range strings.FieldsFuncSeq(strings.Join(lists, ";"), func(r rune) bool { return strings.ContainsRune(";, ", r) }) {
		devices = append(devices, in.deviceNamed(name).Value)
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
func (in *Inspection) contents() map[string]stack.Fact[stack.Claim] {
	found := map[string]stack.Fact[stack.Claim]{}
	for _, device := range in.devices.all {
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

func (in *Inspection) claimByHead(disk *stack.Disk) stack.Fact[stack.Claim] {
	device := "/dev/" + disk.Name
	head, err := in.Probe(probe.DiskHead, device)
	origin := "the first MiB of " + device
	for _, manager := range in.options.Vendors.diskManagers() {
		if head == manager.Head.Answer {
			return stack.Seen(stack.Claim{By: manager.Claim}, origin)
		}
	}
	switch {
	case err != nil:
		return stack.Missing[stack.Claim](Unreadable(origin, err))
	case head == probe.HeadSBD:
		return stack.Seen(stack.Claim{By: "the cluster, for fencing (SBD)"}, origin)
	case head != probe.HeadBlank:
		return idle("data without a signature, as a raw database device has", origin)
	default:
		return stack.Seen(stack.Claim{}, origin+", mounts and open files")
	}
}
