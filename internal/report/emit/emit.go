// Package emit writes a fix as commands for the shell, az and PowerShell.
package emit

import (
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/model/fix"
	"sapwood/internal/report/view/term"
)

// Command is one line, as words that are quoted already. It may be broken
// between any two.
type Command []string

func (c Command) String() string { return strings.Join(c, " ") }

// Step is a step of a fix. Az and PowerShell do the same thing. Each of the
// three is one statement, which ends at the first command that fails.
type Step struct {
	Say                   string
	Shell, Az, PowerShell []Command
}

// Runbook is a fix as commands.
type Runbook struct {
	// Notes are the fix's own, then how to run it and what to set first.
	Notes         []string
	Steps, Asides []Step
}

// Of turns a fix into commands.
func Of(f *fix.Fix) Runbook {
	steps, asides := drafts(f.Steps, f.Gated), drafts(f.Asides, false)
	runbook := Runbook{Notes: slices.Clone(f.Notes)}
	gates := make([]gate, len(steps))
	if f.Gated {
		gates = gatesOf(steps)
		runbook.Notes = append(runbook.Notes, howGatesWork)
		askEarly(steps)
	}
	for i, step := range steps {
		runbook.Steps = append(runbook.Steps, step.finish(gates[i]))
	}
	for _, step := range asides {
		runbook.Asides = append(runbook.Asides, step.finish(gate{}))
	}
	var inputs asked
	for _, step := range slices.Concat(steps, asides) {
		inputs.add(step.inputs...)
	}
	if len(inputs) > 0 {
		runbook.Notes = append(runbook.Notes, inputs.request())
	}
	return runbook
}

// draft is a step whose commands are not yet joined into a statement.
type draft struct {
	fix.Step
	shell, az, powerShell []Command
	inputs                asked
}

func drafts(steps []fix.Step, gated bool) []draft {
	all := make([]draft, len(steps))
	var confirmed []fix.Action
	for i, step := range steps {
		var guards []fix.Action
		for _, action := range step.Do {
			if disk, ok := action.(fix.ExpectDisk); ok && gated {
				confirmed = append(confirmed, disk)
			}
			for _, guard := range fix.Guards(action) {
				if !slices.Contains(guards, guard) && !slices.Contains(confirmed, guard) {
					guards = append(guards, guard)
				}
			}
		}
		d, actions := &all[i], slices.Concat(guards, step.Do)
		d.Step, d.powerShell = step, powerShell(actions, &d.inputs)
		for _, action := range actions {
			d.shell = append(d.shell, d.inputs.shell(action)...)
			d.az = append(d.az, d.inputs.az(action)...)
		}
	}
	return all
}

func (d draft) inAzure() bool { return len(d.az) > 0 }

// askEarly lets the first step that needs a value demand all that its side
// will need, so that none turns out to be missing halfway.
func askEarly(steps []draft) {
	for i, step := range steps {
		first := slices.IndexFunc(steps, func(other draft) bool { return len(other.inputs) > 0 && other.inAzure() == step.inAzure() })
		if first >= 0 && first < i {
			steps[first].inputs.add(step.inputs...)
		}
	}
}

func (d draft) finish(g gate) Step {
	step := Step{Say: d.Say, Shell: g.chain(d.inputs, d.shell), Az: g.chain(d.inputs, d.az), PowerShell: g.block(d.inputs, d.powerShell)}
	if d.ByHand && g.done != "" {
		step.Say += " Once this and all before it is done, enter " + g.handover() + "."
	}
	return step
}

// Lines writes a fix as the lines of a shell script. Prose, PowerShell and
// all that is outside the sequence become comments.
func Lines(f *fix.Fix) []string {
	if f == nil {
		return nil
	}
	runbook := Of(f)
	var lines []string
	comment := func(text string) { lines = append(lines, "# "+term.Clean(text)) }
	if f.Downtime != "" {
		comment("Needs downtime. " + f.Downtime)
	}
	for _, note := range runbook.Notes {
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
	for i, step := range runbook.Steps {
		comment(fmt.Sprintf("%d. %s", i+1, step.Say))
		add(step, "")
	}
	for _, step := range runbook.Asides {
		comment(step.Say)
		add(step, "#   ")
	}
	return lines
}
