package hanaini

import (
	"slices"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("[persistence]\nbasepath_logvolumes = /hana/log\n[fileio]\nmax_parallel_io_requests[data] = 128 # tuned\n")
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := Parse(text)
		if recorded, _ := Parse(Scrub(text)); err != nil || !slices.Equal(keys, recorded) {
			t.Errorf("got %v and %v, but %v from a recording", keys, err, recorded)
		}
	})
}
