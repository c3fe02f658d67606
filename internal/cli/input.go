package cli

import (
	"fmt"
	"iter"

	"sapwood/internal/base/textfile"
	"sapwood/internal/evidence/recognise"
)

// input is one file's text, or why there is none.
type input struct {
	name string
	text []byte
	err  error
}

// problem names the input in front of an error.
func (i input) problem(err error) error { return fmt.Errorf("%s: %w", i.name, err) }

// inputs reads the arguments one at a time. A folder stands for the files
// directly in it, and "-" for standard input.
func (a *session) inputs(arguments []string) iter.Seq[input] {
	return func(yield func(input) bool) {
		for _, argument := range arguments {
			names, err := a.filesOf(argument)
			if err != nil && !yield(input{name: argument, err: err}) {
				return
			}
			for _, name := range names {
				if !yield(a.read(name)) {
					return
				}
			}
		}
	}
}

func (a *session) read(name string) input {
	if name == "-" {
		text, err := textfile.Read(a.stdin, recognise.MaxLoadSize)
		return input{"standard input", text, err}
	}
	text, err := textfile.ReadFile(name, recognise.MaxLoadSize)
	return input{name, text, err}
}
