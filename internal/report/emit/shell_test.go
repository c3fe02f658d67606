package emit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/emit"
)

// edited runs the commands of an action on a file that stands in for fstab.
func edited(t *testing.T, before string, action fix.Action) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the fixes are for GNU sed")
	}
	testenv.Program(t, "sed")
	lines := emit.Lines(&fix.Fix{Steps: []fix.Step{fix.Do("Edit\nit.", action)}})
	command := exec.Command(testenv.Program(t, "bash"), "-ec", strings.ReplaceAll(strings.Join(lines, "\n"), "/etc/fstab", "fstab"))
	command.Dir = t.TempDir()
	file := filepath.Join(command.Dir, "fstab")
	if err := os.WriteFile(file, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, output, lines)
	}
	after, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(after)
}

func TestFstabEdits(t *testing.T) {
	entry := stack.FstabEntry{Source: "/dev/sdc1", Target: "/db", FSType: "xfs", Options: []string{"noatime", "nofail"}}
	odd := stack.FstabEntry{Source: "UUID=1", Target: "/it's 100% $(id) [a]|b", FSType: "ext4", Options: []string{"defaults"}}
	const oddField = `/it's\040100%\040$(id)\040[a]|b`
	const others = "#/dev/sdc1 /db xfs nobarrier 0 0\n/dev/sdc11 /db2 xfs nobarrier 0 0\n"
	for _, c := range []struct {
		name, before string
		action       fix.Action
		want         string
	}{
		{"a new source", others + "  /dev/sdc1\t/db\txfs\tpass=x 0 0\n", fix.EditFstabLine{Entry: entry, NewSource: "UUID=a&b"}, others + "  UUID=a&b\t/db\txfs\tpass=x 0 0\n"},
		{"a line that changed since", "/dev/sdd1 /db xfs defaults\n", fix.EditFstabLine{Entry: entry, NewSource: "UUID=1"}, "/dev/sdd1 /db xfs defaults\n"},
		{"a later option", others + "/dev/sdc1 /db xfs a,nobarrier,b 0 0\n", fix.EditFstabLine{Entry: entry, DropOption: "nobarrier"}, others + "/dev/sdc1 /db xfs a,b 0 0\n"},
		{"an option after the source was fixed", "UUID=1 /db xfs a,nobarrier\n", fix.EditFstabLine{Entry: entry, DropOption: "nobarrier"}, "UUID=1 /db xfs a\n"},
		{"the only option", "/dev/sdc1 /db ext4 barrier=0\n", fix.EditFstabLine{Entry: entry, DropOption: "barrier=0"}, "/dev/sdc1 /db ext4 defaults\n"},
		{"an odd name", "UUID=1 " + oddField + " ext4 defaults\n", fix.EditFstabLine{Entry: odd, CommentOut: true}, "#sapwood# UUID=1 " + oddField + " ext4 defaults\n"},
		{"after a line without an end", "a /b xfs", fix.AddFstabLine{Entry: odd}, "a /b xfs\nUUID=1 " + oddField + " ext4 defaults 0 2\n"},
		{"a line brought back", "#sapwood# old /db xfs\n#sapwood# last /db/ xfs\n#mine /db xfs\n/dev/sdc1 /db xfs nofail 0 0\ny / xfs\n", fix.RestoreFstabLine{Entry: entry},
			"#sapwood# old /db xfs\nlast /db/ xfs\n#mine /db xfs\ny / xfs\n"},
		{"a line that is back already", "#sapwood# old /db xfs\nlast /db xfs\n", fix.RestoreFstabLine{Entry: entry}, "#sapwood# old /db xfs\nlast /db xfs\n"},
		{"moved down", "x /db xfs\ny / xfs\n", fix.MoveFstabLineDown{Entry: entry}, "y / xfs\n\nx /db xfs\n"},
		{"moved from the end", "y / xfs\nx /db xfs\n", fix.MoveFstabLineDown{Entry: entry}, "y / xfs\n\n\nx /db xfs\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := edited(t, c.before, c.action); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
