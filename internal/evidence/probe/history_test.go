package probe

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
	_ "time/tzdata"

	"sapwood/internal/base/testenv"
	"sapwood/internal/evidence/parse/compact"
)

func TestHistoryOfTheRealCollector(t *testing.T) {
	dir := t.TempDir()
	today := filepath.Join(dir, "sa02")
	for _, command := range [][]string{{"sar", "-d", "-o", today, "1", "1"}, {"gzip", "-k", today}} {
		if output, err := exec.Command(testenv.Program(t, command[0]), command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	huge, old := filepath.Join(dir, "sa01.xz"), time.Now().Add(-time.Hour)
	for _, err := range []error{
		os.WriteFile(huge, nil, 0o600), os.Truncate(huge, int64(historyBytes/packedCost)+1), os.Chtimes(huge, old, old), os.WriteFile(filepath.Join(dir, "sar02"), nil, 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if got, err := historyFiles(dir); got != "sa02\nsa02.gz\nolder 1" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, name := range []string{today, today + ".gz"} {
		text, err := historyFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if r, err := compact.Decode(text, 0); err != nil || len(r.Spans) != 1 || time.Since(r.Spans[0].End).Abs() > time.Minute {
			t.Errorf("%s: got %+v, %v", name, r, err)
		}
	}
}

func TestOffsetsCoverSummerTime(t *testing.T) {
	for name, want := range map[string]string{"UTC": "0", "Europe/Berlin": "3600 1774746000:7200 1792890000:3600 1806195600:7200 1824944400:3600"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := Offsets(time.Date(2026, 12, 22, 0, 0, 0, 0, zone)); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
