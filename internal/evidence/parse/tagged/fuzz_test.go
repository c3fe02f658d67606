package tagged

import (
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("SW1|begin|ase|a,b|~\nSW1|section|a|n,path|~\n SW1|row|1,5|/d\n\tb|~\nMsg 10, Level 14\ndenied\nSW1|end|a|~\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, form := range []string{text, Scrub(text)} {
			outputs, _ := Parse([]byte(form))
			for _, output := range outputs {
				for _, name := range output.Announced {
					_, problem := Rows(output, name, func(row *Row) int64 { return row.Int("n") })
					if output.Problem(name) != "" && (problem == "" || len(output.Gaps()) == 0) {
						t.Errorf("section %q hides that %s", name, output.Problem(name))
					}
				}
			}
		}
	})
}
