package stack

import (
	"slices"

	"sapwood/internal/base/units"
)

// HANAInstance is what is known of a HANA system with all its databases. A list
// that is not Known may still hold the part that was read.
type HANAInstance struct {
	Version string
	// Host is the name by which HANA knows this host.
	Host      string
	Memory    Fact[units.Bytes]
	BasePaths Fact[[]HANABasePath]
	// FileIO holds the [fileio] keys that somebody set.
	FileIO Fact[[]HANASetting]
	// Disks are the file systems under data and log, as HANA sees them on this host.
	Disks Fact[[]HANADisk]
	IO    Fact[[]HANAIO]
	// Answered are the databases whose output was read, SYSTEMDB among them.
	Answered []string
	// Active are the databases that run. Only SYSTEMDB lists them.
	Active Fact[[]string]
}

// Unanswered returns the running databases of which there is no output.
func (h *HANAInstance) Unanswered() []string {
	return slices.DeleteFunc(slices.Clone(h.Active.Value), func(name string) bool { return slices.Contains(h.Answered, name) })
}

// HANABasePath is one basepath key of global.ini.
type HANABasePath struct {
	Place
	Key string
	Use Use
}

// HANASetting is one key of global.ini.
type HANASetting struct{ Key, Value string }

// HANADisk is a file system's size.
type HANADisk struct {
	Use  Use
	Path string
	Size units.Bytes
}

// HANAIO is the I/O of one database to its data or log volumes on one host, since the start.
// Of backups, only the failed requests are known.
type HANAIO struct {
	Database, Host string
	Use            Use
	// Place is that of the busiest volume.
	Place
	Reads, Writes HANATransfers
}

// HANATransfers is one direction of I/O.
type HANATransfers struct {
	IOTime
	Bytes units.Bytes
	// Failed counts from the last reset of HANA's counters if SinceReset, else from the start.
	Failed     int64
	SinceReset bool
	// Trigger is the time to submit requests as a share of their whole time, on
	// the worst volume that has moved enough to judge.
	Trigger Fact[float64]
}

// Plus adds the I/O of another volume.
func (t HANATransfers) Plus(other HANATransfers) HANATransfers {
	t.IOTime = IOTime{t.Count + other.Count, t.Time + other.Time}
	t.Bytes, t.Failed = t.Bytes+other.Bytes, t.Failed+other.Failed
	if !t.Trigger.Known || other.Trigger.Value > t.Trigger.Value {
		t.Trigger = other.Trigger
	}
	return t
}

// Throughput is the rate while I/O was under way. It is zero without any.
func (t HANATransfers) Throughput() units.Throughput {
	if t.Time <= 0 {
		return 0
	}
	return units.Throughput(float64(t.Bytes) / t.Time.Seconds())
}
