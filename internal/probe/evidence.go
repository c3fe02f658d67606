package probe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"syscall"
	"time"

	"sapwood/internal/textfile"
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
	return append(text, '\n'), err
}

// ErrNotEvidence marks a file of some other kind.
var ErrNotEvidence = errors.New("this is not sapwood evidence")

// Decode reads an evidence file. Its errors give the place and the cause.
func Decode(text []byte) (*Evidence, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty")
	}
	if !bytes.Contains(text, []byte(`"`+evidenceFormat+`"`)) {
		return nil, fmt.Errorf(`%w: it has no "format": %q`, ErrNotEvidence, evidenceFormat)
	}
	// A copy from a terminal has a prompt or a title around the document.
	start := max(bytes.IndexByte(text, '{'), 0)
	var evidence Evidence
	decoder := json.NewDecoder(bytes.NewReader(text[start:]))
	err := decoder.Decode(&evidence)
	switch {
	case evidence.Version > evidenceVersion:
		return nil, fmt.Errorf(`"version": the evidence has format version %d, and this sapwood reads up to %d: use a newer sapwood`,
			evidence.Version, evidenceVersion)
	case err != nil:
		return nil, placeError(text, start, err)
	case evidence.Format != evidenceFormat:
		return nil, fmt.Errorf(`%w: its "format" is %q`, ErrNotEvidence, evidence.Format)
	case evidence.Version < 1:
		return nil, errors.New(`"version" is missing or below 1`)
	case len(evidence.Probes) == 0:
		return nil, errors.New(`"probes" is missing or empty`)
	}
	if end := start + int(decoder.InputOffset()); bytes.ContainsAny(text[end:], "{}") {
		return nil, fmt.Errorf("line %d: more follows the evidence; give each host a file of its own", lineAt(text, end))
	}
	return &evidence, nil
}

func placeError(text []byte, start int, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: broken JSON: %w", lineAt(text, start+int(syntax.Offset)-1), syntax)
	}
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q holds a value of the wrong type (%s)", wrongType.Field, wrongType.Value)
	}
	if badTime, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf(`"collected": %q is no time like 2026-12-01T09:30:00Z`, badTime.Value)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("line %d: the file is cut short; copy it again", lineAt(text, len(text)))
	}
	return err
}

func lineAt(text []byte, offset int) int {
	return bytes.Count(text[:max(0, min(offset, len(text)))], []byte("\n")) + 1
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
		return json.Unmarshal(text, &r.Err)
	case '[':
		var lines []string
		err := json.Unmarshal(text, &lines)
		r.Text = strings.Join(lines, "\n")
		return err
	case 'n':
		r.Err = &Error{Failure: NotRecorded}
		return nil
	default:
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
