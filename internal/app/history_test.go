package app_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/evidence/parse/compact"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/history"
)

type noBar struct{ io.Writer }

func (noBar) Set(int64, int64) {}
func (noBar) Close()           {}

// loadFiles reads a folder of these files.
func loadFiles(t *testing.T, files map[string]string) app.Landscape {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if strings.HasSuffix(name, ".gz") {
			var packed bytes.Buffer
			packer := gzip.NewWriter(&packed)
			_, _ = io.WriteString(packer, text)
			_ = packer.Close()
			text = packed.String()
		}
		_ = os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	figures, _, _ := app.LoadCatalog("")
	joined := app.Loader{Files: &app.Files{}, Catalog: figures, Now: time.Now, Progress: func(string) app.Progress { return noBar{io.Discard} }}.Landscape([]string{dir})
	if len(joined.Problems) > 0 || len(joined.Hosts) != 1 {
		t.Fatalf("got %d hosts and %v", len(joined.Hosts), joined.Problems)
	}
	return joined
}

func sarDay(host string, day int) string {
	return fmt.Sprintf("Linux 6.1 (%s) \t2026-10-%d \t_x86_64_\t(8 CPU)\n\n10:00:00 DEV tps rkB/s wkB/s\n10:10:00 dev8-32 100.00 800.00 0.00\n", host, day)
}

func wantSpans(t *testing.T, got *history.Timeline, spans int) {
	t.Helper()
	if got == nil || len(got.Spans) != spans || got.Of("sdc") == nil || !got.Of("sdc").Tie.Inferred {
		t.Fatalf("got %+v, want %d spans of sdc", got, spans)
	}
}

func TestHistoryInSupportArchives(t *testing.T) {
	const uname, partitions = "Linux db1 6.1 #1 SMP x86_64\n", "major minor  #blocks  name\n\n   8       32   1048576 sdc\n"
	wantSpans(t, loadFiles(t, map[string]string{
		"sos/sos_commands/kernel/uname_-a": uname, "sos/proc/partitions": partitions,
		"sos/var/log/sa/sar20.gz": sarDay("db1", 20), "sos/sos_commands/sar/sar21": sarDay("db1", 21), "sos/var/log/sa/sar19": sarDay("image", 19),
	}).Hosts[0].History, 2)
	wantSpans(t, loadFiles(t, map[string]string{
		"scc/basic-environment.txt": "#==[ Command ]====#\n# /bin/uname -a\n" + uname,
		"scc/fs-diskio.txt":         "#==[ Configuration File ]====#\n# /proc/partitions\n" + partitions, "scc/sar/sar20261020.gz": sarDay("db1", 20),
	}).Hosts[0].History, 1)
}

func TestRecordedHistoryJoinsOthersAndIsRedacted(t *testing.T) {
	text, err := os.ReadFile(testenv.Repository("examples", "ase-sound.json"))
	if err != nil {
		t.Fatal(err)
	}
	evidence, err := probe.Decode(text)
	if err != nil {
		t.Fatal(err)
	}
	name, _ := evidence.Probe(probe.Attribute, "/proc/sys/kernel/hostname")
	day := &history.Recording{}
	day.Of(history.Device{Number: "8:32"}).Put(day.Add(time.Date(2026, 10, 20, 10, 10, 0, 0, time.FixedZone("", 7200)), 10*time.Minute), history.Sample{Unsplit: 100}, false)
	evidence.Put(probe.HistoryFiles, "/var/log/sa", probe.Reply{Text: "sa20"})
	evidence.Put(probe.History, "/var/log/sa/sa20", probe.Reply{Text: compact.Encode(day)})
	text, _ = evidence.Encode()
	joined := loadFiles(t, map[string]string{"host.json": string(text), "sar20": sarDay(name, 20), "sar21.gz": sarDay(name, 21), "other": sarDay("other", 22)})
	wantSpans(t, joined.Hosts[0].History, 2)
	if got := joined.Hosts[0].History; got.Clock.Format(got.To()) != "2026-10-21T10:10:00+02:00" || len(joined.Timelines) != 1 || joined.Timelines[0].Host != "other" {
		t.Errorf("it ends at %s, beside %+v", got.To(), joined.Timelines)
	}
	redacted, err := app.Redact(evidence, []byte("key"))
	if err != nil {
		t.Fatal(err)
	}
	if text, _ = redacted.Evidence.Encode(); bytes.Contains(text, []byte(name)) {
		t.Errorf("%s is still named", name)
	}
	wantSpans(t, loadFiles(t, map[string]string{"host.json": string(text)}).Hosts[0].History, 1)
}

func TestAPackedHistoryThatIsCutShort(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, sarDay("db1", 20))
	_ = packer.Flush() // and no end
	joined := loadFiles(t, map[string]string{
		"sos/sos_commands/kernel/uname_-a": "Linux db1 6.1 #1 SMP x86_64\n", "sos/proc/partitions": "major minor  #blocks  name\n\n   8       32   1048576 sdc\n", "sar20": packed.String(),
	})
	if wantSpans(t, joined.Hosts[0].History, 1); !strings.Contains(fmt.Sprint(joined.Hosts[0].History.Notes), "cut short") {
		t.Errorf("got %q", joined.Hosts[0].History.Notes)
	}
}
