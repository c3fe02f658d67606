package probe

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strings"

	"sapwood/internal/base/program"
)

// systemProgram finds a program without PATH, which a user's profile may have set.
// If it is not there, starting it says so.
func systemProgram(name string) string {
	for _, dir := range []string{"/usr/sbin/", "/sbin/", "/usr/bin/", "/bin/"} {
		if found, err := exec.LookPath(dir + name); err == nil {
			return found
		}
	}
	return "/usr/bin/" + name
}

func runDMSetup(arguments ...string) (string, error) {
	if os.Geteuid() != 0 {
		return "", &Error{Failure: Denied}
	}
	return run(systemProgram("dmsetup"), arguments)
}

// run returns a program's output. Its environment holds only what is given.
func run(file string, arguments []string, environment ...string) (string, error) {
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	command := program.Command(ctx, file, arguments...)
	command.Env = append([]string{"LC_ALL=C"}, environment...)
	var output []byte
	err := withDeadline(probeDeadline, func() (err error) {
		output, err = command.Output()
		return err
	})
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		firstLine, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", &Error{Failed, "it said: " + firstLine}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", &Error{Failed, path.Base(file) + " is not installed"}
	}
	if err != nil {
		return "", err
	}
	return string(output), nil
}
