package probe

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// StartsPlain reports whether a text begins as Encode's does.
func StartsPlain(head []byte) bool {
	s := scanner{text: head[:min(len(head), 64)]}
	return s.take('{') && s.key() == "format" && s.string() == evidenceFormat && !s.failed
}

// DecodePlain reads a file as Encode writes it, in any spacing, several times faster than
// encoding/json. It returns nil for all else, which Decode then reads or explains.
func DecodePlain(text []byte) *Evidence {
	s := scanner{text: text, spelt: make([]byte, 0, 4<<10)}
	s.keys.Grow(len(text) / 3)
	if !s.take('{') || s.key() != "format" || s.string() != evidenceFormat || !s.take(',') ||
		s.key() != "version" || !s.take('0'+evidenceVersion) || !s.take(',') || s.key() != "collected" {
		return nil
	}
	var collected time.Time
	stamp := s.at
	s.spell()
	if collected.UnmarshalJSON(bytes.TrimSpace(text[stamp:s.at])) != nil || collected.IsZero() || !s.take(',') || s.key() != "probes" {
		return nil
	}
	evidence, arguments, replies := NewEvidence(collected), make([]string, 0, 256), make([]Reply, 0, 256)
	s.each('{', '}', func() {
		id := ID(s.key())
		arguments, replies = arguments[:0], replies[:0]
		s.each('{', '}', func() {
			arguments = append(arguments, s.key())
			replies = append(replies, s.reply())
		})
		byArgument := make(map[string]Reply, len(replies))
		for i, argument := range arguments {
			byArgument[argument] = replies[i]
		}
		evidence.Probes[id] = byArgument
	})
	if !s.take('}') || s.next() != 0 || s.at < len(text) || s.failed || !utf8.Valid(text) {
		return nil
	}
	return evidence.rescrub()
}

// scanner reads the part of JSON that Encode writes. Once it has failed, what it returns means nothing.
type scanner struct {
	text []byte
	at   int
	// spelt holds the strings just read, without their escapes.
	spelt []byte
	// keys share their memory, since no host keeps one.
	keys   strings.Builder
	failed bool
}

// next passes over white space, and returns what follows it, or zero.
func (s *scanner) next() byte {
	for i, c := range s.text[s.at:] {
		if c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			s.at += i
			return c
		}
	}
	s.at = len(s.text)
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.next() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) need(c byte) { s.failed = s.failed || !s.take(c) }

// each visits the members of a list or an object, which has at least one.
func (s *scanner) each(opening, closing byte, visit func()) {
	for s.need(opening); !s.failed; s.need(',') {
		if visit(); s.take(closing) {
			return
		}
	}
}

func (s *scanner) key() string {
	s.spelt = s.spelt[:0]
	s.spell()
	s.need(':')
	s.keys.Write(s.spelt)
	return s.keys.String()[s.keys.Len()-len(s.spelt):]
}

func (s *scanner) string() string {
	s.spelt = s.spelt[:0]
	s.spell()
	return string(s.spelt)
}

// spell adds the next string to spelt.
func (s *scanner) spell() {
	for s.need('"'); !s.failed; s.unescape() {
		text, end := s.text[s.at:], 0
		for end < len(text) && text[end] != '"' && text[end] != '\\' && text[end] >= ' ' {
			end++
		}
		s.spelt = append(s.spelt, text[:end]...)
		if s.at += end; end < len(text) && text[end] == '"' {
			s.at++
			return
		}
	}
}

func (s *scanner) unescape() {
	const short, meant, long = `"\/tnr`, "\"\\/\t\n\r", len(`\u0000`)
	escape := s.text[s.at:]
	if s.failed = len(escape) < long || escape[0] != '\\'; s.failed { // no file ends so soon after an escape
		return
	}
	if i := strings.IndexByte(short, escape[1]); i >= 0 {
		s.spelt, s.at = append(s.spelt, meant[i]), s.at+2
		return
	}
	code, err := strconv.ParseUint(string(escape[2:long]), 16, 16)
	s.failed = escape[1] != 'u' || err != nil || !utf8.ValidRune(rune(code))
	s.spelt, s.at = utf8.AppendRune(s.spelt, rune(code)), s.at+long
}

func (s *scanner) reply() Reply {
	switch s.next() {
	case '{':
		s.need('{')
		isError := s.key() == "error"
		failure := &Error{Failure: Failure(s.string())}
		if s.take(',') {
			isError = s.key() == "detail" && isError
			failure.Detail = s.string()
		}
		s.need('}')
		s.failed = s.failed || !isError || failure.Failure == ""
		return Reply{Err: failure}
	case '[':
		s.spelt = s.spelt[:0]
		s.each('[', ']', func() {
			s.spell()
			s.spelt = append(s.spelt, '\n')
		})
		return Reply{Text: string(bytes.TrimSuffix(s.spelt, []byte("\n")))}
	default:
		return Reply{Text: s.string()}
	}
}
