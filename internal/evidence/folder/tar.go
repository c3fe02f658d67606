package folder

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/archive"
)

var errNotHeld = fmt.Errorf("a tar file in another or in a pipe is read only for its support archive past the limit of %s, "+
	"and this one holds other files: name it as a file of its own", maxHeldTar)

// replay holds what was read of a stream, so that it can be read once more.
type replay struct {
	stream  io.Reader
	held    []byte
	dropped bool
}

func (r *replay) Read(buffer []byte) (int, error) {
	n, err := r.stream.Read(buffer)
	if r.dropped || units.Bytes(len(r.held)+n) > maxHeldTar {
		r.held, r.dropped = nil, true
	} else {
		r.held = append(r.held, buffer[:n]...)
	}
	return n, err
}

func (r *replay) again() (io.ReadCloser, error) {
	if r.dropped {
		return nil, errNotHeld
	}
	return io.NopCloser(io.MultiReader(bytes.NewReader(r.held), r.stream)), nil
}

// readTar takes a tar file for a support archive, and reads it again as a folder if it holds anything else.
func (r *reading) readTar(item Item, stream *bufio.Reader, from source, nesting int) {
	before := *r.budget
	host, err := archive.Read(stream, r.Vendors)
	if !errors.Is(err, archive.ErrNoReport) {
		report := item
		report.Host, report.Err = host, err
		if r.Visit(report); err != nil || !host.HasNeighbours {
			return
		}
	}
	before.Packed = r.budget.Packed
	*r.budget = before
	file, err := from.again()
	if err == nil {
		defer file.Close()
		stream, _, err = r.budget.Unpack(file)
	}
	if err != nil {
		r.fail(item, err)
		return
	}
	for members := tar.NewReader(stream); r.mayGoOn(item); {
		header, err := members.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				r.fail(item, archive.Damaged(err))
			}
			return
		}
		name := strings.TrimLeft(path.Clean(header.Name), "/")
		switch member := item.member(name, header.ModTime); {
		case header.Typeflag == tar.TypeDir, host != nil && host.Owns(header.Name):
		case header.Typeflag != tar.TypeReg || slices.ContainsFunc(strings.Split(name, "/"), isHidden):
			member.Clutter = true
			r.Visit(member)
		default:
			r.read(member, source{Reader: members}, nesting+1)
		}
	}
}
