package emit

import (
	"strings"

	"sapwood/internal/base/lazy"
	"sapwood/internal/model/fix"
	"sapwood/internal/report/view/term"
)

// OnWindows says where a step's Windows commands are entered.
const OnWindows = "In PowerShell on the host, as administrator"

// breakable matches the spaces before which a constant statement may be broken. None lies within its quotes.
var breakable = lazy.Compile(` (\| |\{ |-[A-Z]|-and |%s,|%s$)`)

func (a *Inputs) windows(statement fix.PowerShell) Command {
	command, values := Command(strings.Split(breakable.ReplaceAllString(statement.Source, "\n$1"), "\n")), statement.Values
	for i, word := range command {
		pieces := strings.Split(word, "%s")
		command[i] = pieces[0]
		for _, piece := range pieces[1:] {
			command[i] += a.Expression(values[0]) + piece
			values = values[1:]
		}
	}
	return command
}

// Expression quotes a word for PowerShell that may mix text and inputs.
func (a *Inputs) Expression(word fix.Word) string {
	if len(word.Inputs()) == 0 {
		return PowerShellText(term.Clean(word.String()))
	}
	a.Add(word.Inputs()...)
	var terms []string
	for _, part := range word {
		if part.Text != "" || len(terms) == 0 { // a leading string makes + join, and not add
			terms = append(terms, PowerShellText(term.Clean(part.Text)))
		}
		if part.Input.Name != "" {
			terms = append(terms, "$"+part.Input.Name)
		}
	}
	return "(" + strings.Join(terms, " + ") + ")"
}
