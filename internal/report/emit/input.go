package emit

import (
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/fix"
	"sapwood/internal/report/view/term"
)

// Inputs gathers the inputs of the words that it quotes.
type Inputs []fix.Input

// Add notes inputs, each once.
func (a *Inputs) Add(inputs ...fix.Input) {
	for _, input := range inputs {
		if !slices.ContainsFunc(*a, func(other fix.Input) bool { return other.Name == input.Name }) {
			*a = append(*a, input)
		}
	}
}

// A terminal expands "!" even between double quotes.
var inDoubleQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`", "!", `"\!"`)

// Sh quotes an argument for bash and ksh.
func (a *Inputs) Sh(word fix.Word) string {
	if len(word.Inputs()) == 0 {
		return argument(word.String())
	}
	a.Add(word.Inputs()...)
	quoted := `"`
	for _, part := range word {
		if quoted += inDoubleQuotes.Replace(term.Clean(part.Text)); part.Input.Name != "" {
			quoted += "${" + part.Input.Name + ":?}"
		}
	}
	return quoted + `"`
}

// PS quotes an argument for PowerShell. A platform's names are known or asked for as a whole.
func (a *Inputs) PS(word fix.Word) string {
	if len(word.Inputs()) == 0 {
		return PowerShellLiteral(word.String())
	}
	a.Add(word.Inputs()...)
	return word.String()
}

// shellCheck comes before the commands, since in a pipeline ${NAME:?} ends only its own part.
func (a *Inputs) shellCheck() []Command {
	if len(*a) == 0 {
		return nil
	}
	check := Command{":"}
	for _, input := range *a {
		check = append(check, `"${`+input.Name+`:?}"`)
	}
	return []Command{check}
}

func (a *Inputs) powerShellChecks() []Command {
	var checks []Command
	for _, input := range *a {
		checks = append(checks, ThrowIf(Command{`-not "$` + input.Name + `"`}, "Set $"+input.Name+" first."))
	}
	return checks
}

// Meanings goes on from the word "set".
func (a *Inputs) Meanings() string {
	return strings.Join(lists.Map(*a, func(input fix.Input) string { return input.Name + " to " + input.Means }), "; ")
}

func (a *Inputs) request() string {
	return "The evidence lacks values, without which the commands refuse to run. In each shell that uses it, set " + a.Meanings() + "."
}
