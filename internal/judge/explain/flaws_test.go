package explain_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/evidence/parse/fio"
	"sapwood/internal/judge/explain"
)

// The files in testdata are fio 3.33's output, each below its command line.
func TestFlushesPacingAndHoles(t *testing.T) {
	const unexplained = "does not show why"
	for file, c := range map[string]struct{ cause, summary, flaws, bareSummary, bareFlaws string }{
		"libaio-fsync":           {"latency", "68% of the time goes to the fsync after each write", "", "fsync after each write", ""},
		"libaio-fdatasync":       {"latency", "fsync after each write", "", "fsync after each write", ""},
		"psync-fsync":            {"latency", "fsync after each write", "", "fsync after each write", ""},
		"psync-fsync-every-32":   {"queue-depth", "each taking 33 µs", "", "each taking 33 µs", ""},
		"rate-iops":              {"unknown", "paced", "", unexplained, ""},
		"rate-iops-with-fsync":   {"unknown", "paced", "", unexplained, ""},
		"thinktime":              {"unknown", "paced", "", unexplained, ""},
		"rate-never-reached":     {"queue-depth", "one request at a time", "", "one request at a time", ""},
		"all-holes":              {"page-cache", "memory, not the disks", "sparse-file", "memory, not the disks", "buffered sparse-file"},
		"quarter-written":        {"page-cache", "some 70% of the reads", "sparse-file", "some 70% of the reads", "buffered sparse-file"},
		"three-quarters-written": {"page-cache", "some 20% of the reads", "sparse-file", "some 20% of the reads", "buffered sparse-file"},
	} {
		text, err := os.ReadFile(filepath.Join("testdata", file+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		_, bare, _ := strings.Cut(string(text), "\n")
		for _, form := range []struct{ text, summary, flaws string }{{string(text), c.summary, c.flaws}, {bare, c.bareSummary, c.bareFlaws}} {
			runs, err := fio.Parse([]byte(form.text))
			if err != nil {
				t.Fatal(err)
			}
			v := app.Explainer.Explain(runs[0], explain.Setting{})
			if string(v.Cause) != c.cause || !strings.Contains(v.Summary, form.summary) || flaws(v) != form.flaws || (v.CorrectedJob == "") != (form.flaws == "") {
				t.Errorf("%s, bare %t: got %s and flaws %q: %s", file, form.text == bare, v.Cause, flaws(v), v.Summary)
			}
		}
	}
}
