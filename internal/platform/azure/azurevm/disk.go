package azurevm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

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

// TypeTitles are those of all disk types.
func TypeTitles() []string { return slices.Sorted(maps.Values(skuTitles)) }

// ZoneRedundantPremium is Premium SSD with a copy in each of three zones.
const ZoneRedundantPremium SKU = "Premium_ZRS"

// ZoneRedundant reports whether a disk outlives its zone, and so has none.
func (s SKU) ZoneRedundant() bool { return strings.HasSuffix(strings.ToUpper(string(s)), "_ZRS") }

// Type returns the locally redundant SKU of the same disk type, or "" for a
// type that sapwood does not know.
func (s SKU) Type() SKU {
	switch s {
	case PremiumSSD, PremiumSSDv2, UltraDisk, StandardSSD, StandardHDD:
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

// DetachesToGrow reports whether Azure gives a disk that size only while no VM holds it, as Microsoft's page expand-disks says.
func DetachesToGrow(disk Attachment, size units.Bytes) bool {
	return !disk.SKU.Provisioned() && disk.Size <= UncachableFrom && size >= UncachableFrom && size > disk.Size
}

// Attachment is a managed disk with the settings by which a VM holds it.
// Empty and zero fields are unknown.
type Attachment struct {
	LUN              int
	Name, ID         string
	SKU              SKU
	Size             units.Bytes
	Caching          Caching
	WriteAccelerator stack.Fact[bool]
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
	// Database is the one that a plan creates it for.
	Database stack.Database
	// Origin names the inputs that it was joined from, if there are several.
	Origin string
	// Conflict says why fields are unknown, where inputs of one age disagree or a plan leaves them open.
	Conflict string
}

// Cachable reports whether Azure offers a host cache for the disk.
func (a Attachment) Cachable() bool { return !a.SKU.Provisioned() && a.Size < UncachableFrom }

// Cached reports whether the disk's I/O goes through the host cache.
func (a Attachment) Cached() bool {
	return a.Cachable() && (a.Caching == CacheReadOnly || a.Caching == CacheReadWrite)
}

// Listed is the disk as the model holds it.
func (a Attachment) Listed() stack.Attachment {
	listed := stack.Attachment{LUN: a.LUN, Name: a.Name, ID: a.ID, Type: string(a.SKU), Size: a.Size, SectorSize: a.SectorSize, Shared: a.Shared, Origin: a.Origin}
	// Own repeats no field that others may change, so that equal disks compare equal.
	listed.Own = a.with(stack.Attachment{})
	return listed
}

// DiskOf undoes Listed.
func DiskOf(listed stack.Attachment) Attachment {
	own, _ := listed.Own.(Attachment)
	return own.with(listed)
}

func (a Attachment) with(listed stack.Attachment) Attachment {
	a.LUN, a.Name, a.ID, a.SKU = listed.LUN, listed.Name, listed.ID, SKU(listed.Type)
	a.Size, a.SectorSize, a.Shared, a.Origin = listed.Size, listed.SectorSize, listed.Shared, listed.Origin
	return a
}

// Behind returns the managed disk behind a disk of the guest.
func Behind(disk *stack.Disk) Attachment { return DiskOf(disk.Attachment.Value) }

// DataDisks returns the data disks that Azure lists on a VM.
func DataDisks(vm *stack.VM) []Attachment {
	return lists.Map(vm.DataDisks.Value, DiskOf)
}

// AcceleratedDisks counts the VM's data disks with Write Accelerator.
func AcceleratedDisks(vm *stack.VM) int {
	return len(lists.Filter(vm.DataDisks.Value, func(disk stack.Attachment) bool { return DiskOf(disk).WriteAccelerator.Value }))
}

// Edit changes a listed disk in place.
func Edit(listed *stack.Attachment, change func(*Attachment)) {
	disk := DiskOf(*listed)
	change(&disk)
	*listed = disk.Listed()
}

// The settings of Hyper-V's SCSI driver.
const (
	RingBufferSize  stack.Setting = "hv_storvsc:storvsc_ringbuffer_size"
	VCPUsPerChannel stack.Setting = "hv_storvsc:storvsc_vcpus_per_sub_channel"
)
