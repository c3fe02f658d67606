//go:build !windows

package cli

import (
	"io"
	"io/fs"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// renderWhole writes beside the file, and renames when all is written.
func renderWhole(name string, mode fs.FileMode, render func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(name, renameio.WithStaticPermissions(mode), renameio.WithTempDir(filepath.Dir(name)))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // the error that led here says more
	if err := render(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
