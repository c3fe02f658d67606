package emit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/model/fix"
	"sapwood/internal/report/emit"
)

// passes runs a guard with the real programs.
func passes(t *testing.T, guard fix.Action) bool {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the guards read /proc")
	}
	lines := emit.Lines(&fix.Fix{Gated: true, Steps: []fix.Step{fix.Do("Confirm.", guard)}})
	return exec.Command(testenv.Program(t, "bash"), "-c", strings.Join(lines, "\n")).Run() == nil
}

func TestGuardsOfADirectory(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's [a] dir")
	if err := os.MkdirAll(dir+"/below", 0o700); err != nil {
		t.Fatal(err)
	}
	empty, closed := fix.ExpectEmpty(dir), fix.ExpectClosed{Path: fix.Text(dir)}
	if !passes(t, empty) || !passes(t, closed) {
		t.Error("an empty directory is refused")
	}
	file, err := os.Create(dir + "/below/log")
	if err != nil {
		t.Fatal(err)
	}
	if passes(t, empty) || passes(t, closed) {
		t.Error("an open file goes unnoticed")
	}
	if err := file.Close(); err != nil || !passes(t, closed) {
		t.Errorf("a closed file is refused: %v", err)
	}
	if passes(t, fix.ExpectBlank(fix.Text(dir + "/no disk"))[0]) {
		t.Error("a disk that is not there counts as idle")
	}
}

func TestAnFstabLineMustNameTheMountedDevice(t *testing.T) {
	mounted, err := exec.Command(testenv.Program(t, "findmnt"), "-fno", "SOURCE", "/proc").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]bool{
		strings.TrimSpace(string(mounted)) + " /proc proc": true,
		"UUID=deadbeef /proc proc":                         false,
		"/dev/null /proc proc":                             false,
		"proc /sys proc":                                   false,
	} {
		t.Setenv("LIBMOUNT_FSTAB", testenv.Saved(t, "fstab", line+" nofail 0 0\n"))
		if got := passes(t, fix.ExpectInFstab{Mount: "/proc", SameDevice: true}); got != want {
			t.Errorf("%q passes: %v", line, got)
		}
	}
}
