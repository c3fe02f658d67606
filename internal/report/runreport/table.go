package runreport

import (
	"strings"

	"sapwood/internal/judge/explain"
	"sapwood/internal/report/view/term"
)

// table is a summary that the terminal and the page show alike. Its first
// column holds names, and the others figures.
type table struct {
	Title string
	// Bad marks a title that is bad news.
	Bad   bool
	Head  []string
	Rows  [][]string
	Notes []string
}

// summaries are what several runs say only together.
func summaries(verdicts []explain.Verdict) []table {
	return append(backupTables(verdicts), togetherTables(verdicts)...)
}

func (p *printer) tables(tables []table) {
	for _, t := range tables {
		tone := term.Strong
		if t.Bad {
			tone = term.Bad
		}
		p.Line()
		p.Text(plain(""), term.Span{Tone: tone, Text: t.Title})
		if len(t.Rows) > 0 {
			p.cells(t)
		}
		p.items(t.Notes)
	}
}

// cells starts a further block for the columns that do not fit, and a line of
// its own for a name that is too long.
func (p *printer) cells(t table) {
	const longestName = 44
	rows, widths := append([][]string{t.Head}, t.Rows...), make([]int, len(t.Head))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], term.Columns(cell))
		}
	}
	widths[0] = min(widths[0], longestName)
	for from, to := 1, 1; from < len(widths); from = to {
		for used := len(indent) + widths[0]; to < len(widths) && (to == from || used+2+widths[to] <= term.Width); to++ {
			used += 2 + widths[to]
		}
		for i, row := range rows {
			line := indent + term.Pad(row[0], widths[0])
			if term.Columns(row[0]) > widths[0] {
				p.Text(plain(indent), plain(row[0]))
				line = indent + term.Pad("", widths[0])
			}
			for j := from; j < to; j++ {
				line += strings.Repeat(" ", 2+widths[j]-term.Columns(row[j])) + row[j]
			}
			p.Line(term.Span{Tone: map[bool]term.Tone{true: term.Faint}[i == 0], Text: line})
		}
	}
}
