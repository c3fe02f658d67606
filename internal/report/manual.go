package report

import (
	"fmt"
	"io"
	"strings"

	"sapwood/internal/judge/rules"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

// RuleList writes each rule's ID and title.
func RuleList(w io.Writer, all []rules.Rule) error {
	page, table := term.NewPage(w), view.Table{Align: "lw"}
	for _, rule := range all {
		table.AddSpans(strong(rule.ID), plain(rule.Title))
	}
	table.Write(page)
	page.Line()
	page.Line(faint(`"sapwood rules ID" explains one.`))
	return page.Flush()
}

// RulePages writes all that there is to say about each rule.
func RulePages(w io.Writer, all []rules.Rule) error {
	page := term.NewPage(w)
	for _, rule := range all {
		page.Text(strong(rule.ID+": "), plain(rule.Title))
		page.Line()
		page.Field(faint("Why"), 10, plain(rule.Why))
		page.Field(faint("Verdicts"), 10, plain(rule.Verdicts))
		page.Line(faint("Sources"))
		for _, source := range rule.Sources {
			page.Line(plain("  " + source.Name))
			page.Line(faint("  " + source.URL))
		}
	}
	return page.Flush()
}

type manualJSON struct {
	view.Envelope
	Rules []ruleJSON `json:"rules"`
}

type ruleJSON struct {
	ID       string       `json:"id"`
	Title    string       `json:"title"`
	Why      string       `json:"why"`
	Verdicts string       `json:"verdicts"`
	Sources  []sourceJSON `json:"sources"`
}

// RulesJSON writes the rules for scripts.
func RulesJSON(w io.Writer, all []rules.Rule) error {
	return view.WriteJSON(w, manualJSON{view.NewEnvelope(nil, nil), view.Each(all, func(rule rules.Rule) ruleJSON {
		return ruleJSON{rule.ID, rule.Title, rule.Why, rule.Verdicts, sourcesToJSON(rule.Sources)}
	})}, view.Literal)
}

// RulesMarkdown writes docs/rules.md.
func RulesMarkdown(w io.Writer, all []rules.Rule) error {
	var page strings.Builder
	page.WriteString("# Rules\n\nThis page is the output of `sapwood rules --format markdown`. [Checking hosts](check.md) explains the statuses.\n")
	for _, rule := range all {
		links := view.Each(rule.Sources, func(source rules.Source) string { return fmt.Sprintf("[%s](%s)", source.Name, source.URL) })
		fmt.Fprintf(&page, "\n## %s\n\n**%s.** %s\n\n%s\n\nSources: %s.\n", rule.ID, rule.Title, rule.Why, rule.Verdicts, strings.Join(links, "; "))
	}
	_, err := io.WriteString(w, page.String())
	return err
}
