// Package view holds what all reports share: the table, the frame of a page and the envelope of JSON.
package view

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/report/view/term"
)

// Table is rows under an optional head, for a terminal or for the template "table".
type Table struct {
	// Align has a letter for each column: l for names, r for figures, and w for prose, which wraps.
	Align string
	// Indent starts each line in a terminal.
	Indent string
	// Tight parts the columns by one space, not two.
	Tight bool
	Head  []string
	Rows  []Row
}

// Row may lack cells at its end.
type Row struct {
	Cells []term.Span
	// Above is a heading, and Below a remark. Both run across all columns.
	Above, Below term.Span
	// Nested are lines of another table that belong to the row.
	Nested [][]term.Span
}

// Add adds a row in one tone, and returns it for its remarks.
func (t *Table) Add(tone term.Tone, cells ...string) *Row {
	t.Rows = append(t.Rows, rowOf(tone, cells))
	return &t.Rows[len(t.Rows)-1]
}

// AddSpans adds a row whose cells differ in tone.
func (t *Table) AddSpans(cells ...term.Span) { t.Rows = append(t.Rows, Row{Cells: cells}) }

func rowOf(tone term.Tone, cells []string) Row { return Row{Cells: lists.Map(cells, tone.Of)} }

// Figures reports whether a column is set to the right.
func (t Table) Figures(column int) bool { return t.Align[column] == 'r' }

// Write adds the table to a page, unless it has no rows.
func (t Table) Write(page *term.Page) {
	for _, line := range t.Lines() {
		page.Line(line...)
	}
}

// Text is Lines without tones.
func (t Table) Text() []string {
	lines := t.Lines()
	texts := make([]string, len(lines))
	for i, line := range lines {
		for _, span := range line {
			texts[i] += span.Text
		}
	}
	return texts
}

func (t Table) gap() string {
	if t.Tight {
		return " "
	}
	return "  "
}

// narrowest is the least to which a first column, or one of prose, gives way.
const narrowest = 20

// Lines fits the table into a terminal, and drops nothing. A long name in the first column gets a
// line of its own, prose wraps, and the columns that still find no room follow in a further block.
func (t Table) Lines() (lines [][]term.Span) {
	if len(t.Rows) == 0 {
		return nil
	}
	if t.Head != nil {
		t.Rows = append([]Row{rowOf(term.Faint, t.Head)}, t.Rows...)
	}
	widths := t.widths()
	block, used := []int{0}, len(t.Indent)+widths[0]
	for column := 1; column < len(widths); column++ {
		if widths[column] == 0 {
			continue
		}
		if used += len(t.gap()) + widths[column]; used > term.Width {
			lines = append(lines, t.block(block, widths, false)...)
			block, used = []int{0}, len(t.Indent)+widths[0]+len(t.gap())+widths[column]
		}
		block = append(block, column)
	}
	return append(lines, t.block(block, widths, true)...)
}

func (t Table) widths() []int {
	widths, room := make([]int, len(t.Align)), term.Width-len(t.Indent)
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], term.Columns(cell.Text))
		}
	}
	excess := widths[0] - room
	for _, width := range widths[1:] {
		if width > 0 {
			excess += len(t.gap()) + width
		}
	}
	// The first column gives way last, and only where that spares a further block.
	for i, width := range slices.Backward(widths) {
		if t.Align[i] == 'w' || i == 0 && (width-excess >= narrowest || width > room/2) {
			widths[i] = min(width, max(width-excess, narrowest))
			excess -= width - widths[i]
		}
	}
	for i := range widths[1:] {
		widths[i+1] = min(widths[i+1], room-widths[0]-len(t.gap()))
	}
	return widths
}

// block sets some of the columns. The remarks go with the last block.
func (t Table) block(columns, widths []int, last bool) (lines [][]term.Span) {
	var cells [][]term.Span
	var places []int // of each line of cells among the lines
	paragraph := func(margin string, span term.Span) {
		for _, line := range term.Wrap(span.Text, term.Width-len(margin)) {
			if line != "" {
				lines = append(lines, []term.Span{{Text: margin}, {Tone: span.Tone, Text: line}})
			}
		}
	}
	for _, row := range t.Rows {
		paragraph(t.Indent, row.Above)
		first := len(cells)
		for i, column := range columns {
			parts, cell := []string{""}, term.Span{}
			if column < len(row.Cells) {
				cell = row.Cells[column]
			}
			switch {
			case term.Columns(cell.Text) <= widths[column]:
				parts[0] = term.Clean(cell.Text)
			case column == 0 && t.Align[0] != 'w':
				paragraph(t.Indent, cell)
			default:
				parts = term.Wrap(cell.Text, widths[column])
			}
			for n, part := range parts {
				if first+n == len(cells) {
					cells, places, lines = append(cells, make([]term.Span, len(columns))), append(places, len(lines)), append(lines, nil)
				}
				cells[first+n][i] = term.Span{Tone: cell.Tone, Text: part}
			}
		}
		if last {
			paragraph(t.Indent+"  ", row.Below)
			lines = append(lines, row.Nested...)
		}
	}
	for i, line := range t.aligned(columns, cells) {
		lines[places[i]] = line
	}
	return lines
}

// aligned pads the cells to the widest of their column.
func (t Table) aligned(columns []int, cells [][]term.Span) [][]term.Span {
	widths := make([]int, len(columns))
	for _, line := range cells {
		for i, cell := range line {
			widths[i] = max(widths[i], term.Columns(cell.Text))
		}
	}
	for n, line := range cells {
		for len(line) > 1 && line[len(line)-1].Text == "" {
			line = line[:len(line)-1]
		}
		margin := t.Indent
		for i, cell := range line {
			if padding := strings.Repeat(" ", widths[i]-term.Columns(cell.Text)); t.Figures(columns[i]) {
				line[i].Text = margin + padding + cell.Text
			} else {
				line[i].Text = margin + cell.Text + padding
			}
			margin = t.gap()
		}
		end := &line[len(line)-1]
		end.Text, cells[n] = strings.TrimRight(end.Text, " "), line
	}
	return cells
}

// OrDash marks an empty cell.
func OrDash(text string) string { return cmp.Or(text, "-") }
