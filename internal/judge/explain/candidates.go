package explain

import (
	"cmp"
	"slices"

	"sapwood/internal/judge/limits"
	"sapwood/internal/model/stack"
)

// candidate is a VM size with a limit at which the run would have stopped.
type candidate struct {
	*limits.Model
	standing int
	fits     []fit
}

// candidates tries every size in the catalog behind the disks. Nearly any rate
// fits some size, so only a close match with a sustained limit counts.
func (t traffic) candidates(m *limits.Model, device *stack.Device) []candidate {
	var found []candidate
	for size := range t.advisor.Sizes(m, len(device.DiskNames())) {
		routes := t.routes(size.Model, device)
		for _, r := range routes {
			// A size must be able to deliver the rate by its figures, doubtful or not.
			lowest, _ := r.burst.Lowest()
			r.open = r.open && !r.unlikely && (lowest.ID == "" || t.share(lowest) <= usualTo)
		}
		fits := slices.DeleteFunc(t.within(routes, usualFrom, usualTo), func(f fit) bool { return f.burst || !f.ID.OfVM() })
		if len(fits) > 0 {
			found = append(found, candidate{size.Model, size.Standing, fits})
		}
	}
	// A size with an unpublished limit on the path might not deliver the rate at all.
	unproven := func(c candidate) bool { return len(c.fits[0].route.sustained.Unknown) > 0 }
	if slices.ContainsFunc(found, func(c candidate) bool { return !unproven(c) }) {
		found = slices.DeleteFunc(found, unproven)
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(
			before(!a.fits[0].Doubtful, !b.fits[0].Doubtful),
			b.standing-a.standing,
			len(b.fits)-len(a.fits),
			cmp.Compare(b.Size.Value.Memory, a.Size.Value.Memory))
	})
	return found
}

// bindingSides returns which of a pair of limits binds the traffic on the sizes
// that publish both: for large requests it is the throughput on all of them.
func (t traffic) bindingSides(r *route, pair ...limits.ID) []Cause {
	votes := map[limits.ID]int{}
	vote := func(bounds limits.Bounds) {
		if i := slices.IndexFunc(bounds.Known, func(b limits.Bound) bool { return slices.Contains(pair, b.ID) }); i >= 0 {
			votes[bounds.Known[i].ID]++
		}
	}
	// The size's own figures, though doubtful, are the best guide to their ratio.
	if vote(r.sustained); len(votes) == 0 {
		for size := range t.advisor.Sizes(r.model, 0) {
			vote(size.Bounds(r.device, r.load))
		}
	}
	slices.SortStableFunc(pair, func(a, b limits.ID) int { return votes[b] - votes[a] })
	var causes []Cause
	for _, id := range pair {
		if 10*votes[id] >= votes[pair[0]] {
			causes = append(causes, Cause(id))
		}
	}
	return causes
}
