package runreport

import (
	_ "embed" // for the page
	"html/template"
	"io"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/compare"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/trend"
	"sapwood/internal/load/bench"
	"sapwood/internal/report/historyreport"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/chart"
)

var (
	//go:embed html_page.html
	pageTemplate string
	//go:embed html_page.css
	pageStyle template.CSS
)

// Page is what a report shows.
type Page struct {
	// Command is the one that made the page.
	Command     string
	Verdicts    []explain.Verdict
	Comparisons []compare.Comparison
	Histories   []*trend.Report
	Errors      []InputError
	// Notes name what was passed over outside any one run.
	Notes []string
}

// told picks what a reader is shown. A short history adds to its run only
// if it has an episode to date.
func (p Page) told() ([]*trend.Report, []explain.Verdict) {
	if p.Comparisons != nil {
		return nil, p.Verdicts
	}
	return lists.Filter(p.Histories, func(r *trend.Report) bool { return r.Long() || len(r.Episodes)+len(r.Doubts) > 0 }), p.Verdicts
}

// pageView is a Page with all its words and shapes worked out.
type pageView struct {
	Page
	Sections         []historyreport.Section
	Tables           []summary
	Ladders          []ladderView
	Comparisons      []comparisonView
	Runs             []runView
	Footnote, Missed string
	// RunNotes are those of compared runs, whose details are folded.
	RunNotes []string
}

type ladderView struct {
	Summary string
	Chart   chart.Drawing
}

type runView struct {
	*explain.Verdict
	Row                              overviewRow
	CauseLine, Assuming              string
	Facts, Findings, Lifts, Misleads []string
	Charts                           []chart.Drawing
	Open                             bool
}

// mostOpen is how many runs a page shows unfolded.
const mostOpen = 6

// HTML writes one page that needs no script, and loads nothing.
func HTML(w io.Writer, page Page) error {
	histories, verdicts := page.told()
	page.Verdicts = verdicts
	shown, ladders := pageView{Page: page, Sections: lists.Map(histories, historyreport.SectionOf), Missed: missedKPIs(page.Verdicts)}, bench.Ladders(page.Verdicts)
	shown.Tables = append(percentTables(page.Comparisons), summaries(page.Verdicts)...)
	for _, ladder := range ladders {
		if page.Comparisons == nil {
			shown.Ladders = append(shown.Ladders, ladderView{ladderSummary(page.Verdicts, ladder), ladderChart(page.Verdicts, ladder).Drawing()})
		}
	}
	if page.Comparisons != nil {
		shown.RunNotes = inputNotes(page.Verdicts)
	}
	for _, comparison := range page.Comparisons {
		shown.Comparisons = append(shown.Comparisons, viewOfComparison(comparison, page.Verdicts))
	}
	for i := range page.Verdicts {
		run := viewOfRun(&page.Verdicts[i])
		run.Open = page.Comparisons == nil && !lowerStep(ladders, i) && (len(page.Verdicts) <= mostOpen || run.Run.Series != "" || missesKPI(run.Verdict))
		if shown.Runs = append(shown.Runs, run); len(run.Also) > 0 {
			shown.Footnote = otherCauses
		}
	}
	parsed, err := view.Templates().New("body").Funcs(template.FuncMap{
		"elapsed": explain.Elapsed, "percent": explain.Percent, "side": explain.Side, "limit": limitName,
		"iops":  func(rate units.Rate) string { return chart.Number(axis{}.of(rate)) },
		"mibps": func(rate units.Rate) string { return chart.Number(axis{true}.of(rate)) },
		"kpi":   kpiText,
	}).Parse(pageTemplate + chart.Template + historyreport.Template)
	if err != nil {
		return err
	}
	frame := view.Frame{Title: "Storage measurement: " + page.Command, Subtitle: prose.Count(len(page.Verdicts), "run"), Errors: page.Errors, Notes: page.Notes, Style: pageStyle}
	if len(histories) > 0 {
		frame.Style, frame.Subtitle = pageStyle+historyreport.Style, prose.List(lists.Map(histories, (*trend.Report).Title))
	}
	return frame.Write(w, func(w io.Writer) error { return parsed.Execute(w, shown) })
}

func viewOfRun(v *explain.Verdict) runView {
	shown := runView{
		Verdict: v, Row: overviewOf(v), CauseLine: causeLine(v), Assuming: assuming(v), Facts: Facts(v),
		Findings: slices.Concat(v.Evidence, candidatesText(v), notesOf(v), v.Unseen),
	}
	for _, remedy := range v.Remedies {
		shown.Lifts = append(shown.Lifts, RemedyText(remedy))
	}
	for _, warning := range v.Warnings {
		shown.Misleads = append(shown.Misleads, warning.Text)
	}
	for _, drawn := range chartsOf(v) {
		shown.Charts = append(shown.Charts, drawn.Drawing())
	}
	return shown
}
