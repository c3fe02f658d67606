package mounts

import (
	"strings"
	"testing"
)

func FuzzTables(f *testing.F) {
	f.Add(`1 2 8:1 / /a\040b rw - xfs /dev/sda1 rw,noatime`)
	f.Add(`hana-a\x2db.mount`)
	f.Fuzz(func(t *testing.T, text string) {
		if mounts, err := ParseMountinfo(text); err != nil && mounts != nil {
			t.Errorf("got %v beside %v", mounts, err)
		}
		for _, entry := range ParseFstab(text) {
			if entry.Source == "" || entry.Target == "" {
				t.Errorf("got %+v", entry)
			}
		}
		if got := Unescape(Escape(text)); got != text || !strings.HasPrefix(UnitTarget(text), "/") {
			t.Errorf("got %q and %q", got, UnitTarget(text))
		}
	})
}
