//go:build !linux

package bench

import (
	"os"
	"syscall"

	"sapwood/internal/base/units"
)

func diesWithParent() *syscall.SysProcAttr      { return nil }
func openUnnamed(string) (*os.File, error)      { return nil, errNotLinux }
func allocate(*os.File, units.Bytes) error      { return errNotLinux }
func checkDirect(*os.File) error                { return errNotLinux }
func firstHole(*os.File) units.Bytes            { return -1 }
func statFileSystem(string) (fileSystem, error) { return fileSystem{}, errNotLinux }
