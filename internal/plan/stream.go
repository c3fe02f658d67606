package plan

import "sapwood/internal/base/units"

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
