package emit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/emit"
)

// site is a folder with a host's scripts, their journal, and files in place of the kernel's.
type site struct {
	t   *testing.T
	dir string
}

const awkward = "it's $(touch ran) `x` \"é\"\nEND_OF_SCRIPT\n'@"

func thisHost(t *testing.T) *stack.Host {
	name, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	return &stack.Host{Name: name, Inside: true, Identity: stack.Identity{BIOSUUID: "11111111-2222-3333-aaaa-bbbbbbbbbbbb"}}
}

func unpacked(t *testing.T, procedure emit.Procedure, powerShell bool) site {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the host's scripts are for Linux")
	}
	procedure.Name = "db"
	scripts, err := procedure.Scripts(powerShell)
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := emit.Bundle(scripts, powerShell)
	if err != nil {
		t.Fatal(err)
	}
	s, name := site{t, t.TempDir()}, map[bool]string{false: "unpack.sh", true: "unpack.ps1"}[powerShell]
	s.write(name, bundle)
	s.expect(true, "Wrote db-", name)
	for _, script := range scripts {
		if got := strings.TrimSpace(s.read(script.Name)); got != strings.TrimSpace(script.Text) {
			t.Errorf("%s is unpacked as\n%s", script.Name, got)
		}
		s.write(script.Name, strings.NewReplacer("/sys/class/dmi/id/", "", "/proc/sys/kernel/random/", "", "#Requires", "#").Replace(script.Text))
	}
	s.write("product_uuid", "44444444-5555-6666-AAAA-BBBBBBBBBBBB\n")
	s.write("boot_id", "1\n")
	return s
}

func (s site) write(name, text string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s site) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(text)
}

// expect runs a script, and returns the ticket that it prints.
func (s site) expect(succeeds bool, says string, arguments ...string) string {
	s.t.Helper()
	command := exec.Command(testenv.Program(s.t, "bash"), arguments...)
	if strings.HasSuffix(arguments[0], ".ps1") {
		command = exec.Command(testenv.Program(s.t, "pwsh"), append([]string{"-NoProfile", "-NonInteractive", "-File"}, arguments...)...)
	}
	command.Dir, command.Env = s.dir, append(os.Environ(), "SAPWOOD_JOURNAL="+s.dir)
	output, err := command.CombinedOutput()
	if (err == nil) != succeeds || !strings.Contains(string(output), says) {
		s.t.Fatalf("%s: %v, want %q in\n%s", arguments, err, says, output)
	}
	return regexp.MustCompile(`step\d+-\w+`).FindString(string(output))
}

func (s site) expectLog(want string) {
	s.t.Helper()
	if got := strings.Join(strings.Fields(s.read("log")), " "); got != want {
		s.t.Errorf("carried out %q, want %q", got, want)
	}
}

func logs(word string) fix.Action { return fix.Run("sh", "-c", "echo "+word+" >>log") }

func in(phase change.Phase, step fix.Step) change.Step { return change.Step{Step: step, Phase: phase} }

func anOutage(t *testing.T) emit.Procedure {
	stop := fix.Unless{Done: fix.Run("grep", "database", "log"), Do: []fix.Action{logs("database")}}
	return emit.Procedure{Host: thisHost(t), Steps: []change.Step{
		in(change.Online, fix.Do(awkward, logs("online"), fix.Run("test", awkward, "=", awkward))),
		in(change.Online, fix.Step{Say: "Look.", Do: []fix.Action{fix.Run("false")}, Optional: true}),
		in(change.Stop, fix.ByHand("Stop SAP.")),
		in(change.Stop, fix.Do("Stop the cluster.", logs("cluster"))),
		in(change.Down, fix.Do("Change.", fix.ExpectNoLine{Of: fix.Run("find", ".", "-name", "busy"), Problem: "It is busy."}, logs("change"))),
		in(change.Start, fix.Do("Start.", logs("start"))),
	}, WayBack: []change.Step{
		in(change.Stop, fix.Do("Stop the cluster.", logs("cluster"))),
		in(change.Stop, fix.Do("Stop the database.", stop)),
		in(change.Down, fix.Do("Undo.", logs("undo"))),
		in(change.Start, fix.Do("Start.", logs("start"))),
	}}
}

func TestAScriptWaitsStopsAndGoesOn(t *testing.T) {
	t.Parallel()
	s := unpacked(t, anOutage(t), false)
	s.expect(false, "exists", "unpack.sh")
	ticket := s.expect(true, "By hand: Stop SAP.", "db-host.sh")
	s.expect(true, "By hand: Stop SAP.", "db-host.sh")
	s.expect(false, "not meant for this script", "db-back-host.sh", ticket)
	s.expectLog("online")

	s.write("busy", "")
	s.expect(false, "It is busy.\nStep 5 failed", "db-host.sh", ticket)
	s.expectLog("online cluster")
	_ = os.Remove(s.dir + "/busy")
	s.expect(true, "All steps are done.", "db-host.sh")
	s.expect(true, "All steps are done.", "db-host.sh")
	s.expectLog("online cluster change start")

	s.expect(true, "All steps are done.", "db-back-host.sh")
	s.expect(false, "The way back has begun", "db-host.sh")
	s.expectLog("online cluster change start cluster database undo start")
	if _, err := os.Stat(s.dir + "/ran"); err == nil {
		t.Error("a name has run as a command")
	}
}

func TestTheWayBackFromWithinTheOutageStopsOnlyWhatRuns(t *testing.T) {
	t.Parallel()
	procedure := anOutage(t)
	procedure.WayBack[0].Review = true // with the cluster down, there is nothing to look at
	s := unpacked(t, procedure, false)
	s.write("busy", "")
	s.expect(false, "It is busy.", "db-host.sh", s.expect(true, "Stop SAP.", "db-host.sh"))
	s.expect(true, "All steps are done.", "db-back-host.sh")
	s.expectLog("online cluster database undo start")
}

func TestAScriptKnowsItsHostFromAPeer(t *testing.T) {
	t.Parallel()
	procedure := anOutage(t)
	twin := unpacked(t, procedure, false)
	twin.write("product_uuid", "11111111-2222-3333-aaaa-cccccccccccc\n")
	twin.expect(false, "another machine", "db-host.sh")
	twin.expect(false, "another machine", "db-back-host.sh")
	twin.expectLog("")

	procedure.Host.Name += "2"
	unpacked(t, procedure, false).expect(false, "the runbook is for "+procedure.Host.Name, "db-host.sh")

	procedure.Host = &stack.Host{Name: "only-exported"}
	unseen := unpacked(t, procedure, false)
	ticket := unseen.expect(true, "See that this machine is only-exported", "db-host.sh")
	unseen.expectLog("")
	unseen.expect(true, "Stop SAP.", "db-host.sh", ticket)
	unseen.expectLog("online")
}

func TestAWindowsScriptWaitsStopsAndGoesOn(t *testing.T) {
	t.Parallel()
	host := thisHost(t)
	host.Identity = stack.Identity{}
	s := unpacked(t, emit.Procedure{Host: host, Steps: []change.Step{
		in(change.Online, fix.Do(awkward, fix.Script("Add-Content log online"))),
		in(change.Stop, fix.ByHand("Stop SAP.")),
		in(change.Down, fix.Do("Change.", fix.RefuseIf("Test-Path busy", "It is busy."), fix.Script("Add-Content log change"))),
	}}, true)
	s.write("busy", "")
	s.expect(false, "It is busy.", "db-host.ps1", s.expect(true, "By hand: Stop SAP.", "db-host.ps1"))
	_ = os.Remove(s.dir + "/busy")
	s.expect(true, "All steps are done.", "db-host.ps1")
	s.expectLog("online change")
}

func TestShellcheckAcceptsEveryFunction(t *testing.T) {
	t.Parallel()
	entry := stack.FstabEntry{Source: "/dev/vg/lv", Target: "/db/it's", FSType: "xfs", Options: []string{"nofail"}}
	directory, volume := fix.Switch{New: entry}, fix.Switch{New: entry, Old: stack.FstabEntry{Target: entry.Target}}
	procedure := anOutage(t)
	procedure.Steps = append(procedure.Steps[1:], in(change.Down, fix.Do("All.",
		fix.BuildVolume{Volume: fix.NewVolume{Group: "vg", LV: "lv", Paths: []fix.Word{fix.Ask("DISK", "a disk")}}}, directory, volume,
		fix.SwitchBack{Of: directory}, fix.SwitchBack{Of: volume}, fix.EditFstabLine{Entry: entry, NewSource: "UUID=1"},
		fix.WriteFile{Path: "/etc/x", Lines: []string{"a"}, Append: true}, fix.ExpectInFstab{Mount: "/db", SameDevice: true})))
	s := unpacked(t, procedure, false)
	testenv.Accepted(t, "shellcheck", s.dir+"/db-host.sh", s.dir+"/db-back-host.sh", s.dir+"/unpack.sh")
	s.expect(false, "DISK: export it first", "db-host.sh")
}
