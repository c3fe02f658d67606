package azurefix_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurefix"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/report/emit"
)

var runningVM = strings.NewReplacer("deallocated", "running", `"zones"`, `"vmId": "id-1", "zones"`).Replace(azureBefore)

// runbookScripts adds a disk, detaches one and resizes the VM. The host's steps only leave a word in the file "host".
func runbookScripts(t *testing.T, powerShell bool) (dir string) {
	t.Helper()
	vm := &stack.VM{Name: "db", Own: &azurevm.Facts{ResourceGroup: "rg (1)", Subscription: "sub"}, Location: "westeurope", Zone: "2"}
	name, _ := os.Hostname()
	step := func(phase change.Phase, actions ...fix.Action) change.Step {
		return change.Step{Step: fix.Do("Do.", actions...), Phase: phase}
	}
	onHost := func(phase change.Phase) change.Step {
		return step(phase, fix.Run("sh", "-c", "echo "+string(phase)+" >>host"))
	}
	resize := func(size string) []change.Step {
		return []change.Step{onHost(change.Stop), step(change.Down, azurefix.Power{VM: vm}), step(change.Down, azurefix.Resize{VM: vm, Size: size}),
			step(change.Down, azurefix.Power{VM: vm, On: true}), onHost(change.Start)}
	}
	disks := step(change.Online, azurefix.AddDisk{VM: vm, Disk: azurevm.Attachment{LUN: 0, Name: awkwardName, SKU: azurevm.PremiumSSD, Size: units.TiB, Caching: azurevm.CacheNone}},
		azurefix.Detach{VM: vm, Disk: azurevm.Attachment{LUN: 5, Name: "big"}}, azurefix.ShowDisks{VM: vm})
	scripts, err := emit.Procedure{
		Host: &stack.Host{Name: name, Inside: true, VM: vm, Identity: stack.Identity{VMID: "id-1"}}, Name: "db",
		Steps: append([]change.Step{disks}, resize("Standard_M128s")...), WayBack: resize("Standard_M64s"),
	}.Scripts(powerShell)
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	for _, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, script.Name), []byte(strings.ReplaceAll(script.Text, "/proc/sys/kernel/random/", "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// turns runs the scripts of a folder against the stand-in.
type turns struct {
	t     *testing.T
	dir   string
	azure fakeAzure
	calls []string
}

// take runs a script, which must say something, and returns the command line that it names as next.
func (r *turns) take(commandLine, failAt, says string, want ...string) string {
	r.t.Helper()
	r.azure.script = testenv.Saved(r.t, "turn.sh", "cd '"+r.dir+"'; export SAPWOOD_JOURNAL=$PWD/journal-"+
		regexp.MustCompile(`host|workstation`).FindString(commandLine)+"; exec bash "+commandLine)
	calls, changes, output, _ := r.azure.run(r.t, "bash", failAt)
	verbs := lists.Map(changes, func(call string) string { verb, _, _ := strings.Cut(call, " -"); return verb })
	if r.calls = append(r.calls, calls...); !strings.Contains(output, says) || !slices.Equal(verbs, want) {
		r.t.Fatalf("%s: want %q after %q, got %q and\n%s", commandLine, says, want, changes, output)
	}
	return regexp.MustCompile(`db-\S+\.sh step\S+`).FindString(output)
}

func (r *turns) expectOnHost(want string) {
	r.t.Helper()
	if got, _ := os.ReadFile(r.dir + "/host"); strings.Join(strings.Fields(string(got)), " ") != want {
		r.t.Errorf("the host did %q, want %q", got, want)
	}
}

func TestARunbooksScriptsTakeTurns(t *testing.T) {
	t.Parallel()
	r := &turns{t: t, dir: runbookScripts(t, false), azure: newFakeAzure(t, runningVM)}
	const workstation, host = "db-workstation.sh", "db-host.sh"
	r.take(host, "", "Begin on the workstation")
	r.take(workstation, "vm disk attach", "Step 1 failed", "disk create", "vm disk attach")
	r.take(workstation, "vm disk detach", "Step 1 failed", "disk create", "vm disk attach", "vm disk detach")
	toHost := r.take(workstation, "", "Next, on the host", "vm disk detach")
	r.take(workstation, "", toHost)
	r.expectOnHost("")

	toAzure := r.take(toHost, "", "Next, on the workstation")
	r.take(host, "", toAzure)
	r.expectOnHost("stop")
	if err := os.WriteFile(r.dir+"/boot_id", []byte("another"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.take(host, "", toAzure)
	r.expectOnHost("stop stop")

	// Azure has no room for the new size, so the way back begins with the VM off.
	r.take(toAzure, "vm start", "Step 5 failed", "vm deallocate", "vm resize", "vm start")
	r.take(r.take("db-back-workstation.sh", "", "Next, on the host", "vm deallocate", "vm resize", "vm start"), "", "All steps are done")
	r.expectOnHost("stop stop start")

	expectAzureCLIParses(t, r.calls)
	testenv.Accepted(t, "shellcheck", "--exclude", "SC2016", r.dir+"/"+workstation, r.dir+"/db-back-workstation.sh", r.dir+"/"+host) // a $ and a ` in single quotes are meant
}

func TestARunbooksScriptRefuses(t *testing.T) {
	t.Parallel()
	for says, swap := range map[string][2]string{
		"another VM":            {"id-1", "id-2"},
		"LUN 0 is taken":        {`"lun": 6`, `"lun": 0`},
		"has that name already": {`{"name": "v2", "sku"`, `{"name": "` + strings.ReplaceAll(awkwardName, `"`, `\"`) + `", "sku"`},
	} {
		r := &turns{t: t, dir: runbookScripts(t, false), azure: newFakeAzure(t, strings.Replace(runningVM, swap[0], swap[1], 1))}
		r.take("db-workstation.sh", "", says)
	}
}

func TestARunbooksPowerShell(t *testing.T) {
	t.Parallel()
	dir := runbookScripts(t, true)
	host, _ := os.ReadFile(dir + "/db-workstation.ps1")
	ticket := regexp.MustCompile(`Wait-Ticket '(\S+)'`).FindSubmatch(host)[1]
	command := exec.Command(testenv.Program(t, "pwsh"), "-NoProfile", "-NonInteractive", "-File", "testdata/runbook_az.ps1", dir, testenv.Saved(t, "state.json", runningVM), string(ticket))
	command.Env = append(os.Environ(), "SAPWOOD_JOURNAL="+dir)
	output, err := command.Output()
	got := strings.Join(regexp.MustCompile(`(?m)^(?:azure|failed|Next, on the host).{0,13}`).FindAllString(string(output), -1), "\n")
	const want = "azure create\nfailed update\nazure create\nazure update 5 6 7\nfailed update\nazure update 6 7 0\nNext, on the host: bash db-hos\n" +
		"azure stop\nazure update 6 7 0\nfailed start\nazure stop\nazure update 6 7 0\nazure start\nNext, on the host: bash db-bac\nfailed This is anot"
	if err != nil || got != want {
		t.Errorf("%v: got\n%s\nwant\n%s\n%s", err, got, want, output)
	}
}
