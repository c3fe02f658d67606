package report

import (
	"slices"
	"strings"

	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

type databaseJSON struct {
	Kind    stack.Database `json:"kind"`
	Name    string         `json:"name,omitempty"`
	Gaps    []string       `json:"gaps,omitempty"`
	Product view.Inline    `json:"-"`
}

func databasesToJSON(host Host) []view.Open[databaseJSON] {
	return view.Each(host.Instances, func(instance *stack.Instance) view.Open[databaseJSON] {
		out := databaseJSON{Kind: instance.Kind, Name: instance.Name, Gaps: instance.Gaps}
		if own := host.databases[instance.Kind].JSON; own != nil {
			out.Product = own(host.Host, instance)
		}
		return view.Open[databaseJSON]{Value: out}
	})
}

func writeDatabases(page *term.Page, host Host) {
	for _, instance := range host.Instances {
		if own := host.databases[instance.Kind].Text; own != nil {
			own(page, host.Host, instance)
		} else {
			WriteInstanceHeading(page, instance)
		}
		for _, gap := range instance.Gaps {
			page.Text(term.Span{Tone: term.Caution, Text: "  Not seen  "}, plain(gap))
		}
	}
}

// WriteInstanceHeading opens a database's section.
func WriteInstanceHeading(page *term.Page, instance *stack.Instance, about ...string) {
	page.Line()
	name := strings.TrimSpace(instance.Kind.Title() + " " + instance.Name)
	if about = slices.DeleteFunc(about, func(text string) bool { return text == "" }); len(about) == 0 {
		page.Line(strong(name))
	} else {
		page.Text(strong(name+"  "), plain(strings.Join(about, ", ")))
	}
}

// WriteNotAsked says what a host's evidence alone leaves out.
func WriteNotAsked(page *term.Page, host check.Host, kind stack.Database, what string) {
	if host.Runs(kind) {
		page.Text(plain("  "), faint(`For `+what+`, use "sapwood collect --db", or add the output of "sapwood sql `+string(kind)+`".`))
	}
}
