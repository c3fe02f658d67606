package app

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/folder"
	"sapwood/internal/evidence/input"
	"sapwood/internal/model/history"
)

// maxHeldHistory is the size up to which a history keeps its text too, for what only that tells.
const maxHeldHistory = units.MiB

// streamer reads a history as it comes.
func streamer(head []byte, options collect.Options) func(*folder.Item, io.Reader) {
	read := Reader.Streamer(head)
	if read == nil {
		return nil
	}
	return func(item *folder.Item, content io.Reader) {
		var start bytes.Buffer
		_, err := io.CopyN(&start, content, int64(maxHeldHistory))
		if err == io.EOF { //nolint:errorlint // CopyN returns it bare
			item.Text, _ = textfile.Read(bytes.NewReader(start.Bytes()), input.MaxSize) // it is within the limits
		} else if err != nil {
			content = failing{err}
		}
		item.Facts, item.HistoryErr = read(io.MultiReader(&start, content), options)
		item.History = true
	}
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// nameRecordings gives the recordings of an input its name, and the time at which it was saved.
func nameRecordings(facts *collect.Facts, saved time.Time) {
	for _, recording := range facts.Recordings {
		if recording.Input == "" {
			recording.Input = facts.Source.Input
		} else {
			recording.Input = filepath.Join(facts.Source.Input, filepath.Base(recording.Input))
		}
		if recording.Dating != nil {
			recording.Dating.Saved = saved
		}
	}
}

// Measured is Texts, with the History of each that holds one. Support archives and recordings may.
func (l Loader) Measured(arguments []string) iter.Seq[Text] {
	return func(yield func(Text) bool) {
		l.Options = l.options()
		for text := range l.Texts(arguments) {
			if text.item.History || text.item.Host != nil || text.Err == nil && len(text.Content) <= int(input.MaxSize) {
				read := l.readOne(text.item).Reading
				if recordings := input.RecordingsIn(read.Facts); slices.ContainsFunc(recordings, hasSpans) {
					text.History, text.Err = &read, nil
				}
			}
			if !yield(text) {
				return
			}
		}
	}
}

func hasSpans(recording *history.Recording) bool { return len(recording.Spans) > 0 }

// Runs reads the text as a measurement. A history that is too long to be held as text, or is none, gives a run for each machine.
func (t Text) Runs() (*input.Measurement, error) {
	facts := t.item.Facts
	switch {
	case t.Err != nil:
		return nil, t.Err
	case t.History != nil && t.Content == nil:
		facts = t.History.Facts
	case t.Content != nil || !t.item.History:
		return Reader.Runs(t.Content)
	}
	if file := input.RunsIn(facts); file != nil {
		return file, nil
	}
	return nil, cmp.Or(t.item.HistoryErr, errors.New("it holds no whole interval"))
}

func (a *Files) readOptions() collect.Options {
	options := a.Options
	options.Vendors = Collectors
	return options
}
