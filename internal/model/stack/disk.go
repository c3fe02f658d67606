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
	// LUN is the number by which Azure knows a data disk.
	LUN Fact[int]
	// Link is a name under /dev that outlasts a reboot, if there is one.
	Link string
	// PathLink is the link under /dev/disk/by-path that ends in its LUN or NVMe namespace.
	PathLink string
	// Aliases are the other names of an ASM disk: udev's links and labels.
	Aliases    []string
	Attachment Fact[Attachment]
	Claim      Fact[Claim]
}

// Label names the disk in prose.
func (d *Disk) Label() string {
	if d.LUN.Known {
		return fmt.Sprintf("LUN %d (%s)", d.LUN.Value, d.Name)
	}
	return d.Name
}

// StablePath is the safest name under /dev for the disk.
func (d *Disk) StablePath() string { return cmp.Or(d.Link, "/dev/"+d.Name) }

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
}

// The claims of a database that has no file system on the disk.
const (
	ByASM         = "Oracle ASM"
	ByRawDatabase = "a database, as a raw device"
)

// IsDatabase reports whether a database is known to use the disk raw.
func (c Claim) IsDatabase() bool { return c.By == ByASM || c.By == ByRawDatabase }

// Caching is a mode of Azure's host cache.
type Caching string

// The host cache modes. The empty Caching is unknown.
const (
	CacheNone      Caching = "None"
	CacheReadOnly  Caching = "ReadOnly"
	CacheReadWrite Caching = "ReadWrite"
)

// ParseCaching reads a cache mode in any letter case.
func ParseCaching(text string) (Caching, bool) {
	for _, mode := range []Caching{CacheNone, CacheReadOnly, CacheReadWrite} {
		if strings.EqualFold(text, string(mode)) {
			return mode, true
		}
	}
	return "", false
}

// SKU is an Azure disk type with its redundancy, such as Premium_LRS.
type SKU string

// The locally redundant SKUs.
const (
	PremiumSSD   SKU = "Premium_LRS"
	PremiumSSDv2 SKU = "PremiumV2_LRS"
	UltraDisk    SKU = "UltraSSD_LRS"
	StandardSSD  SKU = "StandardSSD_LRS"
	StandardHDD  SKU = "Standard_LRS"
)

var skuTitles = map[SKU]string{
	PremiumSSD: "Premium SSD", PremiumSSDv2: "Premium SSD v2", UltraDisk: "Ultra Disk",
	StandardSSD: "Standard SSD", StandardHDD: "Standard HDD",
}

// Type returns the locally redundant SKU of the same disk type, or "" for a
// type that sapwood does not know.
func (s SKU) Type() SKU {
	if _, known := skuTitles[s]; known {
		return s
	}
	name, _, _ := strings.Cut(string(s), "_")
	for known := range skuTitles {
		if strings.EqualFold(name+"_LRS", string(known)) {
			return known
		}
	}
	return ""
}

// Title is the disk type in prose.
func (s SKU) Title() string { return cmp.Or(skuTitles[s.Type()], string(s)) }

// Provisioned reports whether performance is bought apart from size.
func (s SKU) Provisioned() bool { return s.Type() == PremiumSSDv2 || s.Type() == UltraDisk }

// UncachableFrom is the size from which Azure caches no disk.
const UncachableFrom = 4096 * units.GiB

// Attachment is a managed disk with the settings by which a VM holds it.
// Empty and zero fields are unknown.
type Attachment struct {
	LUN              int
	Name, ID         string
	SKU              SKU
	Size             units.Bytes
	Caching          Caching
	WriteAccelerator Fact[bool]
	// Tier is a performance tier above the one that Size gives.
	Tier string
	// PerformancePlus is set when a disk of 513 GiB or more is created.
	PerformancePlus bool
	// SectorSize is the logical one of a Premium SSD v2 or Ultra Disk.
	SectorSize units.Bytes
	// Provisioned is what was bought for a Premium SSD v2 or Ultra Disk.
	Provisioned units.Rate
	Shared      bool
	// Ephemeral marks an OS disk that lives on the physical server.
	Ephemeral bool
	// Origin names the inputs that it was joined from, if there are several.
	Origin string
	// Conflict says which of its fields are unknown because inputs of one age disagree.
	Conflict string
}

// Cachable reports whether Azure offers a host cache for the disk.
func (a Attachment) Cachable() bool { return !a.SKU.Provisioned() && a.Size < UncachableFrom }

// Cached reports whether the disk's I/O goes through the host cache.
func (a Attachment) Cached() bool {
	return a.Cachable() && (a.Caching == CacheReadOnly || a.Caching == CacheReadWrite)
}
