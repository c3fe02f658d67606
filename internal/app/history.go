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

	"sapwood/internal/base/lists"
	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/folder"
	"sapwood/internal/evidence/input"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/history"
	"sapwood/internal/model/stack"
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
		cut := &untilCut{Reader: content}
		content = cut
		_, err := io.CopyN(&start, content, int64(maxHeldHistory))
		switch {
		case err == io.EOF && !cut.reached: //nolint:errorlint // CopyN returns it bare
			item.Text, _ = textfile.Read(bytes.NewReader(start.Bytes()), input.MaxSize) // it is within the limits
		case err != nil:
			content = failing{err}
		default:
			Expect(longHistory)
		}
		item.Facts, item.HistoryErr = read(io.MultiReader(&start, content), options)
		item.History = true
		if recordings := input.RecordingsIn(item.Facts); cut.reached && len(recordings) == 0 {
			item.HistoryErr = archive.Damaged(io.ErrUnexpectedEOF)
		} else if cut.reached {
			recordings[0].Notes = append(recordings[0].Notes, "Its packing is cut short, and it gives what unpacks.")
		}
	}
}

// untilCut ends where a packed file is cut short.
type untilCut struct {
	io.Reader
	reached bool
}

func (u *untilCut) Read(buffer []byte) (int, error) {
	n, err := u.Reader.Read(buffer)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		u.reached, err = true, io.EOF
	}
	return n, err
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// nameRecordings gives the recordings of an input its name, the time at which it was saved, and the Zone.
func (l Loader) nameRecordings(facts *collect.Facts, saved time.Time) {
	for _, recording := range facts.Recordings {
		if recording.Zone = l.Zone; recording.Input == "" {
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
				item := text.item
				if item.Host != nil { // Texts refuses it as no run
					item.Err = nil
				}
				read := l.readOne(item).Reading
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

// IsHistory reports whether it starts as one, even if it holds no load.
func (t Text) IsHistory() bool { return t.item.History }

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

// Load is one machine's history, and the host that it is tied to, or nil.
type Load struct {
	*history.Timeline
	Host *stack.Host
}

// Loads joins the histories in readings. One that holds no host of its own is tied
// to a copy of the candidate that it names. Inputs that others contradict come once more, by themselves.
func (l Loader) Loads(readings []input.Reading, candidates []*stack.Host) (loads []Load) {
	if len(readings) == 0 {
		return nil
	}
	joined := l.Landscape(nil, readings...)
	for _, host := range joined.Hosts {
		if host.History != nil {
			loads = append(loads, Load{host.History, host})
		}
	}
	for _, timeline := range joined.Timelines {
		load := Load{Timeline: timeline}
		if i := slices.IndexFunc(candidates, func(host *stack.Host) bool { return timeline.Host == "" || explain.SameName(host.Name, timeline.Host) }); i >= 0 {
			load.Host = new(*candidates[i])
			load.Host.Rivals = nil
			Joiner.Tie(load.Host, recordingsOf(readings, timeline)...)
			load.Timeline = load.Host.History
		}
		loads = append(loads, load)
	}
	disputed := lists.Filter(readings, func(read input.Reading) bool {
		return slices.ContainsFunc(loads, func(load Load) bool { return slices.Contains(load.Disputed, read.Name) })
	})
	if len(disputed) < len(readings) {
		loads = append(loads, l.Loads(disputed, candidates)...)
	}
	return loads
}

func recordingsOf(readings []input.Reading, timeline *history.Timeline) (recordings []*history.Recording) {
	for _, read := range readings {
		recordings = append(recordings, lists.Filter(input.RecordingsIn(read.Facts), func(r *history.Recording) bool {
			return slices.Contains(timeline.Inputs, r.Input) && assemble.ShortName(r.Machine.Name()) == assemble.ShortName(timeline.Host)
		})...)
	}
	return recordings
}
