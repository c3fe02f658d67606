package report

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view/term"
)

type databaseJSON struct {
	Kind stack.Database `json:"kind"`
	Name string         `json:"name,omitempty"`
	Gaps []string       `json:"gaps,omitempty"`
	oracleJSON
	ASE  aseJSON  `json:"ase,omitzero"`
	HANA hanaJSON `json:"hana,omitzero"`
}

func databasesToJSON(host check.Host) []databaseJSON {
	return each(host.Instances, func(instance *stack.Instance) databaseJSON {
		out := databaseJSON{Kind: instance.Kind, Name: instance.Name, Gaps: instance.Gaps, oracleJSON: oracleToJSON(instance.Oracle)}
		if instance.ASE != nil {
			out.ASE = aseToJSON(instance)
		}
		if instance.HANA != nil {
			out.HANA = hanaToJSON(host, instance.HANA)
		}
		return out
	})
}

func writeDatabases(page *term.Page, host check.Host) {
	for _, instance := range host.Instances {
		switch {
		case instance.ASE != nil:
			writeASE(page, host, instance)
		case instance.HANA != nil:
			writeHANA(page, host, instance)
		case instance.Oracle != nil:
			writeOracle(page, host, instance)
		}
		for _, gap := range instance.Gaps {
			page.Text(term.Span{Tone: term.Caution, Text: "  Not seen  "}, plain(gap))
		}
	}
}

func writeInstanceHeading(page *term.Page, instance *stack.Instance, about ...string) {
	page.Line()
	name := strings.TrimSpace(instance.Kind.Title() + " " + instance.Name)
	if about = slices.DeleteFunc(about, func(text string) bool { return text == "" }); len(about) == 0 {
		page.Line(strong(name))
	} else {
		page.Text(strong(name+"  "), plain(strings.Join(about, ", ")))
	}
}

// writeNotAsked says what a host's evidence alone leaves out.
func writeNotAsked(page *term.Page, host check.Host, kind stack.Database, what string) {
	if host.Runs(kind) {
		page.Text(plain("  "), faint(`For `+what+`, use "sapwood collect --db", or add the output of "sapwood sql `+string(kind)+`".`))
	}
}

// writeGrid sets rows under a header. In align, r marks a column of figures. A row
// of one cell is a heading. What a line has no room for goes on below, so that no name is cut.
func writeGrid(page *term.Page, align string, rows [][]string) {
	if len(rows) < 2 {
		return
	}
	const widestColumn = 30
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, text := range row {
			if len(row) > 1 {
				widths[i] = min(max(widths[i], term.Columns(text)), widestColumn)
			}
		}
	}
	for n, row := range rows {
		if len(row) == 1 {
			page.Text(plain("  "), plain(row[0]))
			continue
		}
		line := ""
		for i, text := range row {
			if align[i] == 'r' {
				text = strings.Repeat(" ", max(widths[i]-term.Columns(text), 0)) + text
			}
			if line != "" && term.Columns(line)+2+term.Columns(text) > term.Width {
				page.Line(plain(strings.TrimRight(line, " ")))
				line = "    "
			}
			line += "  " + term.Pad(text, widths[i])
		}
		span := plain(strings.TrimRight(line, " "))
		if n == 0 {
			span.Tone = term.Faint
		}
		page.Line(span)
	}
}

func orDash(text string) string { return cmp.Or(text, "-") }
