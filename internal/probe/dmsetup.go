package probe

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
)

// systemDirs replace PATH: root must not run what a user's PATH offers.
var systemDirs = []string{"/usr/sbin/", "/sbin/", "/usr/bin/", "/bin/"}

func runDMSetup(arguments ...string) (string, error) {
	if os.Geteuid() != 0 {
		return "", &Error{Failure: Denied}
	}
	for _, dir := range systemDirs {
		if program, err := exec.LookPath(dir + "dmsetup"); err == nil {
			return run(program, arguments)
		}
	}
	return "", &Error{Failed, "dmsetup is not installed"}
}

func run(program string, arguments []string) (string, error) {
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	command := exec.CommandContext(ctx, program, arguments...)
	command.Env = []string{"LC_ALL=C"}
	var output []byte
	err := withDeadline(probeDeadline, func() (err error) {
		output, err = command.Output()
		return err
	})
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		firstLine, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", &Error{Failed, "it said: " + firstLine}
	}
	if err != nil {
		return "", err
	}
	return string(output), nil
}
