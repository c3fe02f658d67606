// Package term lays out text for a terminal of 80 columns. Text from hosts and
// files passes through it, so it also keeps control characters off the screen.
package term

import (
	"bytes"
	"io"
	"strings"
	"unicode"

	"github.com/charmbracelet/lipgloss"

	"sapwood/internal/base/lazy"
)

// Width is the number of columns that a page fills.
const Width = 80

// Tone is how a piece of text stands out.
type Tone string

// The tones. Each is also a class on a page.
const (
	Plain   Tone = ""
	Strong  Tone = "strong"
	Faint   Tone = "faint"
	Good    Tone = "good"
	Caution Tone = "caution"
	Bad     Tone = "bad"
	Note    Tone = "note"
)

// Of gives a text the tone.
func (t Tone) Of(text string) Span { return Span{t, text} }

var colours = map[Tone]lipgloss.Color{Good: "2", Caution: "3", Bad: "1", Note: "6"}

// Span is a piece of a line in one tone.
type Span struct {
	Tone Tone
	Text string
}

// Page gathers lines and writes them at once. It has colour only if its
// destination is a terminal and NO_COLOR is not set.
type Page struct {
	destination io.Writer
	renderer    *lipgloss.Renderer
	text        *bytes.Buffer
	height      int
}

// NewPage starts an empty page.
func NewPage(destination io.Writer) *Page {
	return &Page{destination: destination, renderer: lipgloss.NewRenderer(destination), text: new(bytes.Buffer)}
}

// Line adds one line as it is, without wrapping.
func (p *Page) Line(spans ...Span) {
	columns := 0
	for _, span := range spans {
		text := Clean(span.Text)
		columns += Columns(text)
		if span.Tone != Plain {
			style := p.renderer.NewStyle().Bold(span.Tone == Strong || span.Tone == Bad).Faint(span.Tone == Faint)
			text = style.Foreground(colours[span.Tone]).Render(text)
		}
		p.text.WriteString(text)
	}
	p.text.WriteByte('\n')
	p.height += max(1, (columns+Width-1)/Width)
}

// Height is how many rows of a terminal the page fills.
func (p *Page) Height() int { return p.height }

// Discard empties the page.
func (p *Page) Discard() {
	p.text.Reset()
	p.height = 0
}

// Text adds a paragraph that hangs from a label: its later lines are indented
// by the label's width.
func (p *Page) Text(label Span, text Span) {
	p.Hang(label, Span{Text: lipgloss.PlaceHorizontal(Columns(label.Text), lipgloss.Left, "")}, text)
}

// Field is Text under labels that share a width.
func (p *Page) Field(label Span, width int, text Span) {
	p.Text(label.Tone.Of(lipgloss.PlaceHorizontal(width, lipgloss.Left, Clean(label.Text)+" ")), text)
}

// Hang is Text with a margin of the caller's for the later lines.
func (p *Page) Hang(label, margin, text Span) {
	for _, line := range wrap(text.Text, Width-Columns(label.Text), isAddress.MatchString) {
		p.Line(label, Span{text.Tone, line})
		label = margin
	}
}

// Part is a page in this one's colours that gathers its lines in a buffer, and is not to be flushed.
func (p *Page) Part(buffer *bytes.Buffer) *Page { return &Page{renderer: p.renderer, text: buffer} }

// Flush writes the page.
func (p *Page) Flush() error {
	_, err := p.destination.Write(p.text.Bytes())
	p.Discard()
	return err
}

// Clean replaces what a terminal would act on rather than show.
func Clean(text string) string {
	if isPlain(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return '?'
	}, text)
}

func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Columns is the width of a text on the screen.
func Columns(text string) int {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return len(text)
	}
	return lipgloss.Width(Clean(text))
}

// Tail shortens a name from its start, since paths differ at their ends.
func Tail(name string, width int) string {
	runes := []rune(Clean(name))
	runes = runes[max(len(runes)-8*width, 0):]
	for Columns(string(runes)) > width {
		runes = append([]rune("..."), runes[4:]...)
	}
	return string(runes)
}

// Wrap breaks a text at spaces only, so that paths and IDs stay whole, and
// cuts a word that is longer than a line.
func Wrap(text string, width int) []string {
	return wrap(text, width, func(string) bool { return false })
}

// Clip cuts a text that would wrap to more than so many lines.
func Clip(text string, width, lines int) string {
	const mark = " ..."
	wrapped := Wrap(text, width)
	if len(wrapped) <= lines {
		return text
	}
	return strings.Join(append(wrapped[:lines-1], Wrap(wrapped[lines-1], width-len(mark))[0]), " ") + mark
}

// isAddress matches an address of Terraform, which is of use only if it can be copied whole.
var isAddress = lazy.Compile(`^(?:disk:)?(?:module\.|data\.|[a-z]+_\w+\.)[!-~]{1,300}$`)

func wrap(text string, width int, staysWhole func(word string) bool) []string {
	width = max(width, 20)
	var lines []string
	// line is always the piece of the text that ends with the last word.
	text, line, end := Clean(text), "", -1
	for word := range strings.SplitSeq(text, " ") {
		switch end += 1 + len(word); {
		case line == "":
			line = word
		case Columns(line)+1+Columns(word) <= width:
			line = text[end-len(word)-1-len(line) : end]
		default:
			lines, line = append(lines, strings.TrimRight(line, " ")), word
		}
		for Columns(line) > width && !staysWhole(line) {
			head := lipgloss.NewStyle().MaxWidth(width).Render(strings.ToValidUTF8(line[:min(len(line), 8*width)], ""))
			lines, line = append(lines, head), line[len(head):]
		}
	}
	return append(lines, line)
}
