package acceptance

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
)

// TestEveryFormatHasAFixture keeps each reader tested in a clone without the third parties' samples.
func TestEveryFormatHasAFixture(t *testing.T) {
	var fixtures [][]byte
	must(t, fs.WalkDir(os.DirFS(testenv.Repository()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasPrefix(name, "examples/") && !strings.Contains(name, "/testdata/") {
			return err
		}
		content := read(t, testenv.Repository(name))
		if path.Ext(name) != ".txtar" {
			fixtures = append(fixtures, content)
			return nil
		}
		for _, file := range txtar.Parse(content).Files {
			fixtures = append(fixtures, file.Data)
		}
		return nil
	}))
	for _, format := range app.Reader.Formats {
		if !slices.ContainsFunc(fixtures, func(text []byte) bool {
			if format.ReadRuns != nil {
				runs, err := format.ReadRuns(text)
				return err == nil && len(runs) > 0
			}
			if format.Shape == input.Streamed {
				if !format.Starts(text) {
					return false
				}
				facts, err := format.Stream(bytes.NewReader(text), collect.Options{Vendors: app.Collectors})
				return err == nil && len(facts) > 0
			}
			facts, _, err := format.Read(text, collect.Options{Vendors: app.Collectors})
			return err == nil && len(facts) > 0
		}) {
			t.Errorf("no file in examples or testdata is a sound %s", format.Name)
		}
	}
}
