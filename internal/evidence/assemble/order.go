package assemble

import (
	"slices"
	"time"

	"sapwood/internal/model/stack"
)

// fileTimeSlack is how close two files' times count as the same: files are
// saved and copied in any order within one sitting.
const fileTimeSlack = 10 * time.Minute

func sameAge(a, b stack.Source) bool {
	if !a.Dated() && !b.Dated() {
		return a.Collected.Sub(b.Collected).Abs() <= fileTimeSlack
	}
	return a.Dated() == b.Dated() && a.Collected.Equal(b.Collected)
}

// supersedes reports whether a is surely newer than b. A file's content is no
// newer than its time, but may be far older, since a copy gets a new time.
func supersedes(a, b stack.Source) bool {
	if !b.Dated() {
		return a.Dated() && !b.Impossible && a.Collected.Sub(b.Collected) > fileTimeSlack
	}
	return a.Dated() && a.Collected.After(b.Collected)
}

// referee settles the facts of one host, and keeps what is worth saying of them.
type referee struct {
	// favoured is the input to take as the newest, if any.
	favoured stack.Source
	// overruled are the inputs that gave way to one that is not surely newer.
	overruled []stack.Source
	gaps      []string
	sources   []stack.Source
}

// order puts the favoured input first, then those with a date of their own, then
// those with only a file's time, each the newest first.
func (r *referee) order(a, b stack.Source) int {
	class := func(source stack.Source) int {
		switch {
		case source == r.favoured && source != stack.Source{}:
			return 0
		case source.Dated():
			return 1
		default:
			return 2
		}
	}
	if class(a) != class(b) {
		return class(a) - class(b)
	}
	return b.Collected.Compare(a.Collected)
}

// overrule notes that one input went before another, and reports whether only a file's time can have decided.
func (r *referee) overrule(winner, loser stack.Source) bool {
	doubtful := winner != loser && (!winner.Dated() || !loser.Dated()) && !supersedes(winner, loser)
	if doubtful && !slices.Contains(r.overruled, loser) {
		r.overruled = append(r.overruled, loser)
	}
	return doubtful
}

// ties reports whether two inputs are of one age, so that what they disagree on is
// unknown. Two files' times prove no such thing, so each is also judged as the newer.
func (r *referee) ties(first, other stack.Source) bool {
	if !sameAge(first, other) || first == r.favoured && first != other && !first.Dated() {
		return false
	}
	r.overrule(first, other)
	r.overrule(other, first)
	return true
}

func inOrder[T any](r *referee, sightings []sighting[T]) []sighting[T] {
	return slices.SortedStableFunc(slices.Values(sightings), func(a, b sighting[T]) int { return r.order(a.source, b.source) })
}

// DoubtDate marks a date that cannot be right: one after now, or that of a clock that was never set.
func DoubtDate(source *stack.Source, now time.Time) {
	const furthestZone, unsetUntil = 14 * time.Hour, 2000
	latest := now.Add(fileTimeSlack)
	if source.LocalClock {
		latest = latest.Add(furthestZone)
	}
	source.Impossible = source.Collected.After(latest) || source.Collected.Year() <= unsetUntil
}
