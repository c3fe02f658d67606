package oracle

import (
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Database is what is known of an Oracle database.
type Database struct {
	Release string
	// Periods holds the waits of each input, the newest first.
	Periods []WaitPeriod
	// RedoBlock is the smallest block size of the redo logs.
	RedoBlock, DataBlock stack.Fact[units.Bytes]
	RedoGroups           stack.Fact[[]RedoGroup]
	DataFiles, TempFiles []stack.Place
	Switches             stack.Fact[LogSwitches]
	// IOOptions is FILESYSTEMIO_OPTIONS in upper case, or empty if it is not set.
	IOOptions  stack.Fact[string]
	DiskGroups []DiskGroup
	// Demotions is what a trace of AIX's file system showed.
	Demotions stack.Fact[Demotions]
}

// Of returns what an instance of Oracle says of itself, or nil.
func Of(instance *stack.Instance) *Database {
	own, _ := instance.Own.(*Database)
	return own
}

// Wait is a wait event over a period.
type Wait struct {
	Event string
	Count int64
	// Average is 0 if the input rounds it away.
	Average time.Duration
	// Share is the part of database time, 0 to 1, or 0 if that is unknown.
	Share float64
}

// NodeWait is a wait on one instance of a RAC.
type NodeWait struct {
	Instance string
	Kind     WaitKind
	Wait
}

// WaitKind is what a wait is for.
type WaitKind int

// The waits that rules judge.
const (
	Commits WaitKind = iota + 1
	BlockReads
	DataWrites
)

// fewWaits is the count below which an average says little.
const fewWaits = 100

// Telling reports whether the waits are enough to judge. Very slow ones are few.
func (w Wait) Telling() bool {
	return w.Count >= fewWaits || w.Average.Minutes()*float64(w.Count) >= 1
}

// WaitPeriod is what a database waited for over a stretch of time.
type WaitPeriod struct {
	// Origin names the input and its period.
	Origin string
	// End is zero unless the input itself says when the period ended.
	End    time.Time
	Length time.Duration
	// DatabaseID and Instance say whose waits they are, if the input does.
	DatabaseID, Instance string
	// Commit is "log file sync"; it is known with a Count of 0 if no session waited.
	// RedoWrite is "log file parallel write", BlockRead "db file sequential read".
	Commit, RedoWrite, BlockRead stack.Fact[Wait]
	// DataWrite is the database writer's wait for a batch, and Stalls are the sessions' waits for that writer.
	DataWrite stack.Fact[Wait]
	Stalls    []Wait
	Nodes     []NodeWait
	// CommitWaitShare is the commits' part of all waiting, from an input that has no times.
	CommitWaitShare float64
	// StandbyWrite is the log writer's wait for a synchronous standby.
	StandbyWrite stack.Fact[Wait]
	// SyncStandby is true if a standby is set to be synchronous.
	SyncStandby stack.Fact[bool]
	// CPUBusy is the host's, and Polled the part of the commits that polled the log writer; both 0 to 1.
	CPUBusy, Polled stack.Fact[float64]
	// WakeUp is how long after the redo write a session runs again, on average.
	WakeUp stack.Fact[time.Duration]
	// Load is all I/O, and Redo that of the log writer, as averages. A zero side is unknown.
	Load, Redo units.Rate
}

// Wait returns the period's wait of a kind.
func (p WaitPeriod) Wait(kind WaitKind) stack.Fact[Wait] {
	switch kind {
	case BlockReads:
		return p.BlockRead
	case DataWrites:
		return p.DataWrite
	default:
		return p.Commit
	}
}

// StallShare is the part of database time in which sessions wait for the database writer.
func (p WaitPeriod) StallShare() (share float64) {
	for _, stall := range p.Stalls {
		share += stall.Share
	}
	return share
}

// SetsAside reports whether the period is of the same database as another, and begins after it ends.
func (p WaitPeriod) SetsAside(other WaitPeriod) bool {
	const rounding = time.Minute // of a report's times
	return p.DatabaseID == other.DatabaseID && p.Instance == other.Instance && p.Length > 0 && !other.End.IsZero() &&
		p.End.After(other.End) && !p.End.Add(rounding-p.Length).Before(other.End)
}

// Slowest returns the period with the slowest waits of a kind, or nil if none
// has enough. Only a later report sets an earlier one aside: a file's time
// proves nothing, and an average over a longer time hides a bad hour.
func (o *Database) Slowest(kind WaitKind) *WaitPeriod {
	var slowest *WaitPeriod
	for i, period := range o.Periods {
		wait := period.Wait(kind).Value
		if wait.Telling() && (slowest == nil || wait.Average > slowest.Wait(kind).Value.Average) &&
			!slices.ContainsFunc(o.Periods, func(later WaitPeriod) bool { return later.SetsAside(period) && later.Wait(kind).Value.Telling() }) {
			slowest = &o.Periods[i]
		}
	}
	return slowest
}

// Period returns the period whose commits are judged, else the most telling, or nil.
func (o *Database) Period() *WaitPeriod {
	if slowest := o.Slowest(Commits); slowest != nil {
		return slowest
	}
	for _, tells := range []func(WaitPeriod) bool{
		func(p WaitPeriod) bool { return p.Commit.Known },
		func(p WaitPeriod) bool { return p.CommitWaitShare > 0 },
		func(WaitPeriod) bool { return true },
	} {
		if i := slices.IndexFunc(o.Periods, tells); i >= 0 {
			return &o.Periods[i]
		}
	}
	return nil
}

// RedoGroup is an online redo log with its copies.
type RedoGroup struct {
	Number  int
	Size    units.Bytes
	Members []stack.Place
}

// LogSwitches is how often the redo logs fill.
type LogSwitches struct {
	PerHour float64
	// Peak is true if PerHour is that of the busiest hour, and not an average.
	Peak bool
	// Hurried is the most switches in one hour that followed another within a minute.
	Hurried int
}

// DiskGroup is an ASM disk group.
type DiskGroup struct {
	// Name lacks the leading "+".
	Name string
	// Copies is how often each extent is kept, or 0 where each file chooses.
	Copies                 int
	Size, Free, Allocation units.Bytes
	// Disks is empty unless all are known.
	Disks []ASMDisk
}

// ASMDisk is a member of a disk group.
type ASMDisk struct {
	Path string
	Size units.Bytes
	// Disk names the host's disk, if the path was followed on the host.
	Disk string
}

// inASM reports whether the file lies in an ASM disk group.
func inASM(p stack.Place) bool { return strings.HasPrefix(p.Path, "+") }

// Demotions counts the direct I/Os that JFS2 passed through its cache instead.
type Demotions struct {
	Count int
	// Files has the count of each file, the highest first.
	Files []DemotedFile
}

// DemotedFile is a file as a trace knows it: by an address, with no path.
type DemotedFile struct {
	Address string
	Count   int
}
