package acceptance

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
)

// layers are those of docs/architecture.md, lowest first. A package imports
// from lower layers only, and from its own family, such as parse/ or plan/.
var layers = [][]string{
	{"units", "term", "program", "testenv"},
	{"stack", "textfile", "chart", "prose"},
	{"catalog", "measure", "fix", "boothole"},
	{"parse", "limits", "layout"},
	{"config", "dbscript", "whatif", "emit", "azuregraph", "vsphere"},
	{"probe", "rules", "explain", "samlcert"},
	{"collect", "results", "check", "compare"},
	{"archive", "assemble", "plan", "bench", "watch", "diff"},
	{"recognise", "redact", "report", "runreport"},
	{"planreport"},
	{"cli"},
	{"acceptance"},
}

// reading and judging meet only in the model.
var (
	reading = []string{"probe", "collect", "archive", "assemble", "recognise", "azuregraph", "vsphere"}
	judging = []string{"limits", "whatif", "rules", "explain", "check", "plan", "fix", "emit", "report"}
)

// pure packages touch neither the machine nor the network.
var pure = []string{"stack", "parse", "collect", "assemble", "limits", "whatif", "rules", "explain", "fix", "emit", "plan"}

func family(name string) string { return strings.Split(name, "/")[0] }

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
}

func TestImportsPointOneWay(t *testing.T) {
	tree, imports := os.DirFS(testenv.Repository("internal")), 0
	must(t, fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), testenv.Repository("internal", name), nil, parser.ImportsOnly)
		must(t, err)
		from := family(name)
		if layerOf(from) < 0 {
			t.Errorf("%s has no layer: add it here and to docs/architecture.md", from)
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "sapwood/internal/")
			imports++
			switch to := family(imported); {
			case !ours:
				if slices.Contains(pure, from) && slices.Contains([]string{"os", "os/exec", "net/http", "syscall"}, imported) {
					t.Errorf("%s imports %s, but must open nothing", name, imported)
				}
			case to != from && layerOf(to) >= layerOf(from):
				t.Errorf("%s imports %s, which is no lower layer", name, imported)
			case slices.Contains(reading, from) && slices.Contains(judging, to), slices.Contains(judging, from) && slices.Contains(reading, to):
				t.Errorf("%s imports %s, but reading and judging meet only in package stack", name, imported)
			}
		}
		return nil
	}))
	if imports == 0 {
		t.Fatal("no import was seen")
	}
}
