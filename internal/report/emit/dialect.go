package emit

import (
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/report/view/term"
)

// dialect is how a shell spells the frame of a runbook's script.
type dialect struct {
	ending, runner string
	quote          func(string) string
	// The template's functions.
	begin, finish, await, demand, say, noted, note, forget, expectName, expectUUID string
	// Each of these has a %s for a condition.
	ifHolds, ifFails string
	endIf            string
	// beginTry and endTry surround what may fail.
	beginTry, endTry string
	// mark starts a file that is not plain ASCII.
	mark string
}

var bash = dialect{
	ending: ".sh", runner: "bash ", quote: ShellLiteral,
	begin: "step", finish: "step_done", await: "await", demand: "demand", say: "echo", noted: "noted", note: "note", forget: "forget",
	expectName: "expect_name", expectUUID: "expect_uuid",
	ifHolds: "if %s; then", ifFails: "if ! { %s; }; then", endIf: "fi", beginTry: "{", endTry: "} || true",
}

var powerShell = dialect{
	ending: ".ps1", runner: "./", quote: func(text string) string { return PowerShellText(term.Clean(text)) },
	begin: "Start-Step", finish: "Complete-Step", await: "Wait-Ticket", demand: "Assert-Ticket", say: "Write-Host", noted: "Test-Note", note: "Add-Note", forget: "Remove-Note",
	expectName: "Assert-Name", expectUUID: "Assert-Uuid",
	ifHolds: "if (%s) {", ifFails: "if (-not (%s)) {", endIf: "}", beginTry: "try {", endTry: "} catch { Write-Warning $_ }",
	// Without it, Windows PowerShell reads a script as ANSI.
	mark: "\ufeff",
}

func (d dialect) command(name string, arguments ...string) string {
	return strings.Join(append([]string{name}, lists.Map(arguments, d.quote)...), " ")
}

func block(head string, lines []string, foot string) []string {
	return slices.Concat([]string{head}, lists.Map(lines, func(line string) string { return "\t" + line }), []string{foot})
}

func (d dialect) when(condition string, lines []string) []string {
	return block(strings.Replace(d.ifHolds, "%s", condition, 1), lines, d.endIf)
}

func (d dialect) unless(condition string, lines []string) []string {
	return block(strings.Replace(d.ifFails, "%s", condition, 1), lines, d.endIf)
}

func (d dialect) try(lines []string) []string { return block(d.beginTry, lines, d.endTry) }

func (d dialect) encode(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return d.mark + text
	}
	return text
}

// Bundle is one script, for PowerShell or else for bash, that writes the others into the current
// folder and runs none. It replaces no file. No line of theirs can end its quotes, since no name holds a line's end.
func Bundle(scripts []Script, forPowerShell bool) (string, error) {
	shell := bash
	if forPowerShell {
		shell = powerShell
	}
	var text strings.Builder
	err := runbookTemplates.ExecuteTemplate(&text, "bundle"+shell.ending, scripts)
	return shell.encode(text.String()), err
}
