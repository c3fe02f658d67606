// Package program keeps root from running a program that another user could
// have put in its place.
package program

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Command is exec.CommandContext for an absolute path. As root, starting it
// fails if anyone else can change the file or a directory on the way to it.
func Command(ctx context.Context, path string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, path, arguments...)
	if os.Geteuid() == 0 && command.Err == nil {
		command.Err = trustProgram(command.Path)
	}
	return command
}

// NarrowPath takes from root's PATH each directory that others can write to,
// for a library that starts programs by name.
func NarrowPath() error {
	if os.Geteuid() != 0 {
		return nil
	}
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || trust(dir) != nil
	})
	if len(dirs) == 0 {
		dirs = []string{os.DevNull} // an empty PATH means the working directory
	}
	return os.Setenv("PATH", strings.Join(dirs, string(filepath.ListSeparator)))
}

// UntrustedError names what another user can change.
type UntrustedError struct{ Path string }

func (e *UntrustedError) Error() string {
	return fmt.Sprintf("users other than root can write to %s, so sapwood does not run the program as root", e.Path)
}

func trustProgram(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	for _, name := range []string{filepath.Dir(path), filepath.Dir(target), target} {
		if err := trust(name); err != nil {
			return err
		}
	}
	return nil
}

// trust looks at a file or directory and all above it, as written and as resolved.
func trust(name string) error {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	for _, start := range slices.Compact([]string{filepath.Clean(name), resolved}) {
		for at := start; ; at = filepath.Dir(at) {
			info, err := os.Stat(at)
			if err != nil {
				return err
			}
			// In a sticky directory, such as /tmp, nobody can replace root's subdirectory.
			sheltered := at != start && info.Mode()&os.ModeSticky != 0
			if !ownedBySystem(info) || info.Mode().Perm()&0o022 != 0 && !sheltered {
				return &UntrustedError{at}
			}
			if at == filepath.Dir(at) {
				break
			}
		}
	}
	return nil
}
