//go:build unix

package probe

import (
	"os/exec"
	"syscall"
)

// detach gives a command a session of its own, so that it cannot reach root's
// terminal. It is stopped with SIGTERM, which su passes on to its child.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
}
