package diskstats

import (
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("8 0 sda 1 2 3 4 5 6 7 8 9 10 11\n")
	f.Fuzz(func(t *testing.T, text string) {
		devices, _ := Parse(text)
		for name, counters := range devices {
			if none, ok := counters.Since(counters); name == "" || !ok || none != (Counters{}) {
				t.Errorf("%q: got %+v", name, none)
			}
		}
	})
}
