package input

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"sapwood/internal/base/lazy"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/evidence/paste"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// Reader knows the formats that it is given, and tries them in their order.
type Reader struct {
	Formats []Format
	Results Results
	// Vendors serve where a text is only looked into, and no Options are given.
	Vendors collect.Vendors
}

// Shape says how a format's text is found among others.
type Shape int

// The shapes.
const (
	// Lines is for a reader that picks its own lines from all that is left.
	Lines Shape = iota
	// Document is JSON.
	Document
	// Script is the output of "sapwood sql".
	Script
	// Measured is read by ReadRuns, and shows no host.
	Measured
	// Streamed is read by Stream alone.
	Streamed
)

// Format is one kind of input.
type Format struct {
	// Name is the kind in prose, for the input's source.
	Name  string
	Shape Shape
	// Late puts a format that accepts much behind those that are not.
	Late bool
	Read ReadFunc
	// Chatter may match the lines of its tool that hold no output, and so are not named as passed over.
	Chatter lazy.Regexp

	// Find may return parts whose ends are plain to see. They are cut out before
	// any other reader trips over them, and each group is read as one text.
	Find func(text []byte) [][]Span
	// Alone is true of a Document that is not read together with the others of its format.
	Alone bool
	// InSection is a word after which a supportconfig holds such a Document as its own.
	InSection string
	// Stored is the "format" field of a Document that sapwood records, and so never writes over.
	Stored string

	// Starts may know a history by its first 64 KiB, unpacked. Stream then reads all of it, in place
	// of any other reader, and without holding its text. It may return facts beside an error.
	Starts func(head []byte) bool
	Stream func(text io.Reader, options collect.Options) ([]collect.Facts, error)

	// ReadRuns returns Foreign for a text of another kind.
	ReadRuns func(text []byte) ([]measure.Run, error)
	Foreign  error
	// Long is true of a measurement that may be of MaxLoadSize.
	Long bool
	// IsPacked may know a measurement that is no text.
	IsPacked func(content []byte) bool
	// OwnsZip may know by its members a zip file that is one measurement, and so is not opened as a folder.
	OwnsZip func(members []string) bool
}

// ReadFunc reports false for a text of another kind.
type ReadFunc func(text []byte, options collect.Options) (facts []collect.Facts, recognised bool, err error)

// Reading is what one input shows, and why it or a part of it shows nothing.
type Reading struct {
	Name  string
	Facts []collect.Facts
	Err   error
}

func (r Reader) formats(shape Shape) (formats []Format) {
	for _, late := range []bool{false, true} {
		for _, format := range r.Formats {
			if format.Shape == shape && format.Late == late {
				formats = append(formats, format)
			}
		}
	}
	return formats
}

func (r Reader) isPacked(content []byte) bool {
	return slices.ContainsFunc(r.Formats, func(format Format) bool { return format.IsPacked != nil && format.IsPacked(content) })
}

// ScriptOutput reads each run of a product's script that a file holds. chatter
// is a pattern for the start of the lines that its client adds.
func ScriptOutput(kind stack.Database, read func(*tagged.Output) collect.Facts, chatter string) Format {
	name, lines := "output of sapwood sql "+string(kind), lazy.Compile(`^\s*(?:`+chatter+`)`)
	return Format{Name: name, Shape: Script, Chatter: lines, Read: func(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
		if !tagged.Recognise(text, string(kind)) {
			return nil, false, nil
		}
		outputs, err := tagged.Parse(text)
		var facts []collect.Facts
		for _, output := range outputs {
			if output.Product == string(kind) {
				facts = append(facts, read(output))
			}
		}
		return facts, true, err
	}}
}

// These limits for SavedText are far above what any server gives.
const (
	MaxSession  = 16 * units.MiB
	MaxSettings = 256 * units.KiB
)

// OfPromptedHost is for a file of the host itself. A database's client may have been connected to another.
func OfPromptedHost(read ReadFunc) ReadFunc {
	return func(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
		all, known, err := read(text, options)
		for i := range all {
			all[i].Prompted = paste.PromptedHost(string(text))
		}
		return all, known, err
	}
}

// SavedText reads a text that holds one of the phrases, which are in lower case.
func SavedText(limit units.Bytes, read func([]byte) (stack.Host, bool), phrases ...string) ReadFunc {
	return func(text []byte, _ collect.Options) ([]collect.Facts, bool, error) {
		// JSON, such as sapwood's own report, only quotes these texts.
		if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
			return nil, false, nil
		}
		tooLarge := units.Bytes(len(text)) > limit
		if tooLarge { // its start tells enough, and a large report of another kind is spared the search
			text = text[:min(limit, units.MiB)]
		}
		lower := bytes.ToLower(text)
		if !slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(lower, []byte(phrase)) }) {
			return nil, false, nil
		}
		host, ok := read(text)
		if !ok {
			return nil, false, nil
		}
		if tooLarge {
			return nil, true, fmt.Errorf("larger than the limit of %s for such a text: cut out the part that matters", limit)
		}
		return []collect.Facts{{Host: host}}, true, nil
	}
}
