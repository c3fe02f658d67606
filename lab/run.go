//go:build lab

package lab

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
	"sapwood/lab/agent/wire"
)

// patience is how long one call may take before the guest counts as hung.
const patience = 5 * time.Minute

// User IDs for Try, RunAs and CheckAs.
const (
	Root   = 0
	Nobody = 65534
)

// Result is how a command in the guest ended.
type Result = wire.Result

// Try runs a command as a user, whatever its exit code.
func (g *Guest) Try(t testing.TB, uid uint32, args ...string) Result {
	t.Helper()
	var result Result
	g.call(t, "Run", wire.Command{Args: args, UID: uid}, &result)

	log, err := os.OpenFile(filepath.Join(g.outputs, "commands.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	must(t, err)
	defer log.Close()
	fmt.Fprintf(log, "$ %s\n%s%s[exit %d, %s]\n", strings.Join(args, " "),
		result.Stdout, result.Stderr, result.ExitCode, result.Elapsed.Round(time.Millisecond))
	return result
}

// Run runs a command as root and returns its standard output. It must succeed.
func (g *Guest) Run(t testing.TB, args ...string) string {
	t.Helper()
	return g.RunAs(t, Root, args...)
}

// RunAs is Run for any user.
func (g *Guest) RunAs(t testing.TB, uid uint32, args ...string) string {
	t.Helper()
	result := g.Try(t, uid, args...)
	if result.ExitCode != 0 {
		t.Fatalf("%s: exit %d\n%s%s", strings.Join(args, " "), result.ExitCode, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Script runs a bash script, named by its path under lab/, with the functions
// of guest/lab/lib.sh. It waits for udev to catch up with what the script did.
func (g *Guest) Script(t testing.TB, name string, args ...string) string {
	t.Helper()
	script, err := os.ReadFile(testenv.Repository("lab", name))
	must(t, err)
	target := path.Join("/lab", name)
	g.WriteFile(t, target, string(script))
	output := g.Run(t, append([]string{"env", "BASH_ENV=/lab/lib.sh", "bash", target}, args...)...)
	g.Run(t, "udevadm", "settle")
	return output
}

// WriteFile puts an executable file into the guest.
func (g *Guest) WriteFile(t testing.TB, path, content string) {
	t.Helper()
	g.call(t, "Write", wire.File{Path: path, Data: []byte(content)}, new(struct{}))
}

// Save puts a file beside the guest's logs, where -keep keeps it, and returns its path.
func (g *Guest) Save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(g.outputs, name)
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func (g *Guest) call(t testing.TB, method string, request, reply any) {
	t.Helper()
	select {
	case call := <-g.agent.Go("Agent."+method, request, reply, nil).Done:
		if call.Error != nil {
			t.Fatalf("guest: %s: %v", method, call.Error)
		}
	case <-time.After(patience):
		t.Fatalf("guest: %s %.200s: no answer in %s", method, fmt.Sprint(request), patience)
	}
}
