package recognise

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"sapwood/internal/database/oracle/awr"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/jsonlist"
	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/load/results"
)

// parts reads a file that may hold several outputs, in any order. Those whose
// ends are plain to see are cut out first, so that no other reader trips over them.
type parts struct {
	options collect.Options
	// rest is what no reader has taken. It keeps the ends of all lines, and so their numbers.
	rest       []byte
	facts      []collect.Facts
	recognised bool
	err        error
	// loose are the readers that took lines of rest, and do not say which.
	loose   []format
	foreign []foreignDocument
}

// foreignDocument is JSON that shows no host.
type foreignDocument struct {
	line int
	text []byte
}

// span is a range of bytes.
type span struct{ from, to int }

func readParts(text []byte, options collect.Options) *parts {
	p := &parts{options: options, rest: text}
	if isOneDocument(text) && slices.ContainsFunc(jsonFormats, func(f format) bool { return p.read(f, text) }) {
		p.rest = nil
		return p
	}
	p.takeAWRReports()
	p.takeDocuments()
	p.takeScriptOutputs()
	p.takeSections()
	if p.takeJSON(); p.err != nil && len(p.facts) == 0 {
		return p
	}
	for _, format := range textFormats {
		if p.read(format, p.rest) {
			p.loose = append(p.loose, format)
		}
	}
	return p
}

func isOneDocument(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[') && jsonlist.End(text) == len(text)
}

func (p *parts) read(format format, text []byte) bool {
	if len(bytes.TrimSpace(text)) == 0 {
		return false
	}
	facts, recognised, err := format.read(text, p.options)
	if !recognised {
		return false
	}
	if p.recognised, p.err = true, cmp.Or(p.err, err); err == nil {
		for i := range facts {
			describe(&facts[i], format.name)
		}
		p.facts = append(p.facts, facts...)
	}
	return true
}

// join puts the spans of rest in a row.
func (p *parts) join(spans []span) []byte {
	var text []byte
	for _, s := range spans {
		text = append(append(text, p.rest[s.from:s.to]...), '\n')
	}
	return text
}

func (p *parts) cut(spans ...span) { p.rest = without(p.rest, spans...) }

// without leaves only the line ends of the spans.
func without(text []byte, spans ...span) []byte {
	if len(spans) == 0 {
		return text
	}
	var kept []byte
	at := 0
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b span) int { return a.from - b.from }) {
		if s.from = max(s.from, at); s.from < s.to {
			kept = append(append(kept, text[at:s.from]...), bytes.Repeat(newline, bytes.Count(text[s.from:s.to], newline))...)
			at = s.to
		}
	}
	return append(kept, text[at:]...)
}

var newline = []byte("\n")

// takeJSON gives all that is left to the first reader of JSON that knows it, be it damaged.
func (p *parts) takeJSON() {
	for _, format := range jsonFormats {
		if p.read(format, p.rest) {
			documents := documentsIn(p.rest)
			if len(documents) == 0 || p.err != nil {
				documents = []span{{0, len(p.rest)}}
			}
			p.cut(documents...)
			return
		}
	}
}

// takeDocuments sorts the sound JSON documents by their reader. Exports of one tool are read together.
func (p *parts) takeDocuments() {
	var recordings, vSphere, exports, foreign []span
	sections := archive.FirstSection(p.rest)
	for _, s := range documentsIn(p.rest) {
		document := p.rest[s.from:s.to]
		knows := func(format format) bool { _, recognised, _ := format.read(document, p.options); return recognised }
		switch {
		case !json.Valid(document):
			return // a reader of the whole says in which line
		case results.Recognise(document):
			foreign = append(foreign, s)
		case knows(recordingFormat):
			recordings = append(recordings, s)
		case sections >= 0 && s.from > sections && bytes.Contains(p.rest[sections:s.from], []byte("azuremetadata")): // supportconfig's own
		case knows(vSphereFormat):
			vSphere = append(vSphere, s)
		case knows(exportFormat):
			exports = append(exports, s)
		default:
			foreign = append(foreign, s)
		}
	}
	for _, s := range recordings {
		p.read(recordingFormat, p.rest[s.from:s.to])
	}
	p.read(vSphereFormat, p.join(vSphere))
	p.read(exportFormat, p.join(exports))
	line, at := 1, 0
	for _, s := range foreign {
		line, at = line+bytes.Count(p.rest[at:s.from], newline), s.from
		p.foreign = append(p.foreign, foreignDocument{line, p.rest[s.from:s.to]})
	}
	p.cut(slices.Concat(recordings, vSphere, exports, foreign)...)
}

// documentsIn finds no document if one seems to be a piece of a larger one.
func documentsIn(text []byte) (documents []span) {
	for at := 0; ; {
		start := jsonStart.FindIndex(text[at:])
		if start == nil {
			return documents
		}
		from := at + start[0]
		length := jsonlist.End(text[from:])
		at = from + length
		if after := bytes.TrimSpace(text[at:]); length == 0 || len(after) > 0 && bytes.ContainsAny(after[:1], `,}]"`) {
			return nil
		}
		documents = append(documents, span{from, at})
	}
}

// takeSections takes supportconfig's. The last has no end, so it stops at settings that it does not announce.
func (p *parts) takeSections() {
	from := archive.FirstSection(p.rest)
	if from < 0 {
		return
	}
	to, last := len(p.rest), bytes.LastIndex(p.rest, []byte("#==["))
	if at := settingsStart.FindIndex(p.rest[last:]); at != nil && !bytes.Contains(p.rest[last:last+at[0]], []byte("/etc/sssd")) {
		to = last + at[0]
	}
	if p.read(sectionsFormat, p.rest[from:to]) {
		p.cut(span{from, to})
	}
}

var settingsStart = regexp.MustCompile(`(?m)^\[(?:sssd|persistence|fileio)\]`)

var (
	reportStart = regexp.MustCompile(`(?im)<!doctype html|<html[\s>]|^[ \t\f]*(?:WORKLOAD REPOSITORY|STATSPACK) `)
	textEnd     = regexp.MustCompile(`(?m)^[ \t]*End of Report.*`)
	htmlEnd     = regexp.MustCompile(`(?i)</html>|\z`)
)

// takeAWRReports leaves a text report that is cut short. Text and HTML are read apart.
func (p *parts) takeAWRReports() {
	if !bytes.Contains(p.rest, []byte("End of Report")) && !bytes.Contains(p.rest, []byte("WORKLOAD REPOSITORY")) {
		return
	}
	found := map[*regexp.Regexp][]span{}
	for at := 0; ; {
		start := reportStart.FindIndex(p.rest[at:])
		if start == nil {
			break
		}
		from, mark := at+start[0], textEnd
		if p.rest[from] == '<' {
			mark = htmlEnd
		}
		end := mark.FindIndex(p.rest[from:])
		if end == nil {
			break
		}
		if at = from + end[1]; awr.Recognise(p.rest[from:at]) {
			found[mark] = append(found[mark], span{from, at})
		}
	}
	for _, mark := range []*regexp.Regexp{textEnd, htmlEnd} {
		p.read(awrFormat, p.join(found[mark]))
	}
	p.cut(slices.Concat(found[textEnd], found[htmlEnd])...)
}

// takeScriptOutputs cuts each run from its first row to its last, with the client's headers between them.
func (p *parts) takeScriptOutputs() {
	taken := false
	for _, format := range scriptFormats {
		before := len(p.facts)
		taken = p.read(format, p.rest) || taken
		// Each run is a source of its own, so that none hides another's failure.
		for i := before + 1; i < len(p.facts); i++ {
			p.facts[i].Source.Kind += fmt.Sprint(", run ", i-before+1)
		}
	}
	if !taken {
		return
	}
	var runs []span
	at := 0
	for line := range bytes.Lines(p.rest) {
		switch isRow := bytes.Contains(line, []byte(tagged.Tag+tagged.Separator)); {
		case isRow && (runs == nil || bytes.Contains(line, []byte("|begin|"))):
			runs = append(runs, span{at, at + len(line)})
		case isRow:
			runs[len(runs)-1].to = at + len(line)
		}
		at += len(line)
	}
	p.cut(runs...)
}

// result has the facts of the sound parts even where another is damaged.
func (p *parts) result() ([]collect.Facts, bool, error) {
	if len(p.facts) > 0 {
		p.facts[0].PassedOver = p.remainder()
		if p.err != nil {
			return p.facts, true, fmt.Errorf("a part of it could not be read: %w", p.err)
		}
	}
	return p.facts, p.recognised, p.err
}
