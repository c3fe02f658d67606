package view

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	_ "embed" // for the frame
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"unicode"

	"sapwood/internal/base/prose"
)

var (
	//go:embed page.html
	frameTemplates string
	//go:embed page.css
	frameStyle template.CSS
)

// Frame is what stands around the body of every page. A page needs no other file and no network.
type Frame struct {
	Title, Subtitle, Footer string
	Links                   []Link
	Errors                  []InputError
	Notes                   []string
	// Style adds to the frame's. No script runs but Script.
	Style  template.CSS
	Script template.JS
}

// Link leads to a section of the body.
type Link struct{ Anchor, Text string }

// Templates starts a page's set with "list", "table" and the function "counted".
func Templates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"counted": prose.Count[int]}).Parse(frameTemplates))
}

// Write writes the page. The body must write whole characters, as a template does.
func (f Frame) Write(w io.Writer, body func(io.Writer) error) error {
	// A browser hashes the script with its line ends as \n, whatever the checkout made of them.
	f.Script, f.Style = template.JS(strings.ReplaceAll(string(f.Script), "\r", "")), frameStyle+f.Style
	hash := sha256.Sum256([]byte(f.Script))
	data := struct {
		Frame
		ScriptHash string
	}{f, base64.StdEncoding.EncodeToString(hash[:])}
	buffered, templates := bufio.NewWriter(w), Templates()
	visible := visibleWriter{buffered}
	if err := templates.ExecuteTemplate(visible, "frame-head", data); err != nil {
		return err
	}
	if err := body(visible); err != nil {
		return err
	}
	if err := templates.ExecuteTemplate(visible, "frame-foot", data); err != nil {
		return err
	}
	return buffered.Flush()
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
