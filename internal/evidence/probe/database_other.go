//go:build !unix

package probe

import "os/exec"

// No database is asked from here.
func detach(*exec.Cmd) {}
