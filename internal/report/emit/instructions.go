package emit

import (
	"cmp"
	"slices"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/report/view/term"
)

// Instruction is a step of a runbook as a report gives it.
type Instruction struct {
	Say   string
	Place fix.Place
	// Windows is true if the commands are for the host's PowerShell.
	Windows bool
	// Brief is for readers: it leaves out the guards, and puts edits of fstab in words.
	Brief []Command
	// Commands have their guards, and each fails on its own. PowerShell does the same with the platform's module.
	Commands, PowerShell []Command
}

// Instructions writes steps for a report, and returns the values that they ask for.
func Instructions(steps []change.Step) (all []Instruction, asked Inputs) {
	addressed := false
	for _, d := range drafts(bare(steps), false) {
		asked.Add(d.inputs...)
		lines := slices.Concat(d.shell, d.tool)
		instruction := Instruction{
			Say: d.Say, Place: d.Place(), Windows: len(d.windows) > 0, Brief: d.windows,
			Commands: slices.Concat(d.windows, lists.Map(lines, Line.alone)), PowerShell: d.powerShell,
		}
		if commands := seen(d.tool); len(commands) > 0 {
			account, short := d.api.Shorten(commands)
			if instruction.Brief = short; account != nil && !addressed {
				instruction.Brief, addressed = slices.Insert(short, 0, account), true
			}
		}
		for _, action := range d.Do {
			instruction.Brief = append(instruction.Brief, brief(action)...)
		}
		all = append(all, instruction)
	}
	return all, asked
}

func bare(steps []change.Step) []fix.Step {
	return lists.Map(steps, func(step change.Step) fix.Step { return step.Step })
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

func seen(lines []Line) []Command {
	return lists.Map(lists.Filter(lines, func(line Line) bool { return !line.Guard }), func(line Line) Command { return line.Command })
}

// commentWidth fits a terminal behind a step's margin.
const commentWidth = 70

func brief(action fix.Action) (commands []Command) {
	inWords := func(text string) []Command {
		return lists.Map(term.Wrap("fstab: "+text, commentWidth), func(line string) Command { return Command{"# " + line} })
	}
	switch do := action.(type) {
	case fix.Resumable:
		for _, plain := range do.Plain() {
			commands = append(commands, brief(plain)...)
		}
		return commands
	case fix.AddFstabLine:
		return inWords("add " + fstabLine(do.Entry))
	case fix.MoveFstabLineDown:
		return inWords("move the line of " + do.Entry.Target + " to the end")
	case fix.RestoreFstabLine:
		return inWords("undo the change for " + do.Entry.Target)
	case fix.EditFstabLine:
		if do.CommentOut {
			return inWords("comment out any line of " + do.Entry.Target)
		}
		return inWords("in the line of " + do.Entry.Target + ", replace " + cmp.Or(do.DropOption, do.Entry.Source) + " by " + cmp.Or(do.NewSource, "nothing"))
	default:
		return seen(new(Inputs).shell(action))
	}
}
