package input_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/base/textfile"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/evidence/probe"
)

func content(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func readHost(text string) ([]collect.Facts, error) {
	decoded, err := textfile.Read(strings.NewReader(text), input.MaxSize)
	if err != nil {
		return nil, err
	}
	all, err := app.Reader.Read(decoded, collect.Options{Vendors: app.Collectors})
	for i := range all {
		all[i].Prompted = ""       // it only breaks a tie
		if all[i].Excerpt != nil { // it holds the numbers of lines, and a prompt gives it a name
			all[i].Excerpt, all[i].Host.Name = nil, ""
		}
	}
	return all, err
}

func readRuns(text string) (*input.Measurement, error) {
	decoded, err := textfile.Read(strings.NewReader(text), input.MaxLoadSize)
	if err != nil {
		return nil, err
	}
	file, err := app.Reader.Runs(decoded)
	if file != nil {
		file.Recording = nil // it is made of the run, and its gaps are NaN, which equals nothing
	}
	return file, err
}

// forms are the ways in which any input may arrive.
func forms(text string) map[string]string {
	before := func(margin string) string {
		return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
	}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	return map[string]string{
		"CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"), "byte-order mark": "\ufeff" + text, "UTF-16": wide,
		"no-break spaces": strings.ReplaceAll(text, " ", "\u00a0"),
		"indented":        before("    "), "indented by a tab": before("\t"), "quoted": before("> "),
		"double spaced":   strings.ReplaceAll(text, "\n", "\n\n"),
		"between prompts": "From Monday\n\n[root@db ~]# cat ${HOME}/out\n" + text + "\n[root@db ~]# ",
	}
}

func expectAllForms[T any](t *testing.T, read func(string) (T, error), texts map[string]string, files ...string) {
	texts = maps.Clone(texts)
	for _, file := range files {
		texts[file] = content(t, testenv.Repository(file))
	}
	for name, text := range texts {
		want, err := read(text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for form, variant := range forms(text) {
			if got, err := read(variant); !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s: reads differently: %v", name, form, err)
			}
		}
	}
}

func TestEveryFormOfAHostReadsAlike(t *testing.T) {
	expectAllForms(t, readHost, hostTexts, "examples/ase-faulty.json", "internal/database/oracle/awr/testdata/19c.txt",
		"internal/database/oracle/awr/testdata/10g.html", "internal/database/ase/testdata/sap_status.txt")
}

func TestEveryFormOfARunReadsAlike(t *testing.T) {
	expectAllForms(t, readRuns, runTexts, "internal/load/results/testdata/bench-1-burst.json", "internal/load/results/testdata/watch-1.jsonl")
}

func TestSortedKeysReadAlike(t *testing.T) {
	text := content(t, testenv.Repository("internal/load/results/testdata/bench-1-burst.json"))
	var document any
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.Marshal(document)
	want, _ := readRuns(text)
	if got, err := readRuns(string(sorted)); err != nil || got.Runs[0].Failure != "" || !reflect.DeepEqual(got, want) {
		t.Errorf("reads differently: %v", err)
	}
}

// In fstab such a space keeps the line from mounting, so it must reach the rules.
func TestARecordedNoBreakSpaceStays(t *testing.T) {
	const fstab = "/dev/sdc\u00a0/db xfs defaults"
	evidence, _ := probe.Decode([]byte(content(t, testenv.Repository("examples/ase-sound.json"))))
	evidence.Put(probe.Fstab, "/etc/fstab", probe.Reply{Text: fstab})
	saved, _ := evidence.Encode()
	all := forms(string(saved))
	all["rewritten by jq"] = string(bytes.ReplaceAll(saved, []byte(`\u00a0`), []byte("\u00a0")))
	for _, form := range []string{"no-break spaces", "between prompts", "rewritten by jq"} {
		if got, err := readHost(all[form]); err != nil || got[0].Host.Fstab.Value[0].Source != "/dev/sdc\u00a0/db" {
			t.Errorf("%s: the space is gone: %v", form, err)
		}
	}
}

func TestEachCommandPointsToTheOther(t *testing.T) {
	for name, text := range runTexts {
		if facts, err := readHost(text); len(input.RecordingsIn(facts)) == 0 && (err == nil || !strings.Contains(err.Error(), `give it to "sapwood explain"`)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for name, text := range hostTexts {
		if _, err := readRuns(text); err == nil || !strings.Contains(err.Error(), `"sapwood check"`) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := readRuns(content(t, testenv.Repository("examples/ase-sound.json"))); err == nil || !strings.Contains(err.Error(), "--host") {
		t.Errorf("a recording: got %v", err)
	}
}

func TestStrayFilesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"%PDF-1.7\n":               "a PDF file",
		"\x89PNG\r\n\x1a\n\x00":    "a picture",
		"\x96\xd5\x75\x21\x00\x00": "sar -d -p -f",
		"\x1f\x8b\x08\x00":         "a compressed file",
		"D\x00e\x00v\x00i\x00c\x00e\x00 \x00r\x00/\x00s\x00": "without a byte-order mark",
		`{"schema": 1, "hosts": []}`:                         "a report that sapwood wrote",
		"[global]\ndirect=1\nrw=read\n":                      "a job file of fio",
		"procs ------memory------\n":                         "vmstat",
	} {
		_, asHost := readHost(text)
		_, asRun := readRuns(text)
		if asHost == nil || asRun == nil || !strings.Contains(asHost.Error(), want) || asHost.Error() != asRun.Error() {
			t.Errorf("%q: got %v and %v, want %q", text, asHost, asRun, want)
		}
	}
}

// unread names the samples that no command reads.
var unread = map[string]string{"proc-scsi-sg-devices.txt": "/proc/scsi/sg/devices", "sos-report-file-names.txt": "list of the files"}

func TestEverySampleIsReadOrNamed(t *testing.T) {
	corpus, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus"), "*", "*"))
	field, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "field"), "*.txt"))
	for _, name := range slices.Concat(corpus, field) {
		if slices.Contains([]string{"aws", "history", "terraform"}, filepath.Base(filepath.Dir(name))) {
			continue // formats that sapwood does not read
		}
		text := content(t, name)
		facts, asHost := readHost(text)
		_, asRun := readRuns(text)
		says := func(err error, phrase string) bool { return err != nil && strings.Contains(err.Error(), phrase) }
		var right bool
		switch what, folder := unread[filepath.Base(name)], filepath.Base(filepath.Dir(name)); {
		case what != "":
			right = says(asHost, what) && says(asRun, what) && says(asHost, "give ")
		case slices.Contains([]string{"fio", "iostat", "hana"}, folder) || strings.HasPrefix(filepath.Base(name), "fio-"):
			right = asRun == nil && (says(asHost, "sapwood explain") || len(input.RecordingsIn(facts)) > 0)
		default:
			right = asHost == nil && says(asRun, "sapwood check")
		}
		if !right {
			t.Errorf("%s: check says %v, and explain %v", name, asHost, asRun)
		}
	}
}
