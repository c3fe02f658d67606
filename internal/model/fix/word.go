package fix

import (
	"strings"

	"sapwood/internal/base/lazy"
)

// Input is a value that the evidence lacks. The runbook asks for it once, and
// each command that needs it refuses to run without it.
type Input struct {
	// Name is that of the variable which holds it.
	Name  string
	Means string
	// Late is true if only an earlier step brings the value about, so that a script must start without it.
	Late bool
}

// Part is a piece of a word: an input if that has a name, or else text.
type Part struct {
	Text  string
	Input Input
}

// Word is one argument of a command.
type Word []Part

// Text is a word that is known.
func Text(text string) Word { return Word{{Text: text}} }

// Ask is a word that only the user knows.
func Ask(name, means string) Word { return Word{{Input: Input{Name: name, Means: means}}} }

// AskLate is Ask for a Late input.
func AskLate(name, means string) Word { return Word{{Input: Input{name, means, true}}} }

// Known is the text, or the input if the text is empty.
func Known(text string, otherwise Input) Word {
	if text == "" {
		return Word{{Input: otherwise}}
	}
	return Text(text)
}

// Fill puts one value in the place of each %s of a constant format.
func Fill(format string, values ...Word) Word {
	var word Word
	for _, value := range values {
		var before string
		before, format, _ = strings.Cut(format, "%s")
		word = append(append(word, Part{Text: before}), value...)
	}
	return append(word, Part{Text: format})
}

// Inputs returns what the word asks for.
func (w Word) Inputs() []Input {
	var inputs []Input
	for _, part := range w {
		if part.Input.Name != "" {
			inputs = append(inputs, part.Input)
		}
	}
	return inputs
}

// String is the word in prose, with $NAME for an input.
func (w Word) String() string {
	text := "" // most words have one part, which this does not copy
	for _, part := range w {
		if text += part.Text; part.Input.Name != "" {
			text += "$" + part.Input.Name
		}
	}
	return text
}

var notInVariable = lazy.Compile(`[^A-Z0-9]+`)

// inputName tells the inputs of one kind apart by what each belongs to.
func inputName(kind, of string) string {
	return strings.TrimRight(notInVariable.ReplaceAllString(kind+"_"+strings.ToUpper(of), "_"), "_")
}
