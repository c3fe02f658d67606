// Package jsonwalk reads large JSON a piece at a time, so that a text which is
// cut short still gives the pieces before the cut.
package jsonwalk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"sapwood/internal/base/units"
)

// MaxPiece bounds what is decoded at once. It has room for a series of 93 days by the minute, as az indents it.
const MaxPiece = 40 * units.MiB

// Walker steps through documents.
type Walker struct {
	decoder *json.Decoder
	source  io.Reader
	read    int64
}

// Ending is what is amiss at the end of a text, as a sentence. It is empty for a sound one.
type Ending string

// The endings.
const (
	Cut      Ending = "The reply is cut short: the series after the cut are missing."
	Trailing Ending = "Passed over: the text after the JSON."
)

// Documents calls visit for each document in a row.
func Documents(source io.Reader, visit func(*Walker) error) (ending Ending, err error) {
	w := &Walker{source: source}
	w.decoder = json.NewDecoder(bounded{w})
	for err == nil && w.decoder.More() {
		var next [1]byte
		if _, _ = w.decoder.Buffered().Read(next[:]); next[0] != '{' && next[0] != '[' {
			return Trailing, nil
		}
		err = visit(w)
	}
	if err == nil { // More hides a stray bracket, and an error of the source
		if _, err = w.decoder.Token(); errors.Is(err, io.EOF) {
			return "", nil
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Cut, nil
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("its JSON has a %.40s where none belongs, near byte %d", mismatch.Value, w.decoder.InputOffset())
	} else if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("its JSON is broken after byte %d: %w", w.decoder.InputOffset(), err)
	}
	return "", err
}

type bounded struct{ *Walker }

func (b bounded) Read(into []byte) (int, error) {
	if b.read-b.decoder.InputOffset() > int64(MaxPiece) {
		return 0, fmt.Errorf("one series of it is larger than the limit of %s", MaxPiece)
	}
	count, err := b.source.Read(into)
	b.read += int64(count)
	return count, err
}

// Decode reads the next value whole.
func (w *Walker) Decode(into any) error { return w.decoder.Decode(into) }

// Skip passes over the next value.
func (w *Walker) Skip() error { return w.Decode(new(json.RawMessage)) }

// Each calls visit for each member of the next object, or with an empty key for each
// item of the next list. visit must read one value. Anything else has no members.
func (w *Walker) Each(visit func(key string) error) error {
	open, err := w.decoder.Token()
	if _, nests := open.(json.Delim); err != nil || !nests {
		return err
	}
	for w.decoder.More() {
		key := ""
		if open == json.Delim('{') {
			token, err := w.decoder.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
		}
		if err := visit(key); err != nil {
			return err
		}
	}
	_, err = w.decoder.Token()
	return err
}
