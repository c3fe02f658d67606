package bench

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
)

// dataFile is the open file that fio works on.
type dataFile struct {
	*os.File
	size units.Bytes
	// existing marks a file of the user's, which must not change.
	existing bool
}

// checkDirectory refuses all but a directory.
func checkDirectory(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", dir, textfile.WithoutPath(err))
	case info.Mode()&fs.ModeDevice != 0:
		return errDevice(dir)
	case !info.IsDir():
		return fmt.Errorf("%s is no directory: name one for the scratch file, or read this file with --read-file", dir)
	}
	return nil
}

func errDevice(name string) error {
	return fmt.Errorf("%s is a device, and bench never touches one: name a directory on the mounted volume", name)
}

// newScratch makes a file without a name in dir. The kernel frees it when the
// last process that holds it ends, however that comes about.
func newScratch(dir string, size units.Bytes) (*dataFile, error) {
	file, err := openUnnamed(dir)
	if err != nil {
		return nil, fmt.Errorf("make a scratch file in %s: %w", dir, textfile.WithoutPath(err))
	}
	scratch := &dataFile{File: file, size: size}
	if err := errors.Join(checkDirect(file), scratch.reset()); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return scratch, nil
}

// reset leaves the scratch file at its full size with no block written, so
// that fio has nothing to lay out.
func (f *dataFile) reset() error {
	if f.existing {
		return errors.New("an existing file is never written")
	}
	if err := f.Truncate(0); err != nil {
		return textfile.WithoutPath(err)
	}
	if err := allocate(f.File, f.size); err != nil {
		return fmt.Errorf("reserve %s: %w", f.size, textfile.WithoutPath(err))
	}
	return nil
}

// checkExisting refuses all but a regular file, before anything opens it:
// merely opening a tape or a watchdog device acts on it.
func checkExisting(name string) (fs.FileInfo, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, textfile.WithoutPath(err))
	case info.Mode()&fs.ModeDevice != 0:
		return nil, errDevice(name)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is no regular file", name)
	case units.Bytes(info.Size()) < MinSize:
		return nil, fmt.Errorf("%s holds %s, and bench needs at least %s", name, units.Bytes(info.Size()), MinSize)
	}
	return info, nil
}

// openExisting opens a file of the user's for reading.
func openExisting(name string) (*dataFile, error) {
	seen, err := checkExisting(name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, textfile.WithoutPath(err))
	}
	existing := &dataFile{File: file, size: units.Bytes(seen.Size()), existing: true}
	if opened, statErr := file.Stat(); statErr != nil || !os.SameFile(seen, opened) {
		err = errors.New("it was replaced while being opened")
	} else if err = checkDirect(file); err == nil {
		err = existing.checkWritten()
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return existing, nil
}

func (f *dataFile) checkWritten() error {
	if hole := firstHole(f.File); hole >= 0 && hole < f.size {
		return fmt.Errorf("it has a hole or unwritten blocks at byte %d, and reads of those never reach the disk", hole)
	}
	return nil
}

// zeroShare samples the file, and returns the part of it that holds only zeros.
func (f *dataFile) zeroShare() (float64, error) {
	const samples, block = 16, 4 * units.KiB
	zeros, content, blank := 0, make([]byte, block), make([]byte, block)
	for i := range units.Bytes(samples) {
		offset := (f.size/block - 1) * i / (samples - 1) * block
		if _, err := f.ReadAt(content, int64(offset)); err != nil {
			return 0, textfile.WithoutPath(err)
		}
		if bytes.Equal(content, blank) {
			zeros++
		}
	}
	return float64(zeros) / samples, nil
}
