package dbscript

import (
	"cmp"

	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/model/stack"
)

// SectionFact is a section's rows: known if they are all there.
func SectionFact[T any](value T, problem, section, origin string) stack.Fact[T] {
	if problem != "" {
		return stack.Fact[T]{Value: value, Origin: "section " + section + " of the script: " + problem}
	}
	return stack.Seen(value, origin)
}

// OnlyRow reads a section that has one row, which is then all of it.
func OnlyRow[T any](output *tagged.Output, section string, convert func(*tagged.Row) T) (value T, problem string) {
	rows, problem := tagged.Rows(output, section, convert)
	if len(rows) == 0 {
		return value, cmp.Or(problem, "it has no row")
	}
	return rows[0], ""
}

// FilledRows reads a section that a running server never leaves empty.
func FilledRows[T any](output *tagged.Output, section string, convert func(*tagged.Row) T) ([]T, string) {
	rows, problem := tagged.Rows(output, section, convert)
	if len(rows) == 0 {
		problem = cmp.Or(problem, "it has no row, as when the login lacks a right")
	}
	return rows, problem
}
