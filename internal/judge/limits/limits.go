// Package limits works out what a volume can deliver for a workload, and
// which limit binds. docs/limits.md describes the model.
package limits

import (
	"slices"

	"sapwood/internal/base/units"
)

// ID names one side of a limit.
type ID string

// The limits.
const (
	DiskIOPS             ID = "disk-iops"
	DiskThroughput       ID = "disk-throughput"
	VMUncachedIOPS       ID = "vm-uncached-iops"
	VMUncachedThroughput ID = "vm-uncached-throughput"
	VMCachedIOPS         ID = "vm-cached-iops"
	VMCachedThroughput   ID = "vm-cached-throughput"
	WriteAcceleratorIOPS ID = "write-accelerator-iops"
	ShareThroughput      ID = "share-throughput"
)

// IDs lists the limits in the order that breaks a tie.
var IDs = []ID{
	DiskIOPS, DiskThroughput, VMUncachedIOPS, VMUncachedThroughput,
	VMCachedIOPS, VMCachedThroughput, WriteAcceleratorIOPS, ShareThroughput,
}

// subjects say whose limit each is, and of what.
var subjects = map[ID]string{
	DiskIOPS: "the disks' IOPS", DiskThroughput: "the disks' throughput",
	VMUncachedIOPS: "the VM's uncached IOPS", VMUncachedThroughput: "the VM's uncached throughput",
	VMCachedIOPS: "the VM's cached IOPS", VMCachedThroughput: "the VM's cached throughput",
	WriteAcceleratorIOPS: "Write Accelerator's IOPS", ShareThroughput: "the share's throughput",
}

// Title is the limit in prose.
func (id ID) Title() string { return id.titled("limit") }

// BurstTitle is its burst figure in prose.
func (id ID) BurstTitle() string { return id.titled("burst limit") }

func (id ID) titled(noun string) string {
	if id == "" {
		return ""
	}
	return subjects[id] + " " + noun
}

// CountsBytes tells a throughput limit from a limit on requests.
func (id ID) CountsBytes() bool {
	return id == DiskThroughput || id == VMUncachedThroughput || id == VMCachedThroughput || id == ShareThroughput
}

// OfVM reports whether the limit follows from the VM's size.
func (id ID) OfVM() bool { return id != DiskIOPS && id != DiskThroughput && id != ShareThroughput }

func (id ID) rank() int { return slices.Index(IDs, id) }

// Side returns the figure of a rate that the limit counts.
func (id ID) Side(rate units.Rate) float64 {
	if id.CountsBytes() {
		return float64(rate.Throughput)
	}
	return float64(rate.IOPS)
}

// Basis says how far a ceiling can be trusted.
type Basis string

// The bases of a ceiling.
const (
	Published Basis = "published"
	// Doubtful rests on a figure that may be off by a factor of two.
	Doubtful Basis = "doubtful"
	// AtMost has a limit on its path that is unknown.
	AtMost Basis = "at-most"
)

// Workload is a pattern of requests.
type Workload struct {
	BlockSize units.Bytes
	// ReadShare is the part of the requests that read, from 0 to 1.
	ReadShare float64
	// CacheHitShare is the part of the reads, and with a ReadWrite cache of
	// the writes, that the host cache answers alone.
	CacheHitShare float64
	// Burst takes each limit's burst figure, as with full credits.
	Burst bool
}

// Bound is what a volume would deliver if one limit were its only one.
type Bound struct {
	ID ID
	// Rate counts the workload's requests and bytes, as the application sees them.
	Rate units.Rate
	// Disk names the slowest disk, for a disk's limit.
	Disk     string
	Doubtful bool
}

// Bounds are the limits on a workload's path.
type Bounds struct {
	// Known has one Bound for each limit, the lowest first.
	Known []Bound
	// Unknown says why further limits have no figure.
	Unknown Gaps
}

// Of returns the bound that one limit sets.
func (b Bounds) Of(id ID) (Bound, bool) {
	return b.first(func(bound Bound) bool { return bound.ID == id })
}

// Lowest returns the bound that binds.
func (b Bounds) Lowest() (Bound, bool) { return b.first(func(Bound) bool { return true }) }

func (b Bounds) first(match func(Bound) bool) (Bound, bool) {
	if i := slices.IndexFunc(b.Known, match); i >= 0 {
		return b.Known[i], true
	}
	return Bound{}, false
}

// Ceiling is the lowest request limit and the lowest byte limit of a volume.
// A side with no known limit is zero, and has no ID.
type Ceiling struct {
	units.Rate
	IOPSLimit, ThroughputLimit ID
	Basis                      Basis
	// Unknown says why the basis is AtMost.
	Unknown Gaps
}

// Exists reports whether any limit is known.
func (c Ceiling) Exists() bool { return c.IOPSLimit != "" || c.ThroughputLimit != "" }

// MissingFigures returns the reasons of Unknown that concern a limit, not the layout.
func (c Ceiling) MissingFigures() []string {
	return slices.DeleteFunc(slices.Clone(c.Unknown), func(gap Gap) bool { return gap.Kind == UnknownSpread }).Reasons()
}

// BoundByVM reports whether a limit of the VM's size sets either side.
func (c Ceiling) BoundByVM() bool {
	return c.IOPSLimit != "" && c.IOPSLimit.OfVM() || c.ThroughputLimit != "" && c.ThroughputLimit.OfVM()
}
