package planner

import (
	"math"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/platform/azure/catalog"
)

// vmBound is the lowest of the VM's throughput limits on a set's way. It has no ID if none is known.
func (s *SetFinder) vmBound(size catalog.VMSize, part plan.Part, set Set) (lowest limits.Bound) {
	model, device := s.alone(size, part, set)
	for _, readShare := range []float64{0, 1} {
		for _, bound := range model.Bounds(device, limits.Workload{BlockSize: plan.StreamRequest, ReadShare: readShare}).Known {
			if bound.ID.OfVM() && bound.ID.CountsBytes() && (lowest.ID == "" || bound.Rate.Throughput < lowest.Rate.Throughput) {
				lowest = bound
			}
		}
	}
	return lowest
}

// StreamCeiling plans a node for complete needs. It reports false if nothing meets them.
func (in Search) StreamCeiling(n plan.Needs) (plan.StreamCeiling, bool) {
	s := newSearch(in.Figures, n.Rules, n.Database)
	c, found := s.cheapest(n)
	if !found {
		return plan.StreamCeiling{}, false
	}
	most := plan.StreamCeiling{Stream: units.Throughput(math.Inf(1))}
	for i, part := range c.parts {
		if !part.Hot() {
			continue
		}
		own := units.Throughput(math.Inf(1))
		if use := part.Role.Use(); use == stack.Data || use == stack.Backup {
			ceiling := s.Ceiling(c.size.VMSize, part, c.sets[i])
			own = min(ceiling.Throughput, units.Throughput(ceiling.IOPS)*units.Throughput(plan.StreamRequest))
		}
		most.Stream = min(most.Stream, own)
		if bound := s.vmBound(c.size.VMSize, part, c.sets[i]); bound.ID != "" {
			free := bound.Rate.Throughput - n.BesideStream()
			most.Stream, own = min(most.Stream, free/n.StreamPasses()), min(own, free)
		}
		if part.Role.Use() == stack.Backup {
			most.Copy = own
		}
	}
	return most, true
}
