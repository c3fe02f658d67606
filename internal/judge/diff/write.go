package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"sapwood/internal/report/view/term"
)

// Text writes the differences for a person: "-" marks the first input, "+" the second.
func Text(w io.Writer, result Result) error {
	page, same := term.NewPage(w), 0
	for _, pair := range result.Pairs {
		if len(pair.Changes)+len(pair.Notes) == 0 && len(result.Pairs) > 1 {
			same++
			continue
		}
		writePair(page, pair)
		if len(result.Pairs)+len(result.OnlyFirst)+len(result.OnlySecond) > 1 {
			page.Line()
		}
	}
	for _, side := range result.OnlyFirst {
		page.Text(term.Span{Tone: term.Caution, Text: "Only in the first   "}, term.Span{Text: side.heading()})
	}
	for _, side := range result.OnlySecond {
		page.Text(term.Span{Tone: term.Caution, Text: "Only in the second  "}, term.Span{Text: side.heading()})
	}
	if same > 0 {
		page.Line(term.Span{Text: fmt.Sprintf("No difference on %d of the %d hosts that both show.", same, len(result.Pairs))})
	}
	for _, problem := range result.Errors {
		page.Text(term.Span{Tone: term.Bad, Text: "Left out  "}, term.Span{Text: problem.Input + ": " + problem.Message})
	}
	for _, note := range result.Notes {
		page.Text(term.Span{Tone: term.Caution, Text: "Note  "}, term.Span{Text: note})
	}
	return page.Flush()
}

func (s Side) heading() string {
	var sources []string
	for _, source := range s.Sources {
		sources = append(sources, source.Label())
	}
	return s.Label + ", from " + strings.Join(sources, " and ")
}

func writePair(page *term.Page, pair Pair) {
	page.Text(term.Span{Tone: term.Faint, Text: "- "}, term.Span{Tone: term.Strong, Text: pair.First.heading()})
	page.Text(term.Span{Tone: term.Faint, Text: "+ "}, term.Span{Tone: term.Strong, Text: pair.Second.heading()})
	for _, note := range pair.Notes {
		page.Text(term.Span{Tone: term.Caution, Text: "Note  "}, term.Span{Text: note})
	}
	if len(pair.Changes) == 0 {
		page.Line(term.Span{Text: "No difference in what both show."})
	}
	var last Change
	for _, change := range pair.Changes {
		if change.Section != last.Section {
			page.Line()
			page.Line(term.Span{Tone: term.Strong, Text: strings.ToUpper(string(change.Section))})
		}
		switch {
		case change.Section == Findings:
			writeFinding(page, change)
		case change.Kind == Added:
			page.Text(term.Span{Tone: term.Note, Text: "+ "}, term.Span{Text: change.Subject + "  " + change.Second})
		case change.Kind == Removed:
			page.Text(term.Span{Tone: term.Note, Text: "- "}, term.Span{Text: change.Subject + "  " + change.First})
		default:
			if change.Subject != "host" && (change.Section != last.Section || change.Subject != last.Subject) {
				page.Text(term.Span{Text: "  "}, term.Span{Text: change.Subject})
			}
			writeSides(page, change.Property, cmp.Or(change.First, "unknown"), cmp.Or(change.Second, "unknown"))
		}
		last = change
	}
}

func writeFinding(page *term.Page, change Change) {
	label := term.Span{Tone: term.Note, Text: "  "}
	if change.Worsened() {
		label = term.Span{Tone: term.Bad, Text: "! "}
	}
	page.Text(label, term.Span{Text: fmt.Sprintf("%s  %s  %s → %s", change.Property, change.Subject,
		cmp.Or(change.FirstStatus, "no finding"), cmp.Or(change.SecondStatus, "no finding"))})
	writeSide(page, "- ", change.First)
	writeSide(page, "+ ", change.Second)
}

// writeSides keeps to one line where it fits.
func writeSides(page *term.Page, name, first, second string) {
	label := term.Span{Tone: term.Faint, Text: "    " + term.Pad(name, 14) + " "}
	if line := first + " → " + second; term.Columns(label.Text+line) <= term.Width {
		page.Line(label, term.Span{Text: line})
		return
	}
	page.Text(term.Span{Text: "    "}, term.Span{Tone: term.Faint, Text: name})
	writeSide(page, "- ", first)
	writeSide(page, "+ ", second)
}

func writeSide(page *term.Page, mark, text string) {
	if text != "" {
		page.Text(term.Span{Tone: term.Faint, Text: "      " + mark}, term.Span{Text: text})
	}
}

type sideJSON struct {
	Name      string    `json:"name"`
	Collected time.Time `json:"collected,omitzero"`
}

type resultJSON struct {
	Schema     int         `json:"schema"`
	Errors     []errorJSON `json:"errors"`
	Notes      []string    `json:"notes,omitempty"`
	Pairs      []pairJSON  `json:"pairs"`
	OnlyFirst  []sideJSON  `json:"only_first"`
	OnlySecond []sideJSON  `json:"only_second"`
}

type pairJSON struct {
	First   sideJSON `json:"first"`
	Second  sideJSON `json:"second"`
	Notes   []string `json:"notes,omitempty"`
	Changes []Change `json:"changes"`
}

type errorJSON struct {
	Input   string `json:"input"`
	Message string `json:"message"`
}

// JSON writes the differences for scripts.
func JSON(w io.Writer, result Result) error {
	document := resultJSON{1, []errorJSON{}, result.Notes, []pairJSON{}, sidesToJSON(result.OnlyFirst...), sidesToJSON(result.OnlySecond...)}
	for _, problem := range result.Errors {
		document.Errors = append(document.Errors, errorJSON(problem))
	}
	for _, pair := range result.Pairs {
		sides := sidesToJSON(pair.First, pair.Second)
		document.Pairs = append(document.Pairs, pairJSON{sides[0], sides[1], pair.Notes, append([]Change{}, pair.Changes...)})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func sidesToJSON(sides ...Side) []sideJSON {
	converted := []sideJSON{}
	for _, side := range sides {
		converted = append(converted, sideJSON{side.Label, side.Collected})
	}
	return converted
}
