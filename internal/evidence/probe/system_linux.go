package probe

import (
	"fmt"
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

func describeNode(info fs.FileInfo) string {
	node := info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("%d:%d %d", unix.Major(node.Rdev), unix.Minor(node.Rdev), node.Uid)
}

// space gives a file system's used and available bytes.
func space(mount string) (string, error) {
	var counts unix.Statfs_t
	if err := unix.Statfs(mount, &counts); err != nil {
		return "", err
	}
	block := uint64(counts.Frsize)
	return fmt.Sprint((counts.Blocks-counts.Bfree)*block, counts.Bavail*block), nil
}
