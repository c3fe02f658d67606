package report

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/catalog"
)

var (
	//go:embed html/*.html
	htmlTemplates embed.FS
	//go:embed html/report.css
	htmlStyle string
	//go:embed html/report.js
	htmlScript string
)

// statusMarks let a status be read without its colour.
var statusMarks = map[rules.Status]string{
	rules.Fail: "✕", rules.Warn: "!", rules.Unknown: "?", rules.Info: "i", rules.Waived: "w", rules.Pass: "✓",
}

var parsedTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"counted": prose.Count[int], "join": strings.Join, "splitAfter": strings.SplitAfter,
		"mark": func(status rules.Status) string { return statusMarks[status] },
	}).ParseFS(htmlTemplates, "html/*.html"))
})

// reportView is what the page shows.
type reportView struct {
	landscape
	Title, CatalogDate string
	Errors             []check.InputError
	Notes              []string
	Tiles              []tileView
	// Urgent and Others are the Tasks, parted by whether to act.
	Urgent, Others []*task
	// Rules are those with a finding: the columns of the grid.
	Rules      []*rules.Rule
	Statuses   []rules.Status
	Platforms  []string
	Hosts      []hostView
	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

type tileView struct {
	Status  rules.Status
	Count   int
	Caption string
}

// HTML writes one page that needs no other file and no network.
func HTML(w io.Writer, result check.Result) error {
	// A browser hashes the script with its line ends as \n, whatever the checkout made of them.
	code := strings.ReplaceAll(htmlScript, "\r", "")
	hash := sha256.Sum256([]byte(code))
	view := reportView{
		landscape: arrange(result), Title: prose.Count(len(result.Hosts), "host"), CatalogDate: catalog.Date,
		Errors: result.Errors, Notes: result.Notes, Statuses: rules.Statuses,
		Style: template.CSS(htmlStyle), Script: template.JS(code), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	if len(view.Members) == 1 {
		view.Title = view.Members[0].Label
	}
	view.Tiles, view.Rules = tilesOf(view.landscape), rulesOf(view.Members)
	for _, t := range view.Tasks {
		if t.Urgent() {
			view.Urgent = append(view.Urgent, t)
		} else {
			view.Others = append(view.Others, t)
		}
	}
	for i, host := range view.Members {
		view.Hosts = append(view.Hosts, hostView{host, fmt.Sprint("h", i+1), len(view.Members) <= fewHosts, view.Rules})
		if platform := view.Hosts[i].PlatformTitle(); !slices.Contains(view.Platforms, platform) {
			view.Platforms = append(view.Platforms, platform)
		}
	}
	buffered := bufio.NewWriter(w)
	render := func(w io.Writer, name string, data any) error {
		return parsedTemplates().ExecuteTemplate(visibleWriter{w}, name, data)
	}
	if err := render(buffered, "head", view); err != nil {
		return err
	}
	if err := writeEach(buffered, len(view.Hosts), func(part *bytes.Buffer, i int) error { return render(part, "section", view.Hosts[i]) }); err != nil {
		return err
	}
	if err := render(buffered, "foot", view); err != nil {
		return err
	}
	return buffered.Flush()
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
	}
	return slices.SortedFunc(maps.Keys(found), (*rules.Rule).Compare)
}

// visibleWriter replaces control characters, such as those that turn the
// direction of text. A template hands it whole strings, so it splits none.
type visibleWriter struct{ io.Writer }

func (v visibleWriter) Write(text []byte) (int, error) {
	hidden := func(r rune) bool {
		return (r < ' ' || r > '~') && r != '\n' && r != '\r' && r != '\t' && !unicode.IsGraphic(r)
	}
	if !bytes.ContainsFunc(text, hidden) {
		return v.Writer.Write(text)
	}
	_, err := v.Writer.Write(bytes.Map(func(r rune) rune {
		if hidden(r) {
			return '?'
		}
		return r
	}, text))
	return len(text), err
}
