package emit

import (
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
)

// Instruction is a step of a runbook as a report gives it.
type Instruction struct {
	Say   string
	Place fix.Place
	// Windows is true if the commands are for the host's PowerShell.
	Windows bool
	// Brief is for pasting: one statement with the guards that matter most, which prints OK only if all of it has worked.
	Brief []Command
	// Commands have their guards, and each fails on its own. PowerShell does the same with the platform's module.
	Commands, PowerShell []Command
}

// Instructions writes steps for a report, and returns the values that they ask for.
func Instructions(steps []change.Step) (all []Instruction, asked Inputs) {
	addressed := false
	for i, d := range drafts(bare(steps), false) {
		asked.Add(d.inputs...)
		lines := slices.Concat(d.shell, d.tool)
		instruction := Instruction{
			Say: d.Say, Place: d.Place(), Windows: len(d.windows) > 0,
			Commands: slices.Concat(d.windows, lists.Map(lines, Line.alone)), PowerShell: d.powerShell,
		}
		if len(d.Example) > 0 {
			if d = drafts([]fix.Step{{Do: d.Example}}, false)[0]; len(d.inputs) > 0 {
				instruction.Say += " Set " + d.inputs.Meanings() + "."
			}
		}
		commands := d.onHostInBrief()
		if d.remote() {
			var account Command
			if account, commands = d.api.Shorten(slices.CompactFunc(seen(d.tool), slices.Equal)); account != nil && !addressed {
				commands, addressed = slices.Insert(commands, 0, account), true
			}
		}
		if expected := lists.Filter(d.tool, func(line Line) bool { return line.Expected != "" }); len(expected) > 0 && steps[i].Phase == change.Confirm {
			instruction.Say += " Expect " + strings.Join(lists.AppendNew([]string{}, lists.Map(expected, func(line Line) string { return line.Expected })...), ", ") + "."
		}
		instruction.Brief = d.withProof(commands)
		all = append(all, instruction)
	}
	return all, asked
}

func bare(steps []change.Step) []fix.Step {
	return lists.Map(steps, func(step change.Step) fix.Step { return step.Step })
}

// ToolOf names the platform's program that some steps call, if any does.
func ToolOf(steps []change.Step) string {
	if api := apiOf(bare(steps)...); api != nil {
		return api.Tool()
	}
	return ""
}

func apiOf(steps ...fix.Step) API {
	for _, step := range steps {
		for _, action := range step.Do {
			if remote, ok := action.(Remote); ok {
				return remote.API()
			}
		}
	}
	return nil
}

// alone makes a test say why it fails, in a way that "set -e" heeds.
func (l Line) alone() Command { return l.or("{ echo " + ShellLiteral(l.Problem) + " >&2; false; }") }

func (l Line) or(complaint string) Command {
	if l.Problem == "" {
		return l.Command
	}
	return slices.Concat(l.Command, Command{"|| " + complaint})
}

func seen(lines []Line) (commands []Command) {
	for _, line := range lines {
		if !line.Guard {
			commands = append(commands, line.Command)
		} else if line.Short != nil {
			commands = append(commands, line.Short)
		}
	}
	return commands
}

// withProof joins commands, since a terminal would run each pasted line whatever became of the last.
func (d draft) withProof(commands []Command) []Command {
	switch {
	case d.Optional:
		return slices.Concat(d.windows, gate{}.chain(nil, commands))
	case len(d.windows) > 0:
		return gate{}.block(d.inputs, append(slices.Clip(d.windows), Command{"'OK'"}))
	case len(commands) == 0:
		return nil
	}
	var needed Inputs
	if slices.ContainsFunc(commands, func(command Command) bool { return strings.HasPrefix(command[0], "!") }) {
		needed = d.inputs // a test that is negated would pass for want of a value
	}
	chain := gate{}.chain(needed, commands)
	chain[len(chain)-1] = append(slices.Clip(chain[len(chain)-1]), "&& echo OK")
	return chain
}

// onHostInBrief tests all disks with one command, and all lines of fstab in one loop.
func (d draft) onHostInBrief() (commands []Command) {
	var mounts Command
	var actions []fix.Action
	for _, action := range plainly(d.Do) {
		switch guard := action.(type) {
		case fix.ExpectInFstab:
			if guard.SameDevice {
				mounts = append(mounts, ShellText(guard.Mount))
				continue
			}
		case fix.ExpectClosed:
			if guard.Disk {
				continue // LVM and umount refuse what is open
			}
		case fix.ExpectNoLine:
			if i := slices.IndexFunc(actions, guard.Joins); i >= 0 {
				guard.Of = actions[i].(fix.ExpectNoLine).Of.With(guard.Of.Words[len(guard.Of.Words)-1])
				actions[i] = guard
				continue
			}
		}
		actions = append(actions, action)
	}
	for _, action := range actions {
		commands = append(commands, seen(new(Inputs).shell(action))...)
	}
	if len(mounts) == 0 {
		return commands
	}
	mounts[len(mounts)-1] += ";"
	return append(commands, slices.Concat(Command{"(for m in"}, mounts, Command{`do findmnt -nM "$m"`, `-S "$(findmnt -sfno SOURCE -M "$m")"`, `|| exit; done)`}))
}

func plainly(actions []fix.Action) (plain []fix.Action) {
	for _, action := range actions {
		if resumable, ok := action.(fix.Resumable); ok {
			plain = append(plain, plainly(resumable.Plain())...)
		} else {
			plain = append(plain, action)
		}
	}
	return plain
}
