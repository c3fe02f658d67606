package runreport

import (
	"strings"

	"sapwood/internal/judge/explain"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

// summary is a table that the terminal and the page show alike.
type summary struct {
	Title string
	// Bad marks a title that is bad news.
	Bad   bool
	Table view.Table
	Notes []string
}

// figuresTable has names in its first column, and figures in the others.
func figuresTable(head ...string) view.Table {
	return view.Table{Align: "l" + strings.Repeat("r", len(head)-1), Indent: indent, Head: head}
}

// summaries are what several runs say only together.
func summaries(verdicts []explain.Verdict) []summary {
	return append(backupTables(verdicts), togetherTables(verdicts)...)
}

func (p *printer) tables(all []summary) {
	for _, s := range all {
		tone := term.Strong
		if s.Bad {
			tone = term.Bad
		}
		p.Line()
		p.Text(plain(""), tone.Of(s.Title))
		s.Table.Write(p.Page)
		p.items(s.Notes)
	}
}
