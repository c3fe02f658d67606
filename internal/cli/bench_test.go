package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"sapwood/internal/base/testenv"
)

// TestMeasuringThisHost runs the scripts that probe the real host and start
// real fio. $IMDS keeps them from asking a real metadata service, and
//
//	await FILE TEXT  waits until a file holds a text
//	ondisk           skips if the work directory lies in memory
func TestMeasuringThisHost(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("bench and watch run on Linux only")
	}
	testenv.Program(t, "fio")
	metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"vmSize": "Standard_E8s_v3"}`)
	}))
	t.Cleanup(metadata.Close)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/measuring", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("IMDS", "--imds-url="+metadata.URL)
			env.Values[testKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "fits": fits, "await": await,
			"ondisk": func(ts *testscript.TestScript, _ bool, _ []string) {
				if ts.Exec("stat", "-f", "-c", "%T", ".") != nil || strings.Contains(ts.ReadFile("stdout"), "tmpfs") {
					missing(ts, "needs TMPDIR on a disk")
				}
			},
		},
	})
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if text, _ := os.ReadFile(ts.MkAbs(args[0])); strings.Contains(string(text), args[1]) {
			return
		}
	}
	ts.Fatalf("%s never held %q", args[0], args[1])
}
