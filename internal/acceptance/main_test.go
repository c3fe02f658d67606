package acceptance

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/cli"
)

// TestMain puts sapwood on PATH.
func TestMain(m *testing.M) {
	app.Rules.Now = ruletest.Day
	testscript.Main(m, map[string]func(){"sapwood": func() { os.Exit(cli.Main()) }})
}

// sapwood returns the output of a command that must succeed.
func sapwood(t *testing.T, arguments ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.Command("sapwood", arguments...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("sapwood %q: %v\n%s", arguments, err, &stderr)
	}
	return output
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	must(t, err)
	return content
}
