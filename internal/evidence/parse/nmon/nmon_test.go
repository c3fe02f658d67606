package nmon_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/nmon"
	"sapwood/internal/model/history"
)

func text(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func parse(t *testing.T, text string) []nmon.File {
	t.Helper()
	files, err := nmon.Parse(strings.NewReader(text))
	if err != nil || !nmon.Recognise([]byte(text)) || files[0].Recording == nil {
		t.Fatal("not read: ", err)
	}
	return files
}

func sorted(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }

func TestAIX(t *testing.T) {
	plain := text(t, "testdata/aix.nmon")
	for form, given := range map[string]string{"plain": plain, "sorted": sorted(plain), "CRLF": strings.ReplaceAll(plain, "\n", "\r\n")} {
		files := parse(t, given+given)
		file, r := files[1], files[1].Recording
		if len(files) != 2 || !file.AIX || file.Host != "orahost" || file.DiskSizes["hdisk1"] != 100*units.GiB || r.Notes != nil {
			t.Errorf("%s: %+v, %q", form, file, r.Notes)
		}
		if span := r.Spans[1]; r.Clock.Format(span.End) != "2026-12-22T00:00:01" || span.Length != 301*time.Second {
			t.Errorf("%s: %v", form, span)
		}
		// Three reads of 2 ms for each write of 6, and the queue: not DISKSERV's 8.
		got, _ := r.Series[2].Sample(0)
		if got.Read.IOPS != 300 || got.Write.IOPS != 100 || got.Read.Throughput != 2400*1024 || got.Wait != 3500*time.Microsecond {
			t.Errorf("%s: %+v", form, got)
		}
	}
}

func TestLinux(t *testing.T) {
	plain := text(t, "testdata/linux.nmon")
	for release, given := range map[string]string{"per second": plain, "per interval": strings.Replace(plain, "250.5", "15030.0", 1)} {
		r := parse(t, given)[0].Recording
		if len(r.Spans) != 2 || r.Series[0].Device != (history.Device{Name: "dm-0", Number: "254:0", Stable: "vgdata-data"}) || r.Clock.Format(r.Restarts[0]) != "2026-12-20T07:30:00" {
			t.Errorf("%v, %+v, %v", r.Spans, r.Series[0].Device, r.Restarts)
		}
		if wait, _ := r.Series[1].Latency(0); wait.Round(time.Microsecond) != 2505*time.Microsecond {
			t.Errorf("%s: a read takes %v", release, wait)
		}
		if rate, ok := r.Series[2].Throughput(1); ok {
			t.Errorf("nan became %v", rate)
		}
	}
}

func TestDamageLeavesGaps(t *testing.T) {
	whole, _, _ := strings.Cut(text(t, "testdata/aix.nmon"), "BBBP,006")
	twoSnapshots, _, _ := strings.Cut(whole, "ZZZZ,T0003")
	for note, given := range map[string]string{
		"cut short in snapshot 3":     strings.TrimSuffix(whole, "0.0\n"),
		"1 damaged line":              strings.Replace(whole, "T0003,450.0", "T0003,4,28,8", 1),
		"ends after 2 of 3 snapshots": twoSnapshots,
	} {
		r := parse(t, given)[0].Recording
		before, _ := r.Series[2].IOPS(1)
		if last, ok := r.Series[2].IOPS(2); ok || before != 400 || len(r.Notes) != 1 || !strings.Contains(r.Notes[0], note) {
			t.Errorf("%s: %v and %v IOPS, %q", note, before, last, r.Notes)
		}
	}
}

func TestSamples(t *testing.T) {
	for name, disks := range map[string]int{"aix61-oracle": 17, "aix71": 8, "aix61-ase": 12, "linux-15h": 14} {
		if r := parse(t, text(t, testenv.Shared(t, "corpus/history/nmon-"+name+".nmon")))[0].Recording; len(r.Series) != disks {
			t.Errorf("%s has %d devices", name, len(r.Series))
		}
	}
}

func TestRealNmon(t *testing.T) {
	t.Chdir(t.TempDir())
	name, _ := filepath.Abs("real.nmon")
	testenv.Accepted(t, "nmon", "-F", name, "-s", "1", "-c", "3", "-g", "auto", "-D")
	// It runs on in the background, and ends by itself.
	for deadline := time.Now().Add(time.Minute); !strings.Contains(text(t, name), "DISKXFER,T0003") && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	file := parse(t, text(t, name))[0]
	if _, ok := file.Recording.Series[0].Sample(0); !ok || len(file.Recording.Spans) != 2 || file.Started.IsZero() || !slices.ContainsFunc(file.Layout, func(q nmon.Quoted) bool { return strings.Contains(q.Output, " on / type ") }) {
		t.Errorf("%+v", file.Recording)
	}
}

func FuzzParse(f *testing.F) {
	testenv.Seed(f, "internal/evidence/parse/nmon/testdata/*.nmon")
	f.Fuzz(func(t *testing.T, text string) {
		files, _ := nmon.Parse(strings.NewReader(text))
		for _, file := range files {
			if r := file.Recording; r != nil && slices.ContainsFunc(r.Spans, func(s history.Span) bool { return s.Length <= 0 }) {
				t.Error(r.Spans)
			}
		}
	})
}
