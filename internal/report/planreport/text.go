// Package planreport writes a plan for people and for scripts. It computes nothing.
package planreport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/plan/hadr"
	"sapwood/internal/platform/vsphere/vsan"
	"sapwood/internal/report"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

// Result is a plan, with its HADR or vSAN side if it has one.
type Result struct {
	*plan.Plan
	HADR *hadr.Design
	VSAN *vsan.Design
}

type page struct{ *term.Page }

func (p page) heading(text string) {
	p.Line()
	p.Text(term.Span{}, term.Span{Tone: term.Strong, Text: text})
}

const labelWidth = 12

func (p page) field(label, text string) {
	p.Field(term.Faint.Of("  "+label), labelWidth, term.Plain.Of(text))
}

func (p page) remarks(remarks []plan.Remark) {
	for _, remark := range remarks {
		p.field(remark.About, remark.Text)
	}
}

func (p page) steps(steps []string) {
	for i, step := range steps {
		p.Text(term.Span{Tone: term.Faint, Text: fmt.Sprintf("%4d. ", i+1)}, term.Span{Text: step})
	}
}

// Text writes a plan for a person to read.
func Text(w io.Writer, result Result) error {
	p := page{term.NewPage(w)}
	p.Text(term.Span{}, term.Span{Tone: term.Strong, Text: result.Title})
	for _, warning := range result.Warnings {
		p.Field(term.Caution.Of("  Beware"), labelWidth, term.Span{Tone: term.Caution, Text: warning})
	}
	p.remarks(result.Needs)
	// New nodes are equal; those that grow need not have been.
	shown := result.Nodes[:1]
	if result.Added {
		shown = result.Nodes
	}
	for _, node := range shown {
		if len(shown) > 1 {
			p.heading("=== " + node.Name)
		}
		report.WriteVolumes(p.Page, node.Host)
		p.findings(node.Findings)
		p.cost(result, node, len(result.Nodes)-len(shown)+1)
	}
	if result.VSAN != nil {
		p.vsan(result.VSAN)
	}
	if len(result.Reasons) > 0 {
		p.heading("Why")
		p.remarks(result.Reasons)
	}
	p.alternatives(result.Alternatives, result.PriceBasis != "")
	if result.HADR != nil {
		p.hadr(result.HADR)
	}
	if len(result.SQL) > 0 {
		p.heading("In isql")
		for _, line := range result.SQL {
			p.Line(term.Span{Tone: term.Note, Text: line})
		}
	}
	p.heading("Next")
	for _, note := range result.Notes {
		p.Text(term.Span{Tone: term.Faint, Text: "  - "}, term.Span{Text: note})
	}
	return p.Flush()
}

func (p page) findings(findings []rules.Finding) {
	counts := map[rules.Status]int{}
	var shown []plan.Remark
	for _, finding := range findings {
		counts[finding.Status]++
		remark := plan.Remark{About: string(finding.Status), Text: strings.TrimSpace(finding.Rule.ID+" "+finding.Where) + ": " + finding.Got}
		if finding.Status.Compare(rules.Warn) <= 0 && !slices.Contains(shown, remark) {
			shown = append(shown, remark)
		}
	}
	p.heading(fmt.Sprintf("By the rules of check: %d fail, %d warn, %d unknown, %d pass",
		counts[rules.Fail], counts[rules.Warn], counts[rules.Unknown], counts[rules.Pass]))
	p.remarks(shown)
}

func priceText(price stack.Fact[units.Money]) string {
	if !price.Known {
		return "no price"
	}
	return price.Value.String()
}

func (p page) cost(result Result, node *plan.Node, nodes int) {
	if len(node.Cost.Items) == 0 {
		return
	}
	table := view.Table{Align: "lwr", Indent: "  "}
	row := func(label, what string, price stack.Fact[units.Money], tone term.Tone) {
		table.AddSpans(term.Faint.Of(label), tone.Of(what), tone.Of(priceText(price)))
	}
	if result.Added {
		p.heading("Added cost per month")
	} else {
		p.heading("Cost per month")
	}
	for _, item := range node.Cost.Items {
		row(item.For, item.What, item.Price, term.Plain)
	}
	total := node.Cost.Total()
	row("total", "", total, term.Strong)
	if total.Value.Amount *= float64(nodes); nodes > 1 {
		row("", fmt.Sprintf("for %d nodes", nodes), total, term.Strong)
	}
	table.Write(p.Page)
	p.field("", "At "+result.PriceBasis+"; without OS disk, licences and traffic.")
}

func (p page) alternatives(alternatives []plan.Alternative, priced bool) {
	if len(alternatives) > 0 {
		p.heading("Alternatives, with these flags added or in place of yours")
	}
	for i, other := range alternatives {
		p.Text(term.Span{Tone: term.Faint, Text: fmt.Sprintf("  %c. ", 'A'+i)}, term.Span{Tone: term.Note, Text: other.Flags})
		text := other.What + ": " + other.Gain + "."
		if priced {
			text += " " + limits.PriceText(other.More) + "."
		}
		p.Text(term.Span{Text: "     "}, term.Span{Text: text})
	}
}

func modeName(mode hadr.Mode) string {
	if mode.Synchronous {
		return "synchronous"
	}
	return "asynchronous"
}

func (p page) hadr(design *hadr.Design) {
	p.heading("Log and replication queue")
	p.remarks(design.Sizing)
	p.heading("Replication modes")
	for _, mode := range design.Modes {
		p.field(mode.To, strings.ToUpper(modeName(mode))+". "+mode.Why)
	}
	after := func(d time.Duration) string { return "after " + hadr.Hours(d) }
	for _, loss := range design.Losses {
		p.heading("If the " + loss.Node + " is lost")
		stop := map[time.Duration]string{0: "at once"}[loss.CommitsStop]
		p.field("commits", fmt.Sprintf("stop %s, %s.", cmp.Or(stop, after(loss.CommitsStop)), loss.Stopping))
		p.field("protected", fmt.Sprintf("again %s, the time %s.", after(loss.Protected), loss.Protection))
		p.steps(loss.Steps)
	}
	p.heading("Order of set-up")
	p.steps(design.SetUp)
	p.heading("Order of patching")
	p.steps(design.Patching)
	if design.Weighing != "" {
		p.heading("A third node, or an asynchronous pair")
		p.field("three", priceText(design.Three)+" a month")
		p.field("pair", priceText(design.Pair)+" a month")
		p.field("", design.Weighing)
	}
}
