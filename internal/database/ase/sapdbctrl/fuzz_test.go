package sapdbctrl

import (
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("saphostcontrol: Executing StartDatabase -dbname AS1\nError: ASE process no longer found after startup\n")
	f.Fuzz(func(t *testing.T, text string) {
		if trace, ok := Parse([]byte(text)); !ok && trace != (Trace{}) || len([]rune(trace.SID))%3 != 0 {
			t.Errorf("got %+v, %t", trace, ok)
		}
	})
}
