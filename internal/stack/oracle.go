package stack

import (
	"slices"
	"strings"
	"time"

	"sapwood/internal/units"
)

// OracleInstance is what is known of an Oracle database.
type OracleInstance struct {
	Release string
	// Periods holds the waits of each input, the newest first.
	Periods []WaitPeriod
	// RedoBlock is the smallest block size of the redo logs.
	RedoBlock, DataBlock Fact[units.Bytes]
	RedoGroups           Fact[[]RedoGroup]
	DataFiles, TempFiles []Place
	Switches             Fact[LogSwitches]
	// IOOptions is FILESYSTEMIO_OPTIONS in upper case, or empty if it is not set.
	IOOptions  Fact[string]
	DiskGroups []DiskGroup
	// Demotions is what a trace of AIX's file system showed.
	Demotions Fact[Demotions]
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
	Wait
}

// FewWaits is the count below which an average says little.
const FewWaits = 100

// WaitPeriod is what a database waited for over a stretch of time.
type WaitPeriod struct {
	// Origin names the input and its period.
	Origin string
	// Commit is "log file sync"; it is known with a Count of 0 if no session waited.
	// RedoWrite is "log file parallel write", BlockRead "db file sequential read".
	Commit, RedoWrite, BlockRead Fact[Wait]
	NodeCommits                  []NodeWait
	// CommitWaitShare is the commits' part of all waiting, from an input that has no times.
	CommitWaitShare float64
	// StandbyWrite is the log writer's wait for a synchronous standby.
	StandbyWrite Fact[Wait]
	// SyncStandby is true if a standby is set to be synchronous.
	SyncStandby Fact[bool]
	// CPUBusy is the host's, and Polled the part of the commits that polled the log writer; both 0 to 1.
	CPUBusy, Polled Fact[float64]
	// WakeUp is how long after the redo write a session runs again, on average.
	WakeUp Fact[time.Duration]
	// Load is all I/O, and Redo that of the log writer, as averages. A zero side is unknown.
	Load, Redo units.Rate
}

// Period returns the newest period that can be judged, else the most telling, or nil.
func (o *OracleInstance) Period() *WaitPeriod {
	for _, tells := range []func(WaitPeriod) bool{
		func(p WaitPeriod) bool { return p.Commit.Value.Count >= FewWaits },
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
	Members []Place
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

// ASM is the FSType of a volume that stands for a disk group. Its Mount is the
// group's name as Oracle writes it, such as "+DATA".
const ASM = "asm"

// IsASM reports whether the volume is an ASM disk group, which is never mounted.
func (v *Volume) IsASM() bool { return v.FSType == ASM }

// InASM reports whether the file lies in an ASM disk group.
func (p Place) InASM() bool { return strings.HasPrefix(p.Path, "+") }
