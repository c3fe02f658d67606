package assemble

import (
	"slices"
	"time"

	"sapwood/internal/model/stack"
)

// fileTimeSlack is how close two files' times count as the same: files are
// saved and copied in any order within one sitting.
const fileTimeSlack = 10 * time.Minute

// SameAge reports whether two inputs count as made at one time.
func SameAge(a, b stack.Source) bool {
	if !a.Dated() && !b.Dated() {
		return a.Collected.Sub(b.Collected).Abs() <= fileTimeSlack
	}
	return a.Dated() == b.Dated() && a.Collected.Equal(b.Collected)
}

// Supersedes reports whether a is surely newer than b. A file's content is no
// newer than its time, but may be far older, since a copy gets a new time.
func Supersedes(a, b stack.Source) bool {
	if !b.Dated() {
		return a.Dated() && !b.Impossible && a.Collected.Sub(b.Collected) > fileTimeSlack
	}
	return a.Dated() && a.Collected.After(b.Collected)
}

// Referee settles the facts of one host, and keeps what is worth saying of them.
type Referee struct {
	// favoured is the input to take as the newest, if any.
	favoured stack.Source
	// isPlan lets it win over an input of the same date too.
	isPlan bool
	// overruled are the inputs that gave way to one that is not surely newer.
	overruled []stack.Source
	// Gaps and Sources are what a platform's join has to add to the host's.
	Gaps    []string
	Sources []stack.Source
}

// Order puts the favoured input first, then those with a date of their own, then
// those with only a file's time, each the newest first.
func (r *Referee) Order(a, b stack.Source) int {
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
func (r *Referee) overrule(winner, loser stack.Source) bool {
	doubtful := winner != loser && (!winner.Dated() || !loser.Dated()) && !Supersedes(winner, loser)
	if doubtful && !slices.Contains(r.overruled, loser) {
		r.overruled = append(r.overruled, loser)
	}
	return doubtful
}

// Ties reports whether two inputs are of one age, so that what they disagree on is
// unknown. Two files' times prove no such thing, so each is also judged as the newer.
func (r *Referee) Ties(first, other stack.Source) bool {
	if !SameAge(first, other) || first == r.favoured && first != other && (!first.Dated() || r.isPlan) {
		return false
	}
	r.overrule(first, other)
	r.overrule(other, first)
	return true
}

// InOrder sorts sightings by the referee's Order.
func InOrder[T any](r *Referee, sightings []Sighting[T]) []Sighting[T] {
	return slices.SortedStableFunc(slices.Values(sightings), func(a, b Sighting[T]) int { return r.Order(a.Source, b.Source) })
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
