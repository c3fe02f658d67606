package sadf

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"

	"sapwood/internal/evidence/parse/pasted"
)

// sadf's JSON and XML come down to the same flat elements with named values.
// They are scanned here, since the libraries take ten times as long over a
// month, and refuse the decimal commas that some releases write into both.

// pair is a name with its value.
type pair struct{ name, value string }

func valueOf(pairs []pair, name string) string {
	for _, p := range pairs {
		if p.name == name {
			return p.value
		}
	}
	return ""
}

// element takes the values of one tag, or those that follow an object's brace.
func (r *recorder) element(kind string, pairs []pair) error {
	stamped := func() (stamp, error) {
		return stampOf(valueOf(pairs, "date")+" "+valueOf(pairs, "time"), valueOf(pairs, "utc") == "1" || valueOf(pairs, "tz") == "UTC")
	}
	switch host, name := valueOf(pairs, "nodename"), cmp.Or(valueOf(pairs, "disk-device"), valueOf(pairs, "dev")); {
	case host != "":
		r.flush(true)
		r.host = host
	case kind == "timestamp" && len(pairs) > 0:
		ended, err := stamped()
		if err != nil {
			return err
		}
		return r.begin(ended, cmp.Or(valueOf(pairs, "interval"), "0"))
	case kind == "boot" && len(pairs) > 0:
		at, err := stamped()
		if err != nil {
			return err
		}
		r.restart(at)
	case name != "" && valueOf(pairs, "tps") != "":
		found := row{name: name}
		for _, p := range pairs {
			if err := found.set(p.name, p.value); err != nil {
				return err
			}
		}
		return r.add(found)
	}
	return r.err
}

// pieces yields the text up to each of the marks, with that mark.
func pieces(text io.Reader, marks string, take func(piece string, mark byte) error) error {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, 16*pasted.MaxLine)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if at := bytes.IndexAny(data, marks); at >= 0 {
			return at + 1, data[:at+1], nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		piece := scanner.Text()
		if err := take(piece[:len(piece)-1], piece[len(piece)-1]); err != nil {
			return err
		}
	}
	return scanner.Err()
}

// jsonPairs reads the members in a piece. The last has no value if an object or a list follows.
func jsonPairs(pairs []pair, piece string) []pair {
	for {
		_, rest, found := strings.Cut(piece, `"`)
		name, rest, closed := strings.Cut(rest, `"`)
		if !found || !closed {
			return pairs
		}
		var value string
		if rest = strings.TrimLeft(rest, ": \t\r\n"); strings.HasPrefix(rest, `"`) {
			value, piece, _ = strings.Cut(rest[1:], `"`)
		} else {
			end := strings.IndexByte(rest, '"')
			if end < 0 {
				end = len(rest)
			}
			value, piece = strings.TrimRight(rest[:end], ", \t\r\n"), rest[end:]
		}
		pairs = append(pairs, pair{name, value})
	}
}

func (r *recorder) readJSON(text io.Reader) error {
	var pairs []pair
	var kind string
	depth := 0
	err := pieces(text, "{}[]", func(piece string, mark byte) error {
		pairs = jsonPairs(pairs[:0], piece)
		err := r.element(kind, pairs)
		switch kind = ""; mark {
		case '{', '[':
			if depth++; len(pairs) > 0 {
				kind = pairs[len(pairs)-1].name
			}
		case ']':
			r.flush(err == nil)
			fallthrough
		default:
			depth--
		}
		return err
	})
	if err == nil && depth > 0 {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (r *recorder) readXML(text io.Reader) error {
	var pairs []pair
	ended := false
	err := pieces(text, ">", func(piece string, _ byte) error {
		_, tag, found := strings.Cut(piece, "<")
		if !found { // a comment in sar's file may hold the mark
			return nil
		}
		kind, rest, _ := strings.Cut(tag, " ")
		for pairs = pairs[:0]; strings.Contains(rest, `="`); {
			var p pair
			p.name, rest, _ = strings.Cut(rest, `="`)
			p.value, rest, _ = strings.Cut(rest, `"`)
			pairs = append(pairs, pair{strings.TrimSpace(p.name), p.value})
		}
		if ended = kind == "/sysstat"; kind == "/disk" {
			r.flush(true)
		}
		return r.element(kind, pairs)
	})
	if err == nil && !ended {
		return io.ErrUnexpectedEOF
	}
	return err
}
