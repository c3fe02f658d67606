package stack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/units"
)

// DiskKind is the part that a disk plays in its VM.
type DiskKind string

// The kinds of disk.
const (
	DataDisk DiskKind = "data"
	OSDisk   DiskKind = "os"
	// TempDisk is local to the physical server, and loses its content.
	TempDisk DiskKind = "temp"
	DVD      DiskKind = "dvd"
)

// Disk is a whole disk as Linux sees it. Several paths to one disk are one Disk.
type Disk struct {
	Name string
	// Paths names every path of a multipath disk.
	Paths      []string
	Kind       DiskKind
	Size       units.Bytes
	NVMe       bool
	QueueDepth Fact[int]
	// SectorSize is the logical one.
	SectorSize Fact[units.Bytes]
	// LUN is the number by which the cloud knows a data disk.
	LUN Fact[int]
	// Supposed is true if LUN is only that of one Pairing.
	Supposed bool
	// Address is SCSI's host:channel:target:LUN, where pasted text shows it.
	Address string
	// Link is a name under /dev that outlasts a reboot, if there is one.
	Link string
	// PathLink is the link under /dev/disk/by-path that ends in its LUN or NVMe namespace.
	PathLink string
	// Aliases are the other names of a disk that a database manages: udev's links and labels.
	Aliases    []string
	Attachment Fact[Attachment]
	Claim      Fact[Claim]
}

// Label names the disk in prose.
func (d *Disk) Label() string {
	if d.Supposed {
		return fmt.Sprint("LUN ", d.LUN.Value)
	}
	if d.LUN.Known {
		return fmt.Sprintf("LUN %d (%s)", d.LUN.Value, d.Name)
	}
	return d.Name
}

// SortDisks puts the OS disk first, then data disks by LUN, then the rest.
func SortDisks(disks []Disk) {
	order := []DiskKind{OSDisk, DataDisk, TempDisk, DVD}
	slices.SortStableFunc(disks, func(a, b Disk) int {
		return cmp.Or(
			slices.Index(order, a.Kind)-slices.Index(order, b.Kind),
			a.LUN.Value-b.LUN.Value,
			len(a.Name)-len(b.Name),
			strings.Compare(a.Name, b.Name))
	})
}

// Claim is what keeps a disk from being unused.
type Claim struct {
	// By says who uses the disk. It is empty for a blank disk that nothing uses.
	By string
	// Idle is true if the disk holds something that is not in use now.
	Idle bool
	// Database is true if a database uses the disk with no file system on it.
	Database bool
	// Group is the volume group that a planned change leaves on it.
	Group string
}

// Attachment is a disk as a cloud lists it on a VM. Empty and zero fields are unknown.
type Attachment struct {
	LUN int
	// Name, ID and Type are in the cloud's words.
	Name, ID, Type string
	// SectorSize is the logical one.
	Size, SectorSize units.Bytes
	Shared           bool
	// Origin names the inputs that it was joined from, if there are several.
	Origin string
	// Keeper names the software that attaches an unattached disk whenever it needs it.
	Keeper string
	// Own is what only its cloud has, in a comparable type of that platform's.
	Own any
}
