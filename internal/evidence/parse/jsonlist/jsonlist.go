// Package jsonlist sizes up a JSON document before it is decoded. Decoding
// takes a whole struct for each item of a list, however short its text.
package jsonlist

import (
	"fmt"
	"iter"

	"sapwood/internal/base/units"
)

// Budget is how many items the lists of one file may hold together.
type Budget struct {
	Items int
	spent int
}

// Spend counts the items of all lists in the document that text starts with.
// It leaves broken JSON to the decoder.
func Spend[Text string | []byte](budget *Budget, text Text) error {
	var open []byte
	for _, c := range marks(text) {
		if budget.spent > budget.Items {
			break
		}
		switch {
		case c == '[' || c == '{':
			if open = append(open, c); len(open) > MaxDepth {
				return fmt.Errorf("its JSON is nested more deeply than the limit of %d levels", MaxDepth)
			}
			if c == '[' {
				budget.spent++
			}
		case c == ',' && len(open) > 0 && open[len(open)-1] == '[':
			budget.spent++
		case c == ']' || c == '}':
			if len(open) <= 1 {
				return nil
			}
			open = open[:len(open)-1]
		}
	}
	if budget.spent > budget.Items {
		return fmt.Errorf("its JSON lists more items than the limit of %s", units.Grouped(float64(budget.Items)))
	}
	return nil
}

// MaxDepth is several times the nesting of any tool's output.
const MaxDepth = 100

// End is the length of the document that text starts with, by its brackets
// alone, or 0 if they do not close.
func End(text []byte) int {
	depth := 0
	for i, c := range marks(text) {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// marks yields the bytes that lie outside strings.
func marks[Text string | []byte](text Text) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		inString := false
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case inString && c == '\\':
				i++
			case c == '"':
				inString = !inString
			case !inString && !yield(i, c):
				return
			}
		}
	}
}
