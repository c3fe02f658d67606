// Package testenv finds what some tests need beyond Go. A test that lacks it
// skips with the reason; under CI=true, a missing program fails it.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that cannot run here.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs "+name+" on PATH")
	}
	return path
}

// packageDir is where a test starts, before it can change directory.
var packageDir, _ = os.Getwd()

// Repository returns the path of a file in this checkout.
func Repository(elements ...string) string {
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, filepath.Join(elements...))
		}
	}
	panic("the test was started outside the checkout")
}

// HasShared reports whether the third parties' samples lie beside the checkout.
func HasShared() bool {
	_, err := os.Stat(Repository("..", "shared"))
	return err == nil
}

// Shared returns the path of one of those samples, and skips the test without them.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	if !HasShared() {
		t.Skip("needs the sample ../shared/" + filepath.Join(elements...))
	}
	return Repository("..", "shared", filepath.Join(elements...))
}

// Seed gives a fuzz test the files of this checkout that the patterns match.
func Seed(f *testing.F, patterns ...string) {
	f.Helper()
	for _, pattern := range patterns {
		names, _ := filepath.Glob(Repository(pattern))
		if len(names) == 0 {
			f.Fatalf("no file matches %s", pattern)
		}
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(string(text))
		}
	}
}
