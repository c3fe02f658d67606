package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/load/results"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
)

// childDir makes the test binary a bench that a test can kill.
const childDir = "BENCH_TEST_CHILD_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDir); dir != "" {
		_, err := execute(context.Background(), Options{Dir: dir, Profile: "microsoft", Size: units.MiB, Runtime: 5 * time.Second}, func(p Progress) {
			if p.Step == 1 {
				fmt.Println("measuring")
			}
		})
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func execute(ctx context.Context, options Options, progress func(Progress)) (*results.Bench, error) {
	options.AllowLive = true // the machine that runs the tests may have a database
	plan, err := TestVendors.NewPlan(options, limits.New(&stack.Host{}, catalog.Embedded()))
	if err != nil {
		return nil, err
	}
	fio, err := FindFio(ctx)
	if err != nil {
		return nil, err
	}
	return plan.Run(ctx, fio, results.Header{}, progress)
}

func quiet(Progress) {}

// diskDir returns an empty directory on a disk, for a test that runs fio.
func diskDir(t *testing.T) string {
	t.Helper()
	testenv.Program(t, "fio")
	dir := t.TempDir()
	if space, err := statFileSystem(dir); err != nil || space.inMemory {
		testenv.Missing(t, "needs TMPDIR on a disk")
	}
	return dir
}

// mounted returns a small file system of the test's own.
func mounted(t *testing.T, arguments ...string) string {
	t.Helper()
	dir := diskDir(t)
	if output, err := exec.Command(testenv.Program(t, "mount"), append(arguments, dir)...).CombinedOutput(); err != nil {
		testenv.Missing(t, "needs the right to mount: "+string(output))
	}
	t.Cleanup(func() {
		// A file or process left behind would keep it busy.
		if output, err := exec.Command("umount", dir).CombinedOutput(); err != nil {
			t.Errorf("umount: %s", output)
		}
	})
	return dir
}

// smallDisk is an ext4 file system of 32 MiB, whose sparse image lies in home.
func smallDisk(t *testing.T, home string) string {
	t.Helper()
	image := filepath.Join(home, "image")
	if output, err := exec.Command(testenv.Program(t, "mkfs.ext4"), "-q", "-m0", "-O", "^has_journal", image, "32M").CombinedOutput(); err != nil {
		t.Fatalf("mkfs: %s", output)
	}
	dir := mounted(t, "-o", "loop", image)
	must(t, os.Remove(filepath.Join(dir, "lost+found")))
	return dir
}

// holders lists the processes that have a file in dir open, unlinked ones too.
func holders(dir string) []string {
	links, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	var found []string
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, dir+"/") {
			found = append(found, strings.Split(link, "/")[2])
		}
	}
	return found
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until " + what)
		}
	}
}

func expectNothingLeft(t *testing.T, dir string) {
	t.Helper()
	eventually(t, "no process holds the scratch file", func() bool { return len(holders(dir)) == 0 })
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("left in the directory: %v", entries)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
