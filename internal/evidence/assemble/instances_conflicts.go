package assemble

import (
	"fmt"
	"maps"
	"slices"

	"sapwood/internal/model/stack"
)

// Claims are a fact's values by what they are of, such as each setting by its name.
type Claims map[string]string

// Dispute is what the inputs about one database, newest first, may disagree on.
// Counters are not disputed: two inputs show two periods.
type Dispute struct {
	referee *Referee
	Joined  *stack.Instance
	Inputs  []*stack.Instance
}

// Single reads a fact that is one claim.
func Single[T any](what string) func(*stack.Instance, T) Claims {
	return func(_ *stack.Instance, value T) Claims { return Claims{what: fmt.Sprint(value)} }
}

// Arbitrate holds each claim against the newest input that makes it, and makes
// unknown what inputs of one age state differently.
func Arbitrate[T any](d Dispute, fact func(*stack.Instance) *stack.Fact[T], read func(*stack.Instance, T) Claims) {
	newest := map[string]Sighting[string]{}
	for _, input := range d.Inputs {
		if !fact(input).Known {
			continue
		}
		made := read(input, fact(input).Value)
		for _, what := range slices.Sorted(maps.Keys(made)) {
			first, seen := newest[what]
			if !seen {
				newest[what] = Sighting[string]{made[what], input.Source}
			} else if first.Value != made[what] && d.referee.Ties(first.Source, input.Source) {
				why := fmt.Sprintf("%s is %s in %s, but %s in %s", what, first.Value, first.Source.Label(), made[what], input.Source.Label())
				AddGaps(d.Joined, "Inputs of one age disagree: "+why+". Leave out the one that is out of date.")
				*fact(d.Joined) = stack.Missing[T](why)
				return
			}
		}
	}
}
