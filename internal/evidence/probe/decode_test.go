package probe

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
)

func sampleEvidence(t *testing.T) (*Evidence, string) {
	evidence := NewEvidence(time.Date(2026, 12, 1, 9, 30, 0, 0, time.UTC))
	evidence.Put(Fstab, "/etc/fstab", Reply{Text: "\n/dev/sdc /bücher xfs"})
	evidence.Put(Stat, "/hana", Reply{Err: &Error{Failure: Absent}})
	evidence.Put(DMTable, "", Reply{})
	evidence.Put("a-later-probe", "x", Reply{Err: &Error{"a-later-failure", "why"}})
	text, err := evidence.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return evidence, string(text)
}

func TestDecodeAsPeopleCopyIt(t *testing.T) {
	want, clean := sampleEvidence(t)
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, saved := range map[string]string{
		"clean": clean, "CRLF": crlf, "BOM": "\ufeff" + clean, "UTF-16": utf16,
		"between prompts": "db:~ # sapwood collect\n" + clean + "db:~ # ",
	} {
		text, err := textfile.Read(strings.NewReader(saved), units.MiB)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Decode(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestUnrecordedIsNotAbsent(t *testing.T) {
	evidence, _ := sampleEvidence(t)
	_, hana := evidence.Probe(Stat, "/hana")
	_, sybase := evidence.Probe(Stat, "/sybase")
	if !Is(hana, Absent) || !Is(sybase, NotRecorded) {
		t.Errorf("got %v and %v", hana, sybase)
	}
}

func TestDecodeNamesThePlaceAndTheCause(t *testing.T) {
	const format = `{"format": "sapwood-evidence",` + "\n"
	const head = format + `"version": 1, "collected": "2026-12-01T09:30:00Z",` + "\n"
	const whole = head + `"probes": {"stat": {"/": "dir"}}}`
	for text, want := range map[string]string{
		" \n":                       "the file is empty",
		`{"fio version": "3.33"}`:   "this is not sapwood evidence",
		`see "sapwood-evidence"`:    "this is not sapwood evidence",
		`{"a": "sapwood-evidence"}`: `its "format" is ""`,
		head:                        "line 2: the file is cut short",
		head + `"probes": {,}}`:     "line 3: broken JSON",
		whole + "\n" + whole:        "line 4: more follows the evidence",
		format + `"probes": {"stat": [1]}, "collected": 5, "version": 2}`: "format version 2, and this sapwood reads up to 1",
		format + `"version": "1"}`:                                        `line 2: "version" holds a value of the wrong type`,
		format + `"probes": {}}`:                                          `"version" is missing`,
		format + `"version": 1, "collected": "yesterday"}`:                `"collected" is missing, or is no time`,
		head + `"probes": []}`:                                            `"probes" is missing`,
		head + `"probes": {"stat": "dir"}}`:                               `probe "stat": expected an object`,
		head + `"probes": {"stat": {"/a": 5}}}`:                           `probe "stat", argument "/a": expected text`,
		head + `"probes": {"stat": {"/\u001b": {}}}}`:                     `probe "stat", argument "/\x1b": expected text`,
		head + `"probes": ` + strings.Repeat("[", 1000_000):               "line 3: it is nested too deeply",
	} {
		if _, err := Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.150q: got %v, want %s", text, err, want)
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	_, text := sampleEvidence(t)
	whole := bytes.TrimSpace([]byte(text))
	for length := range whole {
		_, err := Decode(whole[:length])
		if err == nil || length > 40 && !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%d bytes: got %v", length, err)
		}
	}
}
