package plan

import "strings"

// Refusal is the error for needs that nothing meets.
type Refusal struct {
	// Limit is what stands in the way.
	Limit string
	// Nearest are changes of the needs that work.
	Nearest []string
}

func (r *Refusal) Error() string {
	lines := []string{"nothing meets these needs: " + r.Limit + "."}
	if len(r.Nearest) > 0 {
		lines = append(lines, "The nearest that works:")
	}
	for _, change := range r.Nearest {
		lines = append(lines, "  "+change)
	}
	return strings.Join(lines, "\n")
}
