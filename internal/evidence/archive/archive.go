// Package archive reads SUSE supportconfig and sos archives as the evidence
// that the probes would have given. Nothing is unpacked to disk, only the files
// on its lists are kept, and their text passes the probes' own scrubbing.
package archive

import (
	"archive/tar"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
)

// ErrNoReport is the answer to an archive that holds something else.
var ErrNoReport = errors.New("it holds no supportconfig and no sos report about storage")

// Read reads a tar archive, plain or packed with xz, gzip or bzip2.
func Read(stream *bufio.Reader, vendors collect.Vendors) (*Host, error) {
	var budget Budget
	stream, _, err := budget.Unpack(budget.Earning(stream))
	if err != nil {
		return nil, err
	}
	if !IsTar(stream) {
		return nil, errors.New("this is a packed file, but no tar archive: unpack it, and name what it holds")
	}
	kept, members := newContent(vendors), tar.NewReader(stream)
	var unpacked units.Bytes
	var first, last string // of the files' names, in lexical order
	for range maxMembers {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			// The packing's checksum comes after the last member.
			if _, err := io.CopyN(io.Discard, stream, int64(units.MiB)); err != nil && !errors.Is(err, io.EOF) {
				return nil, Damaged(err)
			}
			host, err := kept.hostWithHistory()
			if err == nil {
				host.root = kept.root
				host.HasNeighbours = !host.Owns(first) || !host.Owns(last)
			}
			return host, err
		}
		if err != nil {
			return nil, Damaged(err)
		}
		if units.Bytes(header.Size) > maxUnpacked-unpacked {
			return nil, errTooLarge
		}
		unpacked += units.Bytes(header.Size)
		if header.Typeflag == tar.TypeReg {
			name := path.Clean(header.Name)
			first, last = min(cmp.Or(first, name), name), max(last, name)
			if err := kept.add(name, header.ModTime, members); err != nil {
				return nil, Damaged(err)
			}
		}
	}
	return nil, errTooMany
}

// Owns reports whether a member of the tar file lies in the report's folder.
func (h *Host) Owns(member string) bool {
	return h.root == "" || strings.HasPrefix(path.Clean(member), strings.TrimSuffix(h.root, "/")+"/")
}

// IsUnpacked reports whether a folder is an unpacked archive.
func IsUnpacked(tree fs.FS, dir string) bool {
	for _, mark := range []string{"sos_commands", "basic-environment.txt"} {
		if _, err := fs.Stat(tree, path.Join(dir, mark)); err == nil {
			return true
		}
	}
	return false
}

// ReadUnpacked reads an unpacked archive. It follows no link.
func ReadUnpacked(dir fs.FS, vendors collect.Vendors) (*Host, error) {
	kept, members := newContent(vendors), 0
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if members++; members > maxMembers {
			return errTooMany
		}
		if err != nil || !entry.Type().IsRegular() || !kept.wanted(name) {
			return nil //nolint:nilerr // sos keeps the modes of folders that only root may read
		}
		file, err := dir.Open(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, textfile.WithoutPath(err))
		}
		defer file.Close()
		return kept.add(name, time.Time{}, file)
	})
	if err != nil {
		return nil, err
	}
	return kept.hostWithHistory()
}
