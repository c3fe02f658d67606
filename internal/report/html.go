package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/judge/trend"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

var (
	//go:embed html/*.html
	htmlTemplates embed.FS
	//go:embed html/report.css
	htmlStyle template.CSS
	//go:embed html/report.js
	htmlScript template.JS
)

// statusMarks let a status be read without its colour.
var statusMarks = map[rules.Status]string{
	rules.Fail: "✕", rules.Warn: "!", rules.Unknown: "?", rules.Info: "i", rules.Waived: "w", rules.Pass: "✓",
}

var parsedTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(view.Templates().Funcs(template.FuncMap{
		"join": strings.Join, "splitAfter": strings.SplitAfter,
		"mark": func(status rules.Status) string { return statusMarks[status] },
	}).ParseFS(htmlTemplates, "html/*.html"))
})

// reportView is what the page shows.
type reportView struct {
	landscape
	Tiles []tileView
	// Urgent and Others are the Tasks, parted by whether to act.
	Urgent, Others []*task
	// Rules are those with a finding: the columns of the grid.
	Rules     []*rules.Rule
	Statuses  []rules.Status
	Platforms []string
	Hosts     []hostView
	// AsideCount heads the AsideGroups.
	AsideCount  string
	AsideGroups []asideGroup
	OutOfSight  string
	Savings     savingsView
	Hostless    []*trend.Report
}

// savingsView is the page's section on money.
type savingsView struct {
	savingSums
	Basis, Task  string
	Bills, Disks view.Table
	// Aside holds the savings of the VMs that have no section.
	Aside view.Table
}

func savingsViewOf(result check.Result, members []*member) savingsView {
	bills := billsOf(members)
	shown := savingsView{sumSavings(result), savingsBasis(result), unattachedTask, billsTable(result, bills, len(bills)), unattachedTable(result.Unattached), view.Table{Align: "lwr"}}
	shown.Disks.Head, shown.Aside.Head = []string{"disk", "type", "size", "a month"}, []string{"VM", "change", "a month"}
	for _, host := range bills {
		if !host.SetAside.Known {
			continue
		}
		for _, saving := range savingViews(host.Savings) {
			shown.Aside.Add(term.Plain, host.Label, prose.Join(" ", saving.Text, saving.Outage, strings.Join(saving.Blockers, " ")), saving.PerMonth.String())
		}
	}
	return shown
}

type tileView struct {
	Status  rules.Status
	Count   int
	Caption string
}

// writeHTML writes one page that needs no other file and no network.
func writeHTML(w io.Writer, result shownResult) error {
	shown := reportView{landscape: arrange(result), Statuses: rules.Statuses, Hostless: result.Hostless}
	shown.Tiles, shown.Rules = tilesOf(shown.landscape), rulesOf(shown.Members)
	shown.AsideCount, shown.AsideGroups, shown.OutOfSight = asideCount(len(shown.Aside)), asideGroups(shown.Aside), outOfSightText(result.Hosts)
	shown.Savings = savingsViewOf(result.Result, slices.Concat(shown.Members, shown.Aside))
	for _, t := range shown.Tasks {
		if t.Urgent() {
			shown.Urgent = append(shown.Urgent, t)
		} else {
			shown.Others = append(shown.Others, t)
		}
	}
	for i, host := range shown.Members {
		shown.Hosts = append(shown.Hosts, hostView{host, fmt.Sprint("h", i+1), len(shown.Members) <= fewHosts, shown.Rules})
		shown.Platforms = lists.AppendNew(shown.Platforms, shown.Hosts[i].PlatformTitle())
	}
	return frameOf(result, shown.landscape).Write(w, func(w io.Writer) error {
		render := parsedTemplates().ExecuteTemplate
		if err := render(w, "head", shown); err != nil {
			return err
		}
		if err := writeEach(w, len(shown.Hosts), func(part *bytes.Buffer, i int) error { return render(part, "section", shown.Hosts[i].whole()) }); err != nil {
			return err
		}
		return render(w, "foot", shown)
	})
}

func frameOf(result shownResult, l landscape) view.Frame {
	frame := view.Frame{
		Title: "Storage check: " + prose.Count(len(l.Members), "host"), Subtitle: "SAP database storage, " + l.Period(),
		Links:  []view.Link{{Anchor: "first", Text: "What to do first"}, {Anchor: "overview", Text: "Hosts by rules"}, {Anchor: "hosts", Text: "Stacks and fixes"}},
		Errors: InputErrors(result.Errors), Notes: result.Notes, Style: htmlStyle, Script: htmlScript,
	}
	dates := distinctWords(view.Each(l.Members, func(host *member) string { return host.sections.LimitsDate() }))
	frame.Footer = prose.Join(" as of ", "Ceilings follow from the vendors' published limits", prose.List(strings.Fields(dates))) + ", and are not measurements."
	if len(l.Aside) > 0 {
		frame.Links = slices.Insert(frame.Links, 2, view.Link{Anchor: "aside", Text: "Set aside"})
	}
	if len(sumSavings(result.Result).All)+len(result.Unattached) > 0 {
		frame.Links = slices.Insert(frame.Links, 1, view.Link{Anchor: "savings", Text: "Savings"})
	}
	if len(l.Members) == 1 {
		frame.Title = "Storage check: " + l.Members[0].Label
	}
	if len(l.Members) > 0 {
		frame.Subtitle += "; checked on " + l.Members[0].Checked.UTC().Format(time.DateOnly)
	}
	if basis := result.PriceBasis; basis != "" && len(l.Members) > 0 {
		frame.Footer += " Money: " + basis + "."
	}
	frame.Footer += " What was not seen is unknown, never a pass. sapwood changed nothing on these hosts."
	return frame
}

// tilesOf counts hosts by their worst finding, and for a single host its findings.
func tilesOf(l landscape) []tileView {
	if len(l.Members) == 1 {
		counts := l.Members[0].Counts
		return []tileView{
			{rules.Fail, counts[rules.Fail], "to fix"}, {rules.Warn, counts[rules.Warn], "worth acting on"},
			{rules.Unknown, counts[rules.Unknown], "could not be seen"}, {rules.Pass, counts[rules.Pass], "in order"},
		}
	}
	return []tileView{
		{rules.Fail, l.standing(rules.Fail), "with a failure"}, {rules.Warn, l.standing(rules.Warn), "with a warning at worst"},
		{rules.Unknown, l.standing(rules.Unknown), "not fully seen"}, {rules.Pass, l.standing(rules.Pass), "with nothing to do"},
	}
}

func rulesOf(members []*member) []*rules.Rule {
	found := map[*rules.Rule]bool{}
	for _, host := range members {
		for _, finding := range host.Findings {
			found[finding.Rule] = true
		}
		for _, rule := range host.FoldedPasses {
			found[rule] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), (*rules.Rule).Compare)
}
