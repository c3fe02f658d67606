package runbookreport

import (
	"fmt"
	"io"
	"strings"

	"sapwood/internal/report"
	"sapwood/internal/report/view/term"
)

const commandMargin = "        "

func writeText(w io.Writer, result Result) error {
	page := term.NewPage(w)
	for i, c := range result.chapters {
		if i > 0 {
			page.Line()
		}
		c.writeText(page)
		if err := page.Flush(); err != nil {
			return err
		}
	}
	if len(result.Errors)+len(result.Notes) > 0 {
		page.Line()
		report.WriteLeftOut(page, result.Errors, result.Notes)
	}
	return page.Flush()
}

func (c chapter) writeText(page *term.Page) {
	page.Text(term.Span{}, term.Strong.Of("Runbook for "+c.Label+": "+c.Verdict))
	if len(c.Facts) > 0 {
		page.Line()
	}
	for _, f := range c.Facts {
		name, bullet := f.Name, ""
		if len(f.Texts) > 1 {
			bullet = "- "
		}
		for _, text := range f.Texts {
			page.Text(term.Faint.Of(fmt.Sprintf("%-9s%s", name, bullet)), term.Plain.Of(text))
			name = ""
		}
	}
	for _, s := range c.Sections {
		page.Line()
		page.Line(term.Strong.Of(s.Heading))
		for i, table := range s.Tables {
			if i > 0 {
				page.Line()
			}
			table.Indent = "  "
			table.Write(page)
		}
		for _, paragraph := range s.Paragraphs {
			page.Text(term.Plain.Of("  "), term.Plain.Of(paragraph))
		}
		for _, item := range s.Items {
			page.Text(term.Faint.Of("  - "), term.Plain.Of(item))
		}
		for _, p := range s.Phases {
			p.writeText(page)
		}
	}
}

func (p phase) writeText(page *term.Page) {
	if page.Line(); p.Heading != "" {
		page.Text(term.Plain.Of("  "), term.Caution.Of(p.Heading))
	}
	for _, s := range p.Steps {
		page.Text(term.Faint.Of(fmt.Sprintf("%4d. ", s.Number)), term.Plain.Of("["+strings.ToLower(s.Where)+"] "+s.Say))
		for _, line := range s.Lines(term.Width - len(commandMargin)) {
			page.Line(term.Note.Of(commandMargin + line))
		}
	}
}
