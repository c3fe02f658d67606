//go:build unix

package program

import (
	"io/fs"
	"runtime"
	"syscall"
)

func ownedBySystem(info fs.FileInfo) bool {
	const bin = 2 // owns /usr/bin on AIX
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && (stat.Uid == 0 || runtime.GOOS == "aix" && stat.Uid == bin)
}
