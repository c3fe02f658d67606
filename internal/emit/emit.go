// Package emit writes a fix as commands for the shell, az and PowerShell.
package emit

import (
	"fmt"
	"strings"

	"sapwood/internal/fix"
	"sapwood/internal/term"
)

// Command is one statement, as words that are quoted already. A line may be
// broken between any two.
type Command []string

func (c Command) String() string { return strings.Join(c, " ") }

// Step is a step of a fix. Az and PowerShell do the same thing.
type Step struct {
	Say                   string
	Shell, Az, PowerShell []Command
}

// Steps turns steps into commands.
func Steps(steps []fix.Step) []Step {
	emitted := make([]Step, len(steps))
	for i, step := range steps {
		emitted[i] = Step{Say: step.Say, PowerShell: powerShell(step.Do)}
		for _, action := range step.Do {
			emitted[i].Shell = append(emitted[i].Shell, shell(action)...)
			emitted[i].Az = append(emitted[i].Az, az(action)...)
		}
	}
	return emitted
}

// Lines writes a fix as the lines of a shell script. Prose, PowerShell and
// all that is outside the sequence become comments.
func Lines(f *fix.Fix) []string {
	if f == nil {
		return nil
	}
	var lines []string
	comment := func(text string) { lines = append(lines, "# "+term.Clean(text)) }
	if f.Downtime != "" {
		comment("Needs downtime. " + f.Downtime)
	}
	for _, note := range f.Notes {
		comment(note)
	}
	add := func(step Step, prefix string) {
		for _, command := range append(step.Shell, step.Az...) {
			lines = append(lines, prefix+command.String())
		}
		if len(step.PowerShell) > 0 {
			comment("In PowerShell, in place of az:")
		}
		for _, command := range step.PowerShell {
			comment("  " + command.String())
		}
	}
	for i, step := range Steps(f.Steps) {
		comment(fmt.Sprintf("%d. %s", i+1, step.Say))
		add(step, "")
	}
	for _, step := range Steps(f.Asides) {
		comment(step.Say)
		add(step, "#   ")
	}
	return lines
}
