package cli_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/testenv"
	"sapwood/internal/cli"
	"sapwood/internal/report/view/term"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	app.Rules.Now = ruletest.Day
	testscript.Main(m, map[string]func(){"sapwood": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs testdata/script. $REPO is the checkout, and $CASES is
// testdata/cases. Besides testscript's own commands there are:
//
//	digest                     cut the JSON of check in stdout down to its verdicts
//	exits CODE PROGRAM ARG...  run a program and demand its exit code
//	fits FILE                  no line is wider than 80 columns
//	needs PROGRAM              skip without it, or fail under CI=true
//	shared VARIABLE PATH       set a variable to a sample's path in ../shared, or skip where that is absent
//	replace FILE OLD NEW       change a text that must occur
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true, UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", testenv.Repository())
			env.Setenv("CASES", testenv.Repository("internal", "cli", "testdata", "cases"))
			env.Values[testKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"digest": digest, "exits": exits, "fits": fits, "replace": replace,
			"needs": func(ts *testscript.TestScript, _ bool, args []string) {
				if _, err := exec.LookPath(args[0]); err != nil {
					missing(ts, "needs "+args[0]+" on PATH")
				}
			},
			"shared": func(ts *testscript.TestScript, _ bool, args []string) {
				if !testenv.HasShared() {
					ts.Value(testKey{}).(testscript.T).Skip("needs the sample ../shared/" + args[1])
				}
				ts.Setenv(args[0], testenv.Repository("..", "shared", args[1]))
			},
		},
	})
}

type testKey struct{}

func missing(ts *testscript.TestScript, reason string) {
	if os.Getenv("CI") == "true" {
		ts.Fatalf("%s", reason)
	}
	ts.Value(testKey{}).(testscript.T).Skip(reason)
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func fits(ts *testscript.TestScript, _ bool, args []string) {
	for line := range strings.SplitSeq(ts.ReadFile(args[0]), "\n") {
		if term.Columns(line) > term.Width {
			ts.Fatalf("wider than %d columns: %s", term.Width, line)
		}
	}
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}
