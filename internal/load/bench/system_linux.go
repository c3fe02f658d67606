package bench

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"sapwood/internal/base/units"
)

// diesWithParent also gives fio a process group of its own, so that Ctrl-C
// reaches sapwood alone, which then knows that the run was cut short.
func diesWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

func openUnnamed(dir string) (*os.File, error) {
	file, err := os.OpenFile(dir, unix.O_TMPFILE|os.O_EXCL|os.O_RDWR, 0o600)
	if errors.Is(err, unix.EOPNOTSUPP) || errors.Is(err, unix.EISDIR) { // NFS, or Linux before 3.11
		return createAndUnlink(dir)
	}
	return file, err
}

func createAndUnlink(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".sapwood-bench-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func allocate(file *os.File, size units.Bytes) error {
	for {
		switch err := unix.Fallocate(int(file.Fd()), 0, 0, int64(size)); {
		case errors.Is(err, unix.EOPNOTSUPP): // NFS before 4.2
			return file.Truncate(int64(size))
		case !errors.Is(err, unix.EINTR):
			return err
		}
	}
}

// checkDirect opens the file the way that fio will.
func checkDirect(file *os.File) error {
	again, err := os.OpenFile(fmt.Sprint("/proc/self/fd/", file.Fd()), os.O_RDONLY|unix.O_DIRECT, 0)
	if errors.Is(err, unix.EINVAL) {
		return errors.New("its file system has no direct I/O, so bench would measure the page cache")
	} else if err != nil {
		return err
	}
	return again.Close()
}

// firstHole returns the file's size if it has no hole, and -1 if that is unknown.
func firstHole(file *os.File) units.Bytes {
	offset, err := file.Seek(0, unix.SEEK_HOLE)
	if err != nil {
		return -1
	}
	return units.Bytes(offset)
}

func statFileSystem(name string) (fileSystem, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(name, &stat); err != nil {
		return fileSystem{}, fmt.Errorf("%s: %w", name, err)
	}
	kind, block := uint32(stat.Type), units.Bytes(stat.Frsize)
	return fileSystem{
		kind: kind, inMemory: kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC || kind == unix.HUGETLBFS_MAGIC,
		size: units.Bytes(stat.Blocks) * block, available: units.Bytes(stat.Bavail) * block,
	}, nil
}
