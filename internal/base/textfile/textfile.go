// Package textfile reads the files that users hand to sapwood.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sapwood/internal/base/units"
)

// MaxLines bounds what a reader keeps for each line, however short the lines are.
const MaxLines = 5_000_000

// Decoded gives the text of r as UTF-8, following a byte-order mark.
func Decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// firstPieces spares each of many small files a buffer of its own.
var firstPieces = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Read returns the text of r as UTF-8, following a byte-order mark, and
// refuses more than limit or MaxLines.
func Read(r io.Reader, limit units.Bytes) ([]byte, error) {
	decoded, first := Decoded(r), firstPieces.Get().(*bytes.Buffer)
	defer firstPieces.Put(first)
	first.Reset()
	// The pieces are joined last, so that a refusal takes the limit's memory and not twice that.
	var pieces [][]byte
	for size, left := 64*units.KiB, limit; ; size = min(2*size, 4*units.MiB) {
		piece := first
		if pieces != nil {
			piece = new(bytes.Buffer)
		}
		piece.Grow(int(size) + bytes.MinRead)
		count, err := piece.ReadFrom(io.LimitReader(decoded, int64(size)))
		if err != nil {
			return nil, WithoutPath(err)
		}
		if left -= units.Bytes(count); left < 0 {
			return nil, fmt.Errorf("larger than the limit of %s", limit)
		}
		if pieces = append(pieces, piece.Bytes()); count < int64(size) {
			break
		}
	}
	text := bytes.Join(pieces, nil)
	if max(bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r"))) > MaxLines {
		return nil, fmt.Errorf("more lines than the limit of %s", units.Grouped(MaxLines))
	}
	return text, nil
}

// ReadFile is Read on a named file. Its errors leave the name to the caller.
func ReadFile(name string, limit units.Bytes) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, WithoutPath(err)
	}
	defer file.Close()
	return Read(file, limit)
}

// WithoutPath strips the operation and file name from an error of package os.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// LineAt is the number of the line that holds a byte. An offset outside the text counts as its nearer end.
func LineAt(text []byte, offset int) int {
	return bytes.Count(text[:max(0, min(offset, len(text)))], []byte("\n")) + 1
}
