package vcenter_test

import (
	"encoding/pem"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/vmware/govmomi/vim25/soap"

	"sapwood/internal/base/testenv"
	"sapwood/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sapwood": func() { os.Exit(cli.Main()) }})
}

// readingMethods change nothing but the session's own state.
var readingMethods = regexp.MustCompile(`^(?:Login|Logout|CreateContainerView|(?:Continue)?Retrieve\w+|Pbm(?:Query|Retrieve|Fetch)\w+|VsanClusterGetConfig)$`)

// TestScripts gives each script a vCenter of its own at $VCENTER, with a login
// and its CA in govc's variables. The commands it adds are:
//
//	deny PREFIX       refuse these methods from now on
//	[!] called NAME   the server has seen this method
//	write FILE TEXT
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			e := newEstate(t)
			env.Values["estate"] = e
			env.Defer(func() {
				for _, method := range e.calls() {
					if !readingMethods.MatchString(method) {
						t.Errorf("sapwood called %s, which may change something", method)
					}
				}
			})
			ca := filepath.Join(env.WorkDir, "ca.pem")
			env.Vars = append(env.Vars, "VCENTER="+e.URL.Host, "GOVC_USERNAME="+user, "GOVC_PASSWORD="+password, "GOVC_TLS_CA_CERTS="+ca,
				"THUMBPRINT="+soap.ThumbprintSHA256(e.Certificate()), "SAMPLES="+testenv.Repository("internal", "platform", "vsphere", "vsphereexport", "testdata"))
			return os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: e.Certificate().Raw}), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"deny": func(ts *testscript.TestScript, _ bool, args []string) { ts.Value("estate").(*estate).deny(args[0]) },
			"called": func(ts *testscript.TestScript, negated bool, args []string) {
				if calls := ts.Value("estate").(*estate).calls(); slices.Contains(calls, args[0]) == negated {
					ts.Fatalf("the calls were %v", calls)
				}
			},
			"write": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(args[1]), 0o600))
			},
		},
	})
}
