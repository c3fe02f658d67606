package runbookreport

import (
	"sapwood/internal/report/emit"
	"sapwood/internal/report/view"
)

// chapter is one host's runbook in words. Text, Markdown and the page only lay it out.
type chapter struct {
	Label, Anchor, Verdict string
	// Facts are the answer.
	Facts    []fact
	Sections []section
}

// fact is a name with one sentence, or with a list.
type fact struct {
	Name  string
	Texts []string
}

// section shows its parts in this order. Each may be empty.
type section struct {
	Heading    string
	Tables     []view.Table
	Paragraphs []string
	Items      []string
	Phases     []phase
}

// phase is steps in a row. The one phase of a short runbook has no heading.
type phase struct {
	Heading string
	Steps   []step
}

type step struct {
	Number int
	Where  string
	emit.Instruction
}

// continuation ends a command's line that goes on.
func (s step) continuation() string {
	if s.Windows {
		return " `"
	}
	return ` \`
}

// Lines are the step's commands within a width.
func (s step) Lines(width int) (lines []string) {
	for _, command := range s.Brief {
		lines = append(lines, command.Wrapped(width, s.continuation())...)
	}
	return lines
}

// shell names the language of the step's commands.
func (s step) shell() string {
	if s.Windows {
		return "powershell"
	}
	return "bash"
}
