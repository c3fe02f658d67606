package mssql_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/database/mssql"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/emit"
)

func site(family stack.OSFamily) fix.Site {
	data := stack.Volume{Mount: "(data)", Directories: []stack.Directory{{Role: stack.RoleOf(mssql.Kind, stack.Data)}}}
	return fix.Site{
		Host:     &stack.Host{OS: stack.OS{Family: family}, Inferred: true, Volumes: []stack.Volume{data}},
		Controls: map[stack.Database]fix.Control{mssql.Kind: mssql.Product.Control},
	}
}

func restart(host fix.Site) emit.Runbook {
	window := fix.Window{Reboots: true}
	window.Settle(host)
	before, after := window.Stop(host), window.Start(host)
	return emit.Of(&fix.Fix{Gated: true, Steps: slices.Concat(before, []fix.Step{fix.Do("Restart.", fix.Script("Restart-Machine"))}, after)})
}

// pasted breaks each command wherever a report may, and vouches for the steps that are done by hand.
func pasted(runbook emit.Runbook) string {
	var text strings.Builder
	for _, step := range runbook.Steps {
		fmt.Fprintln(&text, regexp.MustCompile(`\$DONE='[^']+'`).FindString(step.Say))
		for _, command := range step.Windows {
			fmt.Fprintln(&text, strings.Join(command, " `\n"))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestThePastedStepsEndAtTheFirstFailure(t *testing.T) {
	const (
		stopAgents = "stop SQLSERVERAGENT, stop SQLAgent$BWP, "
		stop       = stopAgents + "stop MSSQLSERVER, stop MSSQL$BWP"
		whole      = stop + ", restart, start MSSQLSERVER, start MSSQL$BWP, start SQLSERVERAGENT, start SQLAgent$BWP"
	)
	cases := []struct{ machine, calls, complaint string }{
		{"", whole, ""},
		{"Add-Cluster Disabled", whole, ""},
		{"Add-Cluster", "pause DB1, " + whole + ", resume DB1", ""},
		{"Add-Cluster; $roleOwner = 'db1'", "", "A cluster role still runs"},
		{"Add-Cluster; $otherNode = 'Down'", "", "may lose its quorum"},
		{"Add-Cluster; $fail = 'pause DB1'", "pause DB1", "pause DB1 failed"},
		{"$services = $services[4..5]; Add-Cluster", "", "no instance of SQL Server"},
		{"$health = 'Warning'", "", "is not healthy"},
		{"$fail = 'stop MSSQLSERVER'", stopAgents + "stop MSSQLSERVER", "stop MSSQLSERVER failed"},
		{"$stuck = 'MSSQL$BWP'", stop, "has not stopped"},
		{`$lost = 'F:\log 1\'`, stop + ", restart", `not back: F:\log 1\`},
		{"Add-Cluster; $fail = 'start MSSQLSERVER'", "pause DB1, " + stop + ", restart, start MSSQLSERVER", "start MSSQLSERVER failed"},
	}
	standIns, err := os.ReadFile("testdata/windows.ps1")
	if err != nil {
		t.Fatal(err)
	}
	script := ". '" + testenv.Saved(t, "windows.ps1", string(standIns)) + "'\n"
	// The first error counts, but for those that are silenced or come of a half-entered block.
	for _, c := range cases {
		script += "Reset-Machine; $Error.Clear(); " + c.machine + "\n" + pasted(restart(site(stack.Windows))) +
			`"=$($calls -join ', ')|$($Error -notmatch 'no service|variable|IncompleteParse' | Select-Object -Last 1)"` + "\n"
	}
	results := regexp.MustCompile(`(?m)=(.*)\|(.*)$`).FindAllStringSubmatch(powerShell(t, script), -1)
	if len(results) != len(cases) {
		t.Fatalf("%d cases ran: %q", len(results), results)
	}
	for i, c := range cases {
		if calls, complaint := results[i][1], results[i][2]; calls != c.calls || !strings.Contains(complaint, c.complaint) || c.complaint == "" && complaint != "" {
			t.Errorf("after %q:\n got %s | %s\nwant %s | %s", c.machine, calls, complaint, c.calls, c.complaint)
		}
	}
}

// powerShell enters a text line by line, as a terminal does.
func powerShell(t *testing.T, text string) string {
	t.Helper()
	command := exec.Command(testenv.Program(t, "pwsh"), "-NoProfile", "-NonInteractive", "-Command", "-")
	command.Dir, command.Stdin = t.TempDir(), strings.NewReader(text)
	command.Env = append(os.Environ(), "POWERSHELL_TELEMETRY_OPTOUT=1", "TERM=dumb")
	printed, _ := command.Output() // it ends with the last step's status
	return string(printed)
}

func TestUsersTextStaysTextInPowerShell(t *testing.T) {
	const name = "it's ’$(throw 1)` %s -X | é"
	statement := fix.Statement("%s on %s", fix.Text(name), fix.Ask("DEVICE", "a device"))
	steps := pasted(emit.Of((&fix.Fix{Steps: []fix.Step{fix.Do("Print.", statement)}}).ForWindows()))
	if got := powerShell(t, steps+"$DEVICE = '$x'\n"+steps); strings.Count(got, " on ") != 1 || !strings.Contains(got, name+" on $x\n") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyLinuxIsLeftToAPerson(t *testing.T) {
	for family, want := range map[stack.OSFamily]bool{stack.Windows: true, "": true, stack.Linux: false} {
		steps := restart(site(family)).Steps
		stops := strings.Contains(pasted(emit.Runbook{Steps: steps}), "Stop-Service")
		if inShell := slices.ContainsFunc(steps, func(step emit.Step) bool { return len(step.Shell) > 0 }); stops != want || inShell == want {
			t.Errorf("on %q: Stop-Service is %v, and a Unix shell %v", family, stops, inShell)
		}
	}
}
