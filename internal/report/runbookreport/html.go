package runbookreport

import (
	_ "embed" // for the page
	"html/template"
	"io"
	"strings"

	"sapwood/internal/base/prose"
	"sapwood/internal/report"
	"sapwood/internal/report/view"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle template.CSS
)

func writeHTML(w io.Writer, result Result) error {
	page, err := view.Templates().Funcs(template.FuncMap{
		"commands": func(s step) string { return strings.Join(s.Lines(pageWidth), "\n") },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	frame := view.Frame{
		Title: "Runbooks for " + prose.Count(len(result.Hosts), "host"), Subtitle: "Planned on " + result.Planned.Format("2 January 2006") + ". sapwood has changed nothing.",
		Errors: report.InputErrors(result.Errors), Notes: result.Notes, Style: pageStyle,
	}
	for i, label := range result.labels() {
		if len(result.Hosts) == 1 {
			frame.Title = "Runbook for " + label
		} else if i < linkedHosts {
			frame.Links = append(frame.Links, view.Link{Anchor: anchorOf(label), Text: label})
		}
	}
	return frame.Write(w, func(w io.Writer) error {
		for _, c := range result.chapters {
			if err := page.ExecuteTemplate(w, "chapter", c); err != nil {
				return err
			}
		}
		return nil
	})
}

// linkedHosts is as many as the head of the page has room for.
const linkedHosts = 24

func anchorOf(label string) string { return "host-" + fileStem(label) }
