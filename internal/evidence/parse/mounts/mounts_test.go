package mounts

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
)

func TestParseMountinfo(t *testing.T) {
	got, err := ParseMountinfo(`40 1 253:3 /a\040b /my\040db rw,noatime shared:5 master:2 - xfs /dev/dm-3 rw,nobarrier
41 40 0:50 / /tmp ro - tmpfs  rw
`)
	want := []Mount{
		{"40", "1", "253:3", "/a b", "/my db", "xfs", "/dev/dm-3", []string{"rw", "noatime", "nobarrier"}},
		{"41", "40", "0:50", "/", "/tmp", "tmpfs", "", []string{"ro", "rw"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := ParseMountinfo("\n40 1 253:3 / /"); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("a cut line gives %v", err)
	}
}

func TestParseFstab(t *testing.T) {
	for text, want := range map[string][]Entry{
		" # a /b c\n\nLABEL=a\\040b\t/c  xfs rw,nofail 0 2\r\n": {{3, "LABEL=a b", "/c", "xfs", []string{"rw", "nofail"}}},
		"/dev/sdc /c xfs\r\n":                   {{1, "/dev/sdc", "/c", "xfs", nil}},
		"/dev/sdc /c":                           nil,
		"/dev/sdc\u00a0/c\u00a0xfs\u00a0nofail": nil,
	} {
		if got := ParseFstab(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestRealFstab(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "corpus/linux/fstab-hana-azure-m32ts.txt"))
	entries := ParseFstab(string(text))
	if err != nil || len(entries) != 8 || entries[4].Target != "/hana/log" || len(entries[7].Options) != 4 {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestEscape(t *testing.T) {
	const name = "/a b\t\\040\n"
	if field := Escape(name); len(FstabFields(field)) != 1 || Unescape(field) != name {
		t.Errorf("got %q, and back %q", field, Unescape(field))
	}
}

func TestUnitTarget(t *testing.T) {
	for unit, want := range map[string]string{"-.mount": "/", "hana-log.mount": "/hana/log", `db-a\x2db.mount`: "/db/a-b"} {
		if got := UnitTarget(unit); got != want {
			t.Errorf("%s: got %s, want %s", unit, got, want)
		}
	}
}
