package awr

import (
	"bytes"
	"strings"
)

// maxLine is far above the widest report; a longer line is no table row.
const maxLine = 2000

// column is the stretch of a line that one run of a ruler covers.
type column struct{ from, to int }

// scanText finds tables by their rulers: the line above names the columns,
// and rows follow up to an empty line.
func scanText(text []byte, r *reader) {
	var (
		above   string
		columns []column
		row     func([]string)
		// spaced is true where an empty line has followed every line so far.
		spaced, blank bool
		copied        copiedTable
	)
	next := func() string {
		line, _, _ := bytes.Cut(bytes.TrimSpace(text[:min(len(text), maxLine)]), []byte("\n"))
		return string(line)
	}
	for raw := range bytes.Lines(text) {
		text = text[len(raw):]
		raw, whole := bytes.CutSuffix(raw, []byte("\n"))
		mayBeCopied := copied.row != nil || bytes.IndexByte(raw, '\t') > 0 || bytes.HasPrefix(raw, []byte("Event "))
		if row == nil && mayBeCopied && len(raw) <= maxLine && copied.take(string(raw), next, r) {
			continue
		}
		line := expanded(raw)
		trimmed := strings.TrimSpace(line)
		if trimmed == "" {
			if !spaced || blank {
				row = nil
			}
			blank = true
			continue
		}
		if strings.Trim(trimmed, "-~ ") == "" {
			row, spaced = nil, blank
			if columns = words(line); len(columns) > 1 {
				row = r.table(cut(above, columns))
			} else {
				r.endTable()
			}
		} else if r.prose(trimmed) {
			row = nil
		} else if label, rest, found := strings.Cut(trimmed, ":"); found && whole && r.labelled(label, strings.Fields(rest)) {
			r.blockSize(trimmed)
		} else if row != nil {
			if !whole {
				line = withoutCutWord(line, columns)
			}
			row(cut(line, columns))
		}
		above, blank = line, false
	}
}

// expanded undoes form feeds, and the tabs that SQL*Plus puts for runs of spaces.
func expanded(raw []byte) string {
	if len(raw) > maxLine {
		return ""
	}
	if !bytes.ContainsAny(raw, "\t\f") {
		return string(raw)
	}
	var line strings.Builder
	for _, char := range string(raw) {
		switch char {
		case '\f':
		case '\t':
			line.WriteString("        "[line.Len()%8:])
		default:
			line.WriteRune(char)
		}
	}
	return line.String()
}

func words(line string) []column {
	var found []column
	for i := 0; i < len(line); i++ {
		if line[i] == ' ' {
			continue
		}
		from := i
		for i < len(line) && line[i] != ' ' {
			i++
		}
		found = append(found, column{from, i})
	}
	return found
}

// cut gives each word to the column that it overlaps most.
func cut(line string, columns []column) []string {
	spans := make([]column, len(columns))
	next := 0
	for _, word := range words(line) {
		for next < len(columns) && columns[next].to <= word.from {
			next++
		}
		best, most := -1, 0
		for i := next; i < len(columns) && columns[i].from < word.to; i++ {
			if overlap := min(word.to, columns[i].to) - max(word.from, columns[i].from); overlap > most {
				best, most = i, overlap
			}
		}
		if best < 0 {
			continue
		}
		if spans[best].to == 0 {
			spans[best].from = word.from
		}
		spans[best].to = word.to
	}
	cells := make([]string, len(columns))
	for i, span := range spans {
		cells[i] = line[span.from:span.to]
	}
	return cells
}

// withoutCutWord drops a last cell that stops short of its column's edge.
func withoutCutWord(line string, columns []column) string {
	for _, c := range columns {
		if c.from <= len(line) && len(line) < c.to {
			return line[:c.from]
		}
	}
	return line
}
