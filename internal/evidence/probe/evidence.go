package probe

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"sapwood/internal/base/textfile"
)

const (
	evidenceFormat  = "sapwood-evidence"
	evidenceVersion = 1
)

// Evidence is a recording of one host. It is a Source.
type Evidence struct {
	Format    string                  `json:"format"`
	Version   int                     `json:"version"`
	Collected time.Time               `json:"collected"`
	Probes    map[ID]map[string]Reply `json:"probes"`
}

// NewEvidence starts an empty recording.
func NewEvidence(collected time.Time) *Evidence {
	return &Evidence{evidenceFormat, evidenceVersion, collected.UTC().Truncate(time.Second), map[ID]map[string]Reply{}}
}

// Probe replays a reply.
func (e *Evidence) Probe(id ID, argument string) (string, error) {
	reply, ok := e.Probes[id][argument]
	if !ok {
		return "", &Error{Failure: NotRecorded}
	}
	return reply.result()
}

// Put stores a reply.
func (e *Evidence) Put(id ID, argument string, reply Reply) {
	if e.Probes[id] == nil {
		e.Probes[id] = map[string]Reply{}
	}
	e.Probes[id][argument] = reply
}

// Encode returns the file's content, laid out for a person to read.
func (e *Evidence) Encode() ([]byte, error) {
	text, err := json.MarshalIndent(e, "", "  ")
	// Escaped, a host's no-break space differs from one that a web page adds to the file.
	return append(bytes.ReplaceAll(text, []byte("\u00a0"), []byte(`\u00a0`)), '\n'), err
}

// Reply is a probe's text or error. In JSON it is a string, an array of lines
// or an error object.
type Reply struct {
	Text string
	Err  *Error
}

func (r Reply) result() (string, error) {
	if r.Err != nil {
		return "", r.Err
	}
	return r.Text, nil
}

// MarshalJSON implements json.Marshaler.
func (r Reply) MarshalJSON() ([]byte, error) {
	switch {
	case r.Err != nil:
		return json.Marshal(r.Err)
	case strings.Contains(r.Text, "\n"):
		return json.Marshal(strings.Split(r.Text, "\n"))
	default:
		return json.Marshal(r.Text)
	}
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Reply) UnmarshalJSON(text []byte) error {
	switch text[0] {
	case '{':
		if err := json.Unmarshal(text, &r.Err); err != nil || r.Err.Failure != "" {
			return err
		}
		return errors.New(`no "error" in the object`)
	case '[':
		var lines []string
		err := json.Unmarshal(text, &lines)
		r.Text = strings.Join(lines, "\n")
		return err
	case 'n':
		r.Err = &Error{Failure: NotRecorded}
		return nil
	default:
		// Most replies have no escape, and a decoder for each would double the time to load.
		if text[0] == '"' && bytes.IndexByte(text, '\\') < 0 && utf8.Valid(text) {
			r.Text = string(text[1 : len(text)-1])
			return nil
		}
		return json.Unmarshal(text, &r.Text)
	}
}

// Recorder is a Source that keeps each reply of another as Evidence, and asks
// nothing twice.
type Recorder struct {
	source   Source
	mutex    sync.Mutex
	Evidence *Evidence
}

// NewRecorder records a source.
func NewRecorder(source Source, now time.Time) *Recorder {
	return &Recorder{source: source, Evidence: NewEvidence(now)}
}

// Probe implements Source.
func (r *Recorder) Probe(id ID, argument string) (string, error) {
	r.mutex.Lock()
	reply, asked := r.Evidence.Probes[id][argument]
	r.mutex.Unlock()
	if !asked {
		reply = newReply(r.source.Probe(id, argument))
		r.mutex.Lock()
		r.Evidence.Put(id, argument, reply)
		r.mutex.Unlock()
	}
	return reply.result()
}

// newReply makes text what JSON can hold, so that live and replayed runs agree.
func newReply(text string, err error) Reply {
	if err != nil {
		return Reply{Err: classify(err)}
	}
	return Reply{Text: strings.ToValidUTF8(strings.TrimRight(text, "\n"), "\uFFFD")}
}

func classify(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return &Error{Failure: Absent}
	case errors.Is(err, fs.ErrPermission):
		return &Error{Failure: Denied}
	default:
		return &Error{Failure: Failed, Detail: textfile.WithoutPath(err).Error()}
	}
}
