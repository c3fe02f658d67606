//go:build lab

package lab

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"sapwood/internal/base/testenv"
)

// building lets one test build the image while parallel tests wait for it.
var building sync.Mutex

// image returns the directory of the guest's image, and builds it if the
// user's cache has none from this recipe.
func image(t testing.TB) string {
	t.Helper()
	recipe := sha256.New()
	for _, name := range []string{"build.sh", "initrd.sh"} {
		script, err := os.ReadFile(testenv.Repository("lab", "image", name))
		must(t, err)
		recipe.Write(script)
	}
	cache, err := os.UserCacheDir()
	must(t, err)
	cache = filepath.Join(cache, "sapwood-lab")
	dir := filepath.Join(cache, fmt.Sprintf("%.8x", recipe.Sum(nil)))

	building.Lock()
	defer building.Unlock()
	if exists(dir) {
		return dir
	}
	for _, program := range []string{"mmdebstrap", "apt-get", "sfdisk", "mke2fs"} {
		testenv.Program(t, program)
	}
	if os.Geteuid() != 0 {
		testenv.Missing(t, "needs root to build the guest's image")
	}
	must(t, os.MkdirAll(cache, 0o755))
	partial, err := os.MkdirTemp(cache, "partial")
	must(t, err)
	if output, err := exec.Command(testenv.Repository("lab", "image", "build.sh"), partial).CombinedOutput(); err != nil {
		// The directory stays: a failed bootstrap may have left /dev mounted in it.
		t.Fatalf("build the image in %s: %v\n%s", partial, err, output)
	}
	if err := os.Rename(partial, dir); exists(dir) {
		must(t, os.RemoveAll(partial)) // still there if another process was faster
	} else {
		t.Fatal(err)
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
