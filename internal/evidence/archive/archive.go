// Package archive reads SUSE supportconfig and sos archives as the evidence
// that the probes would have given. Nothing is unpacked to disk, only the files
// on its lists are kept, and their text passes the probes' own scrubbing.
package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/ulikunitz/xz"

	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
)

const tarMagicAt = 257

type packing struct {
	magic string
	open  func(io.Reader) (io.Reader, error)
}

var packings = []packing{
	{"\xfd7zXZ\x00", func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }},
	{"\x1f\x8b", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{"BZh91AY", func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{"PK\x03\x04", refuse("zip")}, {"\x28\xb5\x2f\xfd", refuse("zstd")},
}

func refuse(name string) func(io.Reader) (io.Reader, error) {
	return func(io.Reader) (io.Reader, error) {
		return nil, refusef("a %s file is not read: unpack it, and name what it holds", name)
	}
}

func packingOf(stream *bufio.Reader) *packing {
	head, _ := stream.Peek(8)
	if head = bytes.Clone(head); bytes.HasPrefix(head, []byte("BZh")) && len(head) > 3 {
		head[3] = '9' // the block size, which may be any digit
	}
	for i := range packings {
		if bytes.HasPrefix(head, []byte(packings[i].magic)) {
			return &packings[i]
		}
	}
	return nil
}

func isTar(stream *bufio.Reader) bool {
	head, _ := stream.Peek(tarMagicAt + 6)
	return len(head) == tarMagicAt+6 && string(head[tarMagicAt:tarMagicAt+5]) == "ustar" && bytes.IndexByte(head, 0) >= 0
}

// Recognise reports whether a stream is packed, and consumes none of it.
func Recognise(stream *bufio.Reader) bool { return packingOf(stream) != nil || isTar(stream) }

// Read reads a tar archive, plain or packed with xz, gzip or bzip2.
func Read(stream *bufio.Reader, vendors collect.Vendors) (*Host, error) {
	if packed := packingOf(stream); packed != nil {
		source := &counter{Reader: stream}
		unpacked, err := packed.open(bufio.NewReader(source))
		if err != nil {
			return nil, damaged(err)
		}
		stream = bufio.NewReaderSize(&unpacking{counter{Reader: unpacked}, source}, 64<<10)
		if _, err := stream.Peek(tarMagicAt + 6); err != nil && !errors.Is(err, io.EOF) {
			return nil, damaged(err)
		}
	}
	if !isTar(stream) {
		return nil, errors.New("this is a packed file, but no tar archive: unpack it, and name what it holds")
	}
	kept, members := newContent(vendors), tar.NewReader(stream)
	var unpacked units.Bytes
	for range maxMembers {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			// The packing's checksum comes after the last member.
			if _, err := io.CopyN(io.Discard, stream, int64(units.MiB)); err != nil && !errors.Is(err, io.EOF) {
				return nil, damaged(err)
			}
			return kept.host()
		}
		if err != nil {
			return nil, damaged(err)
		}
		if units.Bytes(header.Size) > maxUnpacked-unpacked {
			return nil, errTooLarge
		}
		unpacked += units.Bytes(header.Size)
		if header.Typeflag == tar.TypeReg {
			if err := kept.add(path.Clean(header.Name), header.ModTime, members); err != nil {
				return nil, damaged(err)
			}
		}
	}
	return nil, errTooMany
}

func damaged(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("the archive is cut short; copy it again")
	}
	if _, ours := errors.AsType[refusal](err); ours {
		return err
	}
	return fmt.Errorf("the archive is damaged (%w); copy it again, in binary mode", err)
}

// IsUnpacked reports whether a folder is an unpacked archive.
func IsUnpacked(dir string) bool {
	for _, mark := range []string{"sos_commands", "basic-environment.txt"} {
		if _, err := os.Stat(filepath.Join(dir, mark)); err == nil {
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
	return kept.host()
}
