package limits

import (
	"slices"

	"sapwood/internal/base/lists"
)

// GapKind says what a Gap lacks.
type GapKind int

// The kinds of gap.
const (
	// NoFigure is a limit without a figure.
	NoFigure GapKind = iota
	// UnseenDisk is a limit whose figure needs a disk's type or size, which no input shows.
	UnseenDisk
	// UnknownSpread is a volume whose disks are added up, though they may not be striped.
	UnknownSpread
)

// Gap is something on a request's path that is unknown.
type Gap struct {
	Kind GapKind
	Why  string
}

// Gaps holds each Gap once.
type Gaps []Gap

// Has reports whether one is of the kind.
func (g Gaps) Has(kind GapKind) bool {
	return slices.ContainsFunc(g, func(gap Gap) bool { return gap.Kind == kind })
}

// Reasons returns the gaps in prose.
func (g Gaps) Reasons() []string {
	return lists.Map(g, func(gap Gap) string { return gap.Why })
}

func (g *Gaps) add(gaps ...Gap) {
	*g = lists.AppendNew(*g, gaps...)
}
