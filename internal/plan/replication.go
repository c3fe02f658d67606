package plan

import (
	"fmt"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// Link is the network from the primary to one standby.
type Link struct {
	Speed     units.Throughput
	RoundTrip time.Duration
	// RPO is how much committed work may be lost.
	RPO time.Duration
}

// Hours writes a long time to the minute.
func Hours(d time.Duration) string {
	minutes := int(d.Round(time.Minute).Minutes())
	switch {
	case minutes < 60:
		return fmt.Sprint(minutes, " min")
	case minutes%60 == 0:
		return fmt.Sprint(minutes/60, " h")
	}
	return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
}

// Replication is what is asked of equal nodes that replicate a database.
type Replication struct {
	// WithDR adds a third node, in DRRegion if that is set.
	WithDR   bool
	DRRegion string
	// LogRate is how fast the database writes its log, over hours.
	LogRate units.Throughput
	// FixedLog has a log that is too small refused, and not enlarged.
	FixedLog bool
	// Dump and Load are what the volumes must deliver. Where one is zero, it follows from them.
	Dump, Load    units.Throughput
	Companion, DR Link
	// React is the time to notice a loss and to decide.
	React time.Duration
}

// Search is a platform that finds machines and disks for complete needs.
type Search interface {
	Cheapest(Needs) (*Plan, error)
	// NodeCost is the price of one node, without the rest of a plan.
	NodeCost(Needs) stack.Fact[units.Money]
	// StreamCeiling reports false if nothing meets the needs.
	StreamCeiling(Needs) (StreamCeiling, bool)
	// WriteLatency is the longest that a write to a disk takes.
	WriteLatency(stack.Attachment) time.Duration
}

// Stream is how fast the database is dumped and loaded. Either reads one of the
// data and backup volumes while it writes the other, and the log and queue go on.
type Stream struct{ Dump, Load units.Throughput }

func (s Stream) highest() units.Throughput { return max(s.Dump, s.Load) }

// StreamRequest is the size of a dump's requests, and the stripe size of its volumes.
const StreamRequest = 128 * units.KiB

// StreamPasses counts how often a stream passes the VM's limit. Without a volume for backups, its other end is the network.
func (n Needs) StreamPasses() units.Throughput {
	if n.Backup > 0 {
		return 2
	}
	return 1
}

// BesideStream is what goes on during a dump or load.
func (n Needs) BesideStream() units.Throughput { return n.LogRate.Throughput + n.QueueRate.Throughput }

// duringStream is what passes the VM during a dump or load, and zero if none is planned for.
func (n Needs) duringStream() units.Throughput {
	if n.Stream.highest() == 0 {
		return 0
	}
	return n.StreamPasses()*n.Stream.highest() + n.BesideStream()
}

// StreamCeiling is what a planned node sustains while it is rebuilt, or another from it.
type StreamCeiling struct {
	// Stream is the fastest dump or load.
	Stream units.Throughput
	// Copy is the fastest that a dump leaves or reaches the volume for backups, and zero without one.
	Copy units.Throughput
}
