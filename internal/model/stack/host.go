package stack

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/history"
)

// Platform is what a host runs on.
type Platform string

// OtherPlatform is any that sapwood does not know.
const OtherPlatform Platform = "other"

// Host is one machine with its storage.
type Host struct {
	Name      string
	Platform  Platform
	Collected time.Time
	// Production is what a tag or the configuration says. Rules ask InProduction.
	Production Fact[bool]
	OS         OS
	Identity   Identity
	Labels     Labels
	// Suggested is the database that a VM's labels and names point to, if any.
	Suggested Database
	// SetAside is known for a VM that has another job, and no sign of a database.
	SetAside Fact[Purpose]
	// Sources are the inputs that were joined, the newest first.
	Sources []Source
	// Inside is true if the running system was seen, live or recorded, or is planned down to its mounts.
	Inside bool
	// Inferred is true if only the cloud's side was seen. Its volumes then stand
	// for the roles that the disks' names suggest, and are no mounts.
	Inferred bool
	// Outside is the inferred host, if an export lists disks that the view from inside lacks.
	Outside *Host
	// Rivals are the host as other orders of its inputs show it, where only a file's time says which is newer.
	Rivals []*Host
	// Foreign names, in prose, the cloud or hypervisor of a virtual machine on OtherPlatform. Its origin is the sign.
	Foreign Fact[string]
	// VM is nil unless the host is, or may be, a cloud's VM.
	VM      *VM
	Disks   []Disk
	Volumes []Volume
	// Swap holds the block devices that the kernel swaps to.
	Swap []*Device
	// SwapFiles are the files that it swaps to.
	SwapFiles []string
	Fstab     Fact[[]FstabEntry]
	// Cluster is nil unless Pacemaker is set up.
	Cluster *Cluster
	// Tuning is nil unless the kernel's settings were read.
	Tuning *Tuning
	// Own is what one vendor alone says of the host, such as its hypervisor, in a type of that vendor's.
	Own any
	// Instances are the databases that spoke for themselves.
	Instances []*Instance
	// Booted is when it had last started, or zero.
	Booted time.Time
	// Offsets are the moments from which its clock had each offset from UTC, each in that offset.
	Offsets []time.Time
	// DeviceNames has the kernel's name for each block device's number, mapper name and links, without their folders.
	DeviceNames DeviceNames
	// History is its load over time, or nil.
	History *history.Timeline
	// Counters are those of the disks for which the platform keeps any.
	Counters []Counters
	// Peers are the other hosts of its replication group.
	Peers []*Host
	// Pairings are the ways in which pasted text lets disks meet the cloud's, where it leaves that open.
	Pairings []Pairing
	// Requests would settle what pasted text leaves open.
	Requests []Request
	// Gaps say what could not be seen, and what would show it.
	Gaps []string
}

// DropStorage forgets what takes most of a host's memory.
func (h *Host) DropStorage() {
	h.Disks, h.Volumes, h.Swap, h.Fstab, h.Tuning, h.Instances, h.Counters = nil, nil, nil, Fact[[]FstabEntry]{}, nil, nil, nil
	if h.Outside = nil; h.VM != nil {
		h.VM.DataDisks = Fact[[]Attachment]{}
	}
}

// SeesLinux is false for another system, for an export, and for a database's output alone.
func (h *Host) SeesLinux() bool { return h.Inside && h.OS.Family == Linux }

// ReportedPlatform is the platform as reports name it. AIX runs on one kind of machine, and stands for it.
func (h *Host) ReportedPlatform() Platform {
	if h.OS.Family == AIX {
		return Platform(AIX)
	}
	return h.Platform
}

// OSFamily is a kind of operating system. It is empty where no input shows it.
type OSFamily string

// The families.
const (
	Linux   OSFamily = "linux"
	AIX     OSFamily = "aix"
	Windows OSFamily = "windows"
)

// FamilyIn reads a product's name for an operating system, such as "Linux x86 64-bit".
func FamilyIn(name string) OSFamily {
	for _, family := range []OSFamily{Linux, AIX, Windows} {
		if strings.Contains(strings.ToLower(name), string(family)) {
			return family
		}
	}
	return ""
}

// OS is the operating system.
type OS struct {
	Family OSFamily
	// ID and Version are os-release's, such as "sles" and "15.4".
	ID, Version string
	Kernel      string
	Systemd     bool
}

// Cluster is a Pacemaker cluster, as far as storage goes.
type Cluster struct {
	// Mounts are the directories of its Filesystem resources.
	Mounts Fact[[]string]
}

// FstabEntry is one line of /etc/fstab.
type FstabEntry struct {
	Line                   int
	Source, Target, FSType string
	Options                []string
	// Mount is Target with its symbolic links resolved.
	Mount string
	// Device is the block device that Source names today, nil if there is
	// none. It is unknown where Source names no block device.
	Device Fact[*Device]
}

// Scrubbed stands where a probe left a value out.
const Scrubbed = "[scrubbed]"

// HasSource reports whether Source was seen, and so can be written to fstab.
func (e FstabEntry) HasSource() bool { return e.Source != "" && !strings.HasPrefix(e.Source, Scrubbed) }

// Disk returns the disk with a kernel name, or nil.
func (h *Host) Disk(name string) *Disk {
	for i := range h.Disks {
		if h.Disks[i].Name == name {
			return &h.Disks[i]
		}
	}
	return nil
}

// UnmatchedLUNs returns the LUNs of the cloud's data disks that no disk of the host has.
func (h *Host) UnmatchedLUNs() []int {
	var luns []int
	for _, attachment := range h.VM.DataDisks.Value {
		if !slices.ContainsFunc(h.Disks, func(disk Disk) bool { return disk.Is(attachment) }) {
			luns = append(luns, attachment.LUN)
		}
	}
	return luns
}

// DisksOf returns the disks that hold a volume's data, in LUN order.
func (h *Host) DisksOf(volume *Volume) []*Disk {
	return h.DisksUnder(volume.Device.diskNames(make([]string, 0, 32), false))
}

// DisksUnder returns the named disks in LUN order.
func (h *Host) DisksUnder(names []string) []*Disk {
	var disks []*Disk
	for i := range h.Disks {
		if slices.Contains(names, h.Disks[i].Name) {
			disks = append(slices.Grow(disks, max(1, len(names)-len(disks))), &h.Disks[i])
		}
	}
	return disks
}

// Volume returns the volume mounted at a path, or nil.
func (h *Host) Volume(mount string) *Volume {
	for i := range h.Volumes {
		if h.Volumes[i].Mount == mount {
			return &h.Volumes[i]
		}
	}
	return nil
}

// Covering returns the volume that holds a path without links, or nil.
func (h *Host) Covering(name string) *Volume {
	var deepest *Volume
	for i := range h.Volumes {
		if volume := &h.Volumes[i]; Within(name, volume.Mount) && (deepest == nil || len(volume.Mount) > len(deepest.Mount)) {
			deepest = volume
		}
	}
	return deepest
}

// DatabaseVolumes returns the volumes that hold a database directory with one
// of the uses, or with any use if none is given.
func (h *Host) DatabaseVolumes(uses ...Use) []*Volume {
	var volumes []*Volume
	for i := range h.Volumes {
		if h.Volumes[i].Holds(uses...) {
			volumes = append(slices.Grow(volumes, len(h.Volumes)-i), &h.Volumes[i])
		}
	}
	return volumes
}

// VolumesOn returns the volumes that would suffer if one of the disks went away.
func (h *Host) VolumesOn(disks ...*Disk) []*Volume {
	var volumes []*Volume
	for i := range h.Volumes {
		needed := h.Volumes[i].Device.diskNames(make([]string, 0, 32), true)
		if slices.ContainsFunc(disks, func(disk *Disk) bool { return slices.Contains(needed, disk.Name) }) {
			volumes = append(volumes, &h.Volumes[i])
		}
	}
	return volumes
}

// Runs reports whether the host holds data or log of a database.
func (h *Host) Runs(database Database) bool {
	data, log := RoleOf(database, Data), RoleOf(database, Log)
	for i := range h.Volumes {
		if h.Volumes[i].HasRole(data) || h.Volumes[i].HasRole(log) {
			return true
		}
	}
	return false
}

// Lies reports whether a part of the volume is on a disk of the kind.
func (h *Host) Lies(volume *Volume, kind DiskKind) bool {
	if kind == OSDisk && volume.Mount == "/" {
		return true
	}
	return h.AnyDiskUnder(volume.Device, func(disk *Disk) bool { return disk.Kind == kind })
}

// AnyDiskUnder reports whether one of the disks that hold a device matches.
func (h *Host) AnyDiskUnder(device *Device, matches func(*Disk) bool) bool {
	return slices.ContainsFunc(device.diskNames(make([]string, 0, 32), false), func(name string) bool {
		disk := h.Disk(name)
		return disk != nil && matches(disk)
	})
}

// FstabEntries returns the lines of fstab for a mount point.
func (h *Host) FstabEntries(mount string) []FstabEntry {
	return lists.Filter(h.Fstab.Value, func(entry FstabEntry) bool { return entry.Mount == mount })
}

// Volume is a mounted file system.
type Volume struct {
	Mount, Source, FSType string
	Options               []string
	// FileSystemID is equal for mounts of one file system.
	FileSystemID string
	// BindSource is the directory that a bind mount repeats.
	BindSource string
	// Device is nil where no block device is behind the mount, as for NFS.
	Device      *Device
	Directories []Directory
	// SelfManaged is true for disks that a database pools by itself. They are never
	// mounted, and Mount is the database's name for them.
	SelfManaged bool
	// BlockSize is the file system's.
	BlockSize Fact[units.Bytes]
	Usage     Fact[Usage]
	Owner     Fact[MountOwner]
}

// MountOwner is what mounts a volume, other than fstab.
type MountOwner string

// The owners of a mount.
const (
	NoOwner     MountOwner = ""
	Pacemaker   MountOwner = "Pacemaker"
	Autofs      MountOwner = "autofs"
	SystemdUnit MountOwner = "a systemd unit"
)

// Usage is how full a file system is.
type Usage struct {
	Used, Available units.Bytes
	// Stated is the percentage that a tool printed beside sizes that it rounded more, or else 0.
	Stated int
}

// Share is the used part, as df counts it: 0 to 1.
func (u Usage) Share() float64 {
	if u.Stated > 0 {
		return float64(u.Stated) / 100
	}
	return float64(u.Used) / float64(max(u.Used+u.Available, 1))
}

// Percent is Share, rounded down.
func (u Usage) Percent() int { return cmp.Or(u.Stated, int(100*u.Share())) }

// Directory is a place where a database keeps files.
type Directory struct {
	// Path is the name that the database uses; RealPath has its links resolved.
	Path, RealPath string
	Role           Role
	SID            string
	// Origin says what gave the role.
	Origin     string
	OriginKind OriginKind
	// Empty is true if the directory was seen to hold nothing.
	Empty bool
	// File is true for a single file that a link leads out of its directory.
	File bool
}

// Roles returns the volume's roles, the one that names it first.
func (v *Volume) Roles() []Role {
	var roles []Role
	if v.Mount == "/" || v.Mount == "/usr" || v.Mount == "/var" || Within(v.Mount, "/boot") {
		roles = append(roles, RoleOS)
	}
	if roles = append(roles, DatabaseRolesOn(v)...); len(roles) == 0 {
		return []Role{RoleOther}
	}
	return roles
}

// DatabaseRolesOn lists the roles of the volumes' database directories, each once, in the order of CompareRoles.
func DatabaseRolesOn(volumes ...*Volume) []Role {
	var roles []Role
	for _, volume := range volumes {
		for _, directory := range volume.Directories {
			if directory.Role.IsDatabase() {
				roles = append(roles, directory.Role)
			}
		}
	}
	slices.SortFunc(roles, CompareRoles)
	return slices.Compact(roles)
}

// Role is the role that names the volume.
func (v *Volume) Role() Role { return v.Roles()[0] }

// HasRole reports whether a directory on the volume has the role.
func (v *Volume) HasRole(role Role) bool {
	for i := range v.Directories {
		if v.Directories[i].Role == role {
			return true
		}
	}
	return false
}

// Holds reports whether a database directory with one of the uses is on the
// volume, or with any use if none is given.
func (v *Volume) Holds(uses ...Use) bool {
	return slices.ContainsFunc(v.Directories, func(d Directory) bool {
		return len(uses) == 0 || slices.Contains(uses, d.Role.Use())
	})
}

// Encrypted reports whether dm-crypt lies under it.
func (v *Volume) Encrypted() bool { return v.Device.Layer(Crypt) != nil }

// IsNFS reports whether the volume is an NFS mount.
func (v *Volume) IsNFS() bool { return v.FSType == "nfs" || v.FSType == "nfs4" }

// Within reports whether a clean path is dir or lies below it.
func Within(name, dir string) bool {
	rest, below := strings.CutPrefix(name, dir)
	return below && (rest == "" || dir == "/" || rest[0] == '/')
}

// JFS2 is the FSType of AIX's file system.
const JFS2 = "jfs2"
