//go:build unix

package program

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
)

// tree makes safe/bin/tool, and then lets a shell line spoil it.
func tree(t *testing.T, spoil string) string {
	t.Helper()
	if os.Geteuid() != 0 {
		testenv.Missing(t, "needs root")
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	script := exec.Command("/bin/sh", "-ec", "umask 22; mkdir -p safe/bin; echo '#!/bin/sh' >safe/bin/tool; chmod +x safe/bin/tool; "+spoil)
	script.Dir = dir
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return dir
}

func TestRootRunsOnlyWhatRootControls(t *testing.T) {
	for spoil, culprit := range map[string]string{
		":":                         "",
		"chmod 1777 safe":           "",
		"chmod 777 safe":            "safe",
		"chmod 775 safe/bin":        "safe/bin",
		"chmod 1777 safe/bin":       "safe/bin",
		"chown 65534 safe":          "safe",
		"chown 65534 safe/bin/tool": "safe/bin/tool",
		"chmod 757 safe/bin/tool":   "safe/bin/tool",
		"mkdir -m 777 open; mv safe/bin/tool open; ln -s ../../open/tool safe/bin": "open",
		"mkdir -m 777 open; mv safe/bin open; ln -s ../open/bin safe":              "open",
	} {
		dir := tree(t, spoil)
		err := Command(t.Context(), dir+"/safe/bin/tool").Run()
		untrusted, refused := errors.AsType[*UntrustedError](err)
		if culprit == "" && err != nil || culprit != "" && (!refused || untrusted.Path != dir+"/"+culprit) {
			t.Errorf("after %q: got %v, want the culprit %q", spoil, err, culprit)
		}
	}
}

func TestNarrowPath(t *testing.T) {
	dir := tree(t, "mkdir -m 777 open")
	t.Setenv("PATH", strings.Join([]string{dir + "/open", "", "bin", dir + "/absent", dir + "/safe/bin"}, ":"))
	if err := NarrowPath(); err != nil || os.Getenv("PATH") != dir+"/safe/bin" {
		t.Errorf("got %q, %v", os.Getenv("PATH"), err)
	}
}
