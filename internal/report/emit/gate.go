package emit

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
)

// A terminal runs every pasted line whether or not the last one failed, and
// "set -e" would close it. So the variable DONE names the last step that
// succeeded, and a person carries it from one machine to the other.

const howGatesWork = "Each step runs only once the one before it has succeeded, which it notes in DONE. " +
	"Where the next is for another shell, it prints the line to enter there."

// gate ties a step to the one before it. The zero gate ties nothing.
type gate struct {
	number int
	// after is what DONE must hold, and empty for the first step. done is what it holds afterwards.
	after, done string
	// handsOver is true if the next step is for the other side.
	handsOver bool
	// windows is true if the host's side is PowerShell.
	windows bool
}

func gatesOf(steps []draft) []gate {
	// The mark keeps one runbook's progress from counting for another.
	var sum uint32
	text := make([]byte, 0, 1024)
	for i := range steps {
		text = append(text[:0], steps[i].Say...)
		for _, lines := range [][]Line{steps[i].shell, steps[i].tool} {
			for _, line := range lines {
				for _, word := range line.Command {
					text = append(text, word...)
				}
			}
		}
		sum = crc32.Update(sum, crc32.IEEETable, text)
	}
	mark := fmt.Sprintf("%06x-", sum>>8)
	windows := slices.ContainsFunc(steps, func(step draft) bool { return len(step.windows) > 0 })
	gates, last := make([]gate, len(steps)), -1
	for i := range steps {
		step := &steps[i]
		// The last step gives the status of the whole, so it waits even if it is optional.
		if step.Optional && i < len(steps)-1 || !step.ByHand && len(step.Do) == 0 {
			continue
		}
		gates[i] = gate{number: i + 1, done: mark + strconv.Itoa(i+1), windows: windows}
		if last >= 0 {
			gates[i].after = gates[last].done
			gates[last].handsOver = !step.ByHand && step.remote() != steps[last].remote()
		}
		last = i
	}
	return gates
}

func (g gate) handover() string {
	return fmt.Sprintf("DONE=%s (PowerShell: $DONE='%[1]s')", g.done)
}

// chain joins commands for bash and ksh.
func (g gate) chain(inputs Inputs, commands []Command) []Command {
	if len(commands) == 0 {
		return nil
	}
	lines := make([]Command, 0, len(commands)+3)
	switch {
	case g.after != "":
		lines = append(lines, Command{`[ "${DONE-}" = ` + g.after + " ]"})
	case g.done != "":
		lines = append(lines, Command{"DONE=''"})
	}
	lines = append(append(lines, inputs.shellCheck()...), commands...)
	if g.done != "" {
		last := Command{"DONE=" + g.done, "||", complain("Step " + strconv.Itoa(g.number) + " failed, or is out of turn.")}
		if g.handsOver {
			last = slices.Insert(last, 1, "&&", `echo "In the next shell: DONE=$DONE (PowerShell: \$DONE='$DONE')"`)
		}
		lines = append(lines, last)
	}
	for i, line := range lines[:len(lines)-1] {
		lines[i] = slices.Clone(line)
		lines[i][len(line)-1] += " &&"
	}
	return lines
}

// complain prints a message, and fails.
func complain(problem string) string { return "! echo " + ShellLiteral(problem) + " >&2" }

// pasted makes a test say why it fails.
func (l Line) pasted() Command {
	if l.Problem == "" {
		return l.Command
	}
	return slices.Concat(Command{"{ " + l.Command[0]}, l.Command[1:], Command{"||", complain(l.Problem) + "; }"})
}

// block joins commands for PowerShell, in the caller's scope.
func (g gate) block(inputs Inputs, commands []Command) []Command {
	if len(commands) == 0 {
		return nil
	}
	lines := []Command{{". { $ErrorActionPreference = 'Stop'"}}
	switch {
	case g.after != "":
		lines = append(lines, ThrowIf(Command{"$DONE -ne " + PowerShellLiteral(g.after)}, "The step before is not done."))
	case g.done != "":
		lines = append(lines, Command{"$DONE = ''"})
	}
	lines = slices.Concat(lines, inputs.powerShellChecks(), commands)
	if g.done != "" {
		lines = append(lines, Command{"$DONE = " + PowerShellLiteral(g.done)})
	}
	switch {
	case g.handsOver && g.windows:
		lines = append(lines, Command{PowerShellLiteral("In the next shell: " + g.handover())})
	case g.handsOver:
		lines = append(lines, Command{`"On the host: DONE=$DONE"`})
	}
	return append(lines, Command{"}"})
}

// ThrowIf ends a PowerShell step if a condition holds.
func ThrowIf(condition Command, problem string) Command {
	command := slices.Concat(Command{"if (" + condition[0]}, condition[1:])
	command[len(command)-1] += ")"
	return append(command, "{ throw "+PowerShellLiteral(problem)+" }")
}
