package cli

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
)

// renderWhole writes beside the file, and renames when all is written.
// renameio does not build for Windows.
func renderWhole(name string, _ os.FileMode, render func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(render(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
