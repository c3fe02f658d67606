package boothole

import (
	"testing"
)

func FuzzVersions(f *testing.F) {
	f.Add("1:2.02-90.el8_3.1")
	f.Add("2.02~beta2-36ubuntu3.26")
	f.Fuzz(func(t *testing.T, installed string) {
		for _, debian := range []bool{false, true} {
			hasLater, err := Fix{Version: "2.04-9", Debian: debian}.In(installed)
			if hasEarlier, _ := (Fix{Version: "2.02-87", Debian: debian}).In(installed); hasLater && (err != nil || !hasEarlier) {
				t.Errorf("it has the later fix without the earlier: %v", err)
			}
		}
	})
}
