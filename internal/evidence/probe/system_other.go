//go:build !linux

package probe

import (
	"errors"
	"io/fs"
)

// Only Linux is probed live. Recordings replay everywhere.

func describeNode(fs.FileInfo) string { return "" }

func space(string) (string, error) { return "", errors.ErrUnsupported }
