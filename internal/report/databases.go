package report

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view"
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
	return view.Each(host.Instances, func(instance *stack.Instance) databaseJSON {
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

func orDash(text string) string { return cmp.Or(text, "-") }
