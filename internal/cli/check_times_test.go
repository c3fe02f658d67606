package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
)

func TestAFilesTimeClearsNoFailure(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(testenv.Repository("internal", "cli", "testdata", "cases", "joins", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	collected := time.Date(2026, 12, 26, 9, 27, 28, 0, time.UTC)
	sick, sound := read("host.json"), read("oldexport.json")
	named := strings.ReplaceAll(sound, "dbhost-disk5", "dbhost-hana-log")
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		failing, passing string
		// ages are those of the passing file, after the failing one.
		ages []time.Duration
	}{
		"a recording and an export": {sick, sound, []time.Duration{-day, 0, day}},
		"two exports":               {strings.ReplaceAll(named, `"None"`, `"ReadWrite"`), named, []time.Duration{-day, 0, day}},
	} {
		dir := t.TempDir()
		files := []string{filepath.Join(dir, "failing.json"), filepath.Join(dir, "passing.json")}
		for _, age := range c.ages {
			if err := errors.Join(os.WriteFile(files[0], []byte(c.failing), 0o600), os.WriteFile(files[1], []byte(c.passing), 0o600),
				os.Chtimes(files[0], collected, collected), os.Chtimes(files[1], collected, collected.Add(age))); err != nil {
				t.Fatal(err)
			}
			order := slices.Clone(files)
			for range 2 {
				out, _ := exec.Command("sapwood", append([]string{"check", "--format", "csv"}, order...)...).Output()
				if !strings.Contains(string(out), ",disk-caching,fail,lun:5,") || !strings.Contains(string(out), "Inputs disagree on the cache mode of LUN 5") {
					t.Errorf("%s, %s apart, as %q: the write cache under the log does not fail, or the dispute is not named", name, age, order)
				}
				slices.Reverse(order)
			}
		}
	}
}
