package awr

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/pasted"
)

func read(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func parseOne(t testing.TB, text []byte) *Report {
	t.Helper()
	if !Recognise(text) {
		t.Fatal("not recognised")
	}
	reports, err := Parse(text)
	if err != nil || len(reports) != 1 {
		t.Fatalf("%d reports, error %v", len(reports), err)
	}
	return reports[0]
}

func milliseconds(wait *Wait) float64 {
	if wait == nil {
		return 0
	}
	return wait.Average.Seconds() * 1000
}

func near(got, want float64) bool { return math.Abs(got-want) <= want/100 }

func TestCorpusValues(t *testing.T) {
	checked := 0
	for line := range strings.Lines(string(read(t, testenv.Shared(t, "corpus", "EXPECTED.tsv")))) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if !strings.HasPrefix(line, "oracle/") {
			continue
		}
		report := parseOne(t, read(t, testenv.Shared(t, "corpus", fields[0])))
		want, _ := strconv.ParseFloat(fields[2], 64)
		if fields[1] == "db_name" && report.Database != fields[2] || fields[1] != "db_name" && !near(milliseconds(report.Commit), want) {
			t.Errorf("%v: got %s, %v ms", fields, report.Database, milliseconds(report.Commit))
		}
		checked++
	}
	if checked < 11 {
		t.Errorf("only %d values", checked)
	}
}

func TestCorpusLoad(t *testing.T) {
	for name, want := range map[string][3]float64{ // IOPS, MiB/s, redo bytes a second
		"awr-12.2-rac-instance-resaved.html": {727.1, 231.1, 1399224.8},
		"awr-12.2-slob.html":                 {8053.2, 500.7, 4567.7},
		"awr-19c-rac-global.html":            {0, (83087.93 + 1661.72) / 128, 3200.95 * 1024},
		"statspack-11.2.txt":                 {12.5, 0.3948, 11431.3},
	} {
		load := parseOne(t, read(t, testenv.Shared(t, "corpus", "oracle", name))).Load
		if !near(float64(load.Total().IOPS), want[0]) || !near(load.Total().Throughput.In(units.MiBps), want[1]) || !near(float64(load.Redo.Throughput), want[2]) {
			t.Errorf("%s: %+v, want %v", name, load, want)
		}
	}
}

func TestBackgroundCommitsAreNotTheSessions(t *testing.T) {
	report := parseOne(t, read(t, testenv.Shared(t, "corpus", "oracle", "awr-19c-idle.html")))
	if report.Commit != nil || !report.AllWaitsListed || !report.Complete || !near(milliseconds(report.RedoWrite), 32.35) {
		t.Errorf("%+v", report)
	}
}

func TestReleases(t *testing.T) {
	for name, want := range map[string]struct {
		database, host              string
		commit, write, share, mibps float64
	}{
		"10g.txt":        {"PR1", "aixdb1", 33, 28, 0.3056, 12},
		"10g.html":       {"PR1", "aixdb1", 33, 28, 0.3056, 0},
		"11.2.0.4.txt":   {"", "", 33, 0, 0.306, 0},
		"19c.txt":        {"PR1", "oradb1", 9, 0.8, 0.15, 120},
		"rac-global.txt": {"PR1", "node1 node2", 10, 0, 0.0926, 0},
	} {
		got := parseOne(t, read(t, filepath.Join("testdata", name)))
		if got.Database != want.database || strings.Join(got.Hosts, " ") != want.host || !near(milliseconds(got.Commit), want.commit) ||
			!near(milliseconds(got.RedoWrite), want.write) || !near(got.Commit.Share, want.share) || got.RedoWrite != nil && got.RedoWrite.Share != 0 ||
			!near(got.Load.Total().Throughput.In(units.MiBps), want.mibps) {
			t.Errorf("%s: %+v with commit %+v, want %+v", name, got, got.Commit, want)
		}
	}
}

func TestStandbyAndWrappedParameter(t *testing.T) {
	report := parseOne(t, read(t, "testdata/19c.txt"))
	if !near(milliseconds(report.Standby), 7.5) || !strings.HasSuffix(report.Parameters["log_archive_dest_2"], "(all_logfiles,primary_role) SYNC AFFIRM") {
		t.Errorf("%+v", report)
	}
}

func TestInstancesOfAGlobalReport(t *testing.T) {
	report := parseOne(t, read(t, "testdata/rac-global.txt"))
	if len(report.InstanceWaits) != 3 || report.InstanceWaits[2].Average != 30*time.Millisecond || report.BlockRead != nil {
		t.Errorf("%+v", report)
	}
}

func TestAsUsersSaveIt(t *testing.T) {
	clean := string(read(t, "testdata/19c.txt"))
	want := parseOne(t, []byte(clean))
	for name, text := range map[string]string{
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(clean, "\n", "\r"),
		"double spaced":  strings.ReplaceAll(clean, "\n", "\n\n"),
		"quoted":         "> " + strings.ReplaceAll(clean, "\n", "\n> "),
		"indented":       "    " + strings.ReplaceAll(clean, "\n", "\n    "),
		"form feeds":     strings.ReplaceAll(clean, "\nBackground", "\n\fBackground"),
		"tabs":           strings.ReplaceAll(clean, "log file sync                  100", "log file sync\t\t       100"),
		"decimal commas": strings.NewReplacer(",0", ".0", ",152", ".152", ".0", ",0", ".5", ",5", ".69", ",69").Replace(clean),
		"colours":        strings.ReplaceAll(clean, "log file", "\x1b[31mlog file\x1b[0m"),
		"tags in SQL":    clean + "select '<table>' from dual\n",
	} {
		got := parseOne(t, pasted.Plain([]byte(text)))
		got.Release = want.Release
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v\nwant %+v", name, got, want)
		}
	}
}

func TestACutNeverChangesAFigure(t *testing.T) {
	for _, name := range []string{"10g.txt", "10g.html", "19c.txt", "rac-global.txt"} {
		text := read(t, filepath.Join("testdata", name))
		want := parseOne(t, text)
		row := bytes.Index(text, []byte("log file sync"))
		for end := range bytes.LastIndex(text, []byte("of Report")) + 1 {
			reports, err := Parse(text[:end])
			if err != nil {
				continue
			}
			got := reports[0]
			if got.Complete || (got.Commit != nil || end > row+90) && !near(milliseconds(got.Commit), milliseconds(want.Commit)) ||
				got.DBSeconds != 0 && got.DBSeconds != want.DBSeconds || got.Database != "" && got.Database != want.Database {
				t.Fatalf("%s cut at %d: %+v, commit %+v", name, end, got, got.Commit)
			}
		}
	}
}

func TestSeveralReportsInOneFile(t *testing.T) {
	reports, err := Parse(append(read(t, "testdata/10g.txt"), read(t, "testdata/19c.txt")...))
	if err != nil || len(reports) != 2 || !near(milliseconds(reports[1].Commit), 9) {
		t.Errorf("%v, %v", reports, err)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"WORKLOAD REPOSITORY COMPARE PERIOD REPORT\n":             "two periods",
		"WORKLOAD REPOSITORY report for\n":                        "no table",
		strings.Repeat(string(read(t, "testdata/10g.txt")), 1001): "more than 1000",
	} {
		if _, err := Parse([]byte(text)); !Recognise([]byte(text)) || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: %v", text, err)
		}
	}
}
