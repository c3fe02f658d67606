package hana

import (
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/database/hana/minichecks"
	"sapwood/internal/model/stack"
)

// System is what is known of a HANA system with all its databases. A list
// that is not Known may still hold the part that was read.
type System struct {
	Version string
	// Host is the name by which HANA knows this host.
	Host      string
	Memory    stack.Fact[units.Bytes]
	BasePaths stack.Fact[[]BasePath]
	// ReplicationMode is "primary", a secondary's mode such as "sync", or empty if none was seen.
	ReplicationMode string
	// FileIO holds the [fileio] keys that somebody set.
	FileIO stack.Fact[[]Setting]
	// Disks are the file systems under data and log, as HANA sees them on this host.
	Disks stack.Fact[[]Disk]
	IO    stack.Fact[[]IO]
	// MiniChecks are the I/O rows of SAP's script for this host.
	MiniChecks []minichecks.Check
	// Answered are the databases whose output was read, SYSTEMDB among them.
	Answered []string
	// Active are the databases that run. Only SYSTEMDB lists them.
	Active stack.Fact[[]string]
}

// Of returns what an instance of HANA says of itself, or nil.
func Of(instance *stack.Instance) *System {
	own, _ := instance.Own.(*System)
	return own
}

// Unanswered returns the running databases of which there is no output.
func (h *System) Unanswered() []string {
	return slices.DeleteFunc(slices.Clone(h.Active.Value), func(name string) bool { return slices.Contains(h.Answered, name) })
}

// BasePath is one basepath key of global.ini.
type BasePath struct {
	stack.Place
	Key string
	Use stack.Use
}

// Setting is one key of global.ini.
type Setting struct{ Key, Value string }

// Disk is a file system's size.
type Disk struct {
	Use  stack.Use
	Path string
	Size units.Bytes
}

// IO is the I/O of one database to its data or log volumes on one host, since the start.
// Of backups, only the failed requests are known.
type IO struct {
	Database, Host string
	Use            stack.Use
	// Place is that of the busiest volume.
	stack.Place
	Reads, Writes Transfers
}

// Transfers is one direction of I/O.
type Transfers struct {
	stack.IOTime
	Bytes units.Bytes
	// Failed counts from the last reset of HANA's counters if SinceReset, else from the start.
	Failed     int64
	SinceReset bool
	// Trigger is the time to submit requests as a share of their whole time, on
	// the worst volume that has moved enough to judge.
	Trigger stack.Fact[float64]
}

// Plus adds the I/O of another volume.
func (t Transfers) Plus(other Transfers) Transfers {
	t.IOTime = stack.IOTime{Count: t.Count + other.Count, Time: t.Time + other.Time}
	t.Bytes, t.Failed = t.Bytes+other.Bytes, t.Failed+other.Failed
	if !t.Trigger.Known || other.Trigger.Value > t.Trigger.Value {
		t.Trigger = other.Trigger
	}
	return t
}

// Throughput is the rate while I/O was under way. It is zero without any.
func (t Transfers) Throughput() units.Throughput {
	if t.Time <= 0 {
		return 0
	}
	return units.Throughput(float64(t.Bytes) / t.Time.Seconds())
}
