package history

import (
	"slices"
	"time"
)

// placed is a span of a recording with its index there.
type placed struct {
	Span
	index int
}

// ordered returns the recording's spans by their ends. One that is far longer
// than both neighbours bridges a pause, and counts for no more than they do.
func (r *Recording) ordered() []placed {
	spans := make([]placed, 0, len(r.Spans))
	for i, span := range r.Spans {
		if span.Length > 0 {
			spans = append(spans, placed{span, i})
		}
	}
	slices.SortStableFunc(spans, func(a, b placed) int { return a.End.Compare(b.End) })
	for i := range spans {
		var beside time.Duration
		for _, j := range []int{i - 1, i + 1} {
			if j >= 0 && j < len(spans) {
				beside = max(beside, spans[j].Length)
			}
		}
		if len(spans) > 2 && spans[i].Length > beside*5/2 && beside >= usualFloor(spans, i) {
			spans[i].Length = beside
		}
	}
	return spans
}

// usualFloor keeps a stray sample of a second from passing for the interval of the span beside it.
func usualFloor(spans []placed, i int) time.Duration {
	near := make([]Span, 0, 7)
	for _, span := range spans[max(i-3, 0):min(i+4, len(spans))] {
		near = append(near, span.Span)
	}
	return usualLength(near) / 2
}

// cover adds the spans that the timeline lacks. One that it has in part is cut to the rest, if that is half or more.
func (t *Timeline) cover(spans []placed) {
	if len(spans) == 0 {
		return
	}
	first := t.Index(spans[0].Start())
	later := slices.Clone(t.Spans[first:])
	t.Spans = t.Spans[:first]
	for _, span := range spans {
		from, to := span.Start(), span.End
		for len(later) > 0 && later[0].Start().Before(from.Add(span.Length/2)) {
			t.Spans, later = append(t.Spans, later[0]), later[1:]
		}
		if len(t.Spans) > 0 && t.To().After(from) {
			from = t.To()
		}
		if len(later) > 0 && later[0].Start().Before(to) {
			to = later[0].Start()
		}
		if rest := to.Sub(from); rest > 0 && rest >= span.Length/2 {
			t.Spans = append(t.Spans, Span{to, rest})
		}
	}
	t.Spans = append(t.Spans, later...)
}

// move says which span of a recording gives one of the timeline its values.
type move struct{ from, to int }

// moves pairs each span of the timeline with the recording's that holds its middle.
func (t *Timeline) moves(spans []placed) (moves []move) {
	if len(spans) == 0 {
		return nil
	}
	for to := t.Index(spans[0].Start()); to < len(t.Spans) && len(spans) > 0; {
		switch middle := t.Spans[to].End.Add(-t.Spans[to].Length / 2); {
		case middle.After(spans[0].End):
			spans = spans[1:]
		case middle.After(spans[0].Start()):
			moves = append(moves, move{spans[0].index, to})
			fallthrough
		default:
			to++
		}
	}
	return moves
}

// fill gives a column's gaps the values of another. room is the length that it may come to have.
func (c Column) fill(from Column, moves []move, room int) Column {
	if len(from) == 0 || len(moves) == 0 {
		return c
	}
	if c == nil {
		c = make(Column, 0, room)
	}
	for len(c) <= moves[len(moves)-1].to {
		c = append(c, gap)
	}
	for _, m := range moves {
		if _, has := c.At(m.to); !has && m.from < len(from) {
			c[m.to] = from[m.from]
		}
	}
	return c
}
