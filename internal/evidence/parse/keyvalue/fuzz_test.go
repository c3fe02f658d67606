package keyvalue

import (
	"testing"
)

func FuzzLookup(f *testing.F) {
	f.Add("ID=\"sles\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Lookup(text+"\nID=last", "ID"); got != "last" {
			t.Errorf("got %q", got)
		}
	})
}
