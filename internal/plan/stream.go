package plan

import (
	"math"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

// Stream is how fast the database is dumped and loaded. Either reads one of the
// data and backup volumes while it writes the other, and the log and queue go on.
type Stream struct{ Dump, Load units.Throughput }

func (s Stream) highest() units.Throughput { return max(s.Dump, s.Load) }

// streamRequest is ASE's large I/O, and the stripe size of its volumes.
const streamRequest = 128 * units.KiB

// streamPasses counts how often a stream passes the VM's limit. Without a volume for backups, its other end is the network.
func (n Needs) streamPasses() units.Throughput {
	if n.Backup > 0 {
		return 2
	}
	return 1
}

func (n Needs) besideStream() units.Throughput { return n.LogRate.Throughput + n.QueueRate.Throughput }

// duringStream is what passes the VM during a dump or load, and zero if none is planned for.
func (n Needs) duringStream() units.Throughput {
	if n.Stream.highest() == 0 {
		return 0
	}
	return n.streamPasses()*n.Stream.highest() + n.besideStream()
}

// vmBound is the lowest of the VM's throughput limits on a set's way. It has no ID if none is known.
func (s *Shop) vmBound(size catalog.VMSize, part Part, set Set) (lowest limits.Bound) {
	model, device := s.alone(size, part, set)
	for _, readShare := range []float64{0, 1} {
		for _, bound := range model.Bounds(device, limits.Workload{BlockSize: streamRequest, ReadShare: readShare}).Known {
			if bound.ID.OfVM() && bound.ID.CountsBytes() && (lowest.ID == "" || bound.Rate.Throughput < lowest.Rate.Throughput) {
				lowest = bound
			}
		}
	}
	return lowest
}

// StreamCeiling is what a planned node sustains while it is rebuilt, or another from it.
type StreamCeiling struct {
	// Stream is the fastest dump or load.
	Stream units.Throughput
	// Copy is the fastest that a dump leaves or reaches the volume for backups, and zero without one.
	Copy units.Throughput
}

// StreamCeilingOf plans a node for complete needs. It reports false if nothing meets them.
func StreamCeilingOf(figures *catalog.Catalog, n Needs) (StreamCeiling, bool) {
	s := newSearch(figures, n.Rules, n.Database)
	c, found := s.cheapest(n)
	if !found {
		return StreamCeiling{}, false
	}
	most := StreamCeiling{Stream: units.Throughput(math.Inf(1))}
	for i, part := range c.parts {
		if !part.hot() {
			continue
		}
		own := units.Throughput(math.Inf(1))
		if use := part.Role.Use(); use == stack.Data || use == stack.Backup {
			ceiling := s.Ceiling(c.size.VMSize, part, c.sets[i])
			own = min(ceiling.Throughput, units.Throughput(ceiling.IOPS)*units.Throughput(streamRequest))
		}
		most.Stream = min(most.Stream, own)
		if bound := s.vmBound(c.size.VMSize, part, c.sets[i]); bound.ID != "" {
			free := bound.Rate.Throughput - n.besideStream()
			most.Stream, own = min(most.Stream, free/n.streamPasses()), min(own, free)
		}
		if part.Role.Use() == stack.Backup {
			most.Copy = own
		}
	}
	return most, true
}
