package catalog

import (
	"iter"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Support is a yes or no that may be unknown.
type Support int

// The zero value is unknown, so that a missing fact never passes for a no.
const (
	SupportUnknown Support = iota
	SupportNo
	SupportYes
)

// RemoteLimits caps a VM's traffic to its disks past the host cache. A zero
// side is unknown or not published.
type RemoteLimits struct {
	Uncached units.Rate
	Burst    units.Rate // for 30 minutes
	UltraV2  units.Rate // for Ultra and Premium SSD v2; where zero, Uncached holds
}

// VMSize is what Azure and SAP publish about one size. Zero figures are unknown.
type VMSize struct {
	Name, Family string
	Parent       string // the size whose limits a constrained size has
	VCPUs        int    // active ones
	Memory       units.Bytes
	MaxDataDisks int

	Remote     RemoteLimits // with SCSI, or with the size's only controller
	RemoteNVMe RemoteLimits // with NVMe, on sizes that offer both

	Cached, CachedBurst units.Rate
	CachedDoubtful      bool // Cached is the temp disk's figure, or an old one
	CacheSize           units.Bytes

	WriteAccelerator      Support
	WriteAcceleratorDisks int
	WriteAcceleratorIOPS  units.IOPS // for the whole VM

	SCSI, NVMe bool // the disk controllers on offer
	// Generation1 and Generation2 say which Hyper-V generations of VM the size takes.
	Generation1, Generation2 Support

	AcceleratedNetworking, X86, TempDisk Support
	SAPSupported, HANACertified          Support

	// RawTempDisk is true if the temp disk is local NVMe, which comes unformatted after every stop.
	RawTempDisk bool

	Retiring bool // retired, or announced to be: never to be proposed
	// RetiresOn is the day on which Azure deallocates what is left of the size, if that is known.
	RetiresOn time.Time
}

// OnlyNVMe reports whether the size lacks a SCSI controller.
func (vm *VMSize) OnlyNVMe() bool { return vm.NVMe && !vm.SCSI }

// VM finds a size, in any letter case and with or without "Standard_".
func (c *Catalog) VM(size string) (VMSize, bool) {
	i, ok := c.vmIndex[vmKey(size)]
	if !ok {
		return VMSize{}, false
	}
	return c.vms[i], true
}

// VMs lists all sizes: the embedded ones in their file's order, then the user's.
func (c *Catalog) VMs() []VMSize { return slices.Clone(c.vms) }

// Sizes yields what VMs lists, without a copy. Callers must not change a size.
func (c *Catalog) Sizes() iter.Seq[*VMSize] {
	return func(yield func(*VMSize) bool) {
		for i := range c.vms {
			if !yield(&c.vms[i]) {
				return
			}
		}
	}
}

const sizePrefix = "Standard_"

func vmKey(size string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(size)), "standard_")
}

// The databases that Microsoft's and SAP's tables for Azure single out.
const (
	ASE    stack.Database = "ase"
	HANA   stack.Database = "hana"
	Oracle stack.Database = "oracle"
)
