package iostat

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"sapwood/internal/evidence/parse/pasted"
)

// lines gives a text's lines as pasted.Lines does, and holds only those that were peeked at.
type lines struct {
	text  *bufio.Reader
	ahead []string
	// number is that of the line that next gave last.
	number int
	ended  bool
	// torn is true if the last line has no end.
	torn bool
	err  error
}

func newLines(text io.Reader) *lines { return &lines{text: bufio.NewReaderSize(text, pasted.MaxLine)} }

func (l *lines) read() (string, bool) {
	if l.ended {
		return "", false
	}
	line, err := l.text.ReadSlice('\n')
	for errors.Is(err, bufio.ErrBufferFull) {
		line = nil
		_, err = l.text.ReadSlice('\n')
	}
	if line = bytes.TrimSpace(line); err != nil {
		if l.ended, l.torn = true, len(line) > 0; !errors.Is(err, io.EOF) {
			l.err = err
		}
	}
	return string(line), true
}

func (l *lines) next() (line string, ok bool) {
	if len(l.ahead) > 0 {
		line, ok, l.ahead = l.ahead[0], true, l.ahead[1:]
	} else {
		line, ok = l.read()
	}
	l.number++
	return line, ok
}

// peek is empty past the end.
func (l *lines) peek(ahead int) string {
	for len(l.ahead) <= ahead {
		line, ok := l.read()
		if !ok {
			return ""
		}
		l.ahead = append(l.ahead, line)
	}
	return l.ahead[ahead]
}

// splitWords is strings.Fields for spaces and tabs, into room that is used again.
func splitWords(words []string, line string) []string {
	start := 0
	for i := range len(line) {
		if line[i] == ' ' || line[i] == '\t' {
			if i > start {
				words = append(words, line[start:i])
			}
			start = i + 1
		}
	}
	if start < len(line) {
		words = append(words, line[start:])
	}
	return words
}
