package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/ulikunitz/xz"

	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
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
	{"\x28\xb5\x2f\xfd", refuse("zstd")}, {"7z\xbc\xaf\x27\x1c", refuse("7z")}, {"Rar!\x1a\x07", refuse("RAR")}, {"\x1f\x9d", refuse("compress (.Z)")},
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

// IsTar reports whether a stream is a plain tar archive, and consumes none of it.
func IsTar(stream *bufio.Reader) bool {
	head, _ := stream.Peek(tarMagicAt + 6)
	return len(head) == tarMagicAt+6 && string(head[tarMagicAt:tarMagicAt+5]) == "ustar" && bytes.IndexByte(head, 0) >= 0
}

// Recognise reports whether a stream is packed, and consumes none of it.
func Recognise(stream *bufio.Reader) bool {
	head, _ := stream.Peek(4)
	return string(head) == "PK\x03\x04" || packingOf(stream) != nil || IsTar(stream)
}

// Budget bounds all that is unpacked from one file, at any depth.
type Budget struct {
	// Packed is the file's size, or as much of it as was read.
	Packed   units.Bytes
	unpacked units.Bytes
}

// Err is not nil once the budget is spent.
func (b *Budget) Err() error {
	switch {
	case b.unpacked > maxUnpacked:
		return errTooLarge
	case b.unpacked > freelyUnpacked+maxRatio*b.Packed:
		return refusef("it unpacks to more than the limit of %d times its size: unpack it, and name the folder", maxRatio)
	}
	return nil
}

// Earning counts a stream as the file itself.
func (b *Budget) Earning(stream io.Reader) io.Reader { return counter{stream, b, &b.Packed} }

// Spending counts a stream as unpacked, and ends it at the limits.
func (b *Budget) Spending(stream io.Reader) io.Reader { return counter{stream, b, &b.unpacked} }

type counter struct {
	io.Reader
	budget *Budget
	size   *units.Bytes
}

func (c counter) Read(buffer []byte) (int, error) {
	if err := c.budget.Err(); err != nil {
		return 0, err
	}
	n, err := c.Reader.Read(buffer)
	*c.size += units.Bytes(n)
	return n, err
}

// maxLayers allows for a packed file that a browser or a mail gateway has packed again.
const maxLayers = 2

// Unpack undoes gzip, xz and bzip2 as the stream is read. Any other stream comes back as it is.
func (b *Budget) Unpack(from io.Reader) (stream *bufio.Reader, packed bool, err error) {
	for layers := 0; ; layers++ {
		stream = bufio.NewReaderSize(from, HeadSize) // which is from itself, if that has such a buffer
		// A failure would be forgotten by the next look at the stream's start.
		if head, err := stream.Peek(stream.Size()); layers > 0 && len(head) > 0 && errors.Is(err, io.ErrUnexpectedEOF) {
			return bufio.NewReaderSize(io.MultiReader(bytes.NewReader(head), cutShort{}), HeadSize), true, nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			if bare := textfile.WithoutPath(err); bare != err { //nolint:errorlint // the disk's fault, not the packing's
				return nil, false, bare
			}
			return nil, false, Damaged(err)
		}
		layer := packingOf(stream)
		if layer == nil {
			return stream, layers > 0, nil
		}
		if layers == maxLayers {
			return nil, false, refusef("it is compressed more than the limit of %d times: unpack it", maxLayers)
		}
		if from, err = layer.open(stream); err != nil {
			return nil, false, Damaged(err)
		}
		from = b.Spending(from)
	}
}

// cutShort follows what could be unpacked.
type cutShort struct{}

func (cutShort) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// Damaged words an error that unpacking gave.
func Damaged(err error) error {
	if _, ours := errors.AsType[refusal](err); ours {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("the archive is cut short; copy it again")
	}
	return fmt.Errorf("the archive is damaged (%w); copy it again, in binary mode", err)
}

// HeadSize is how much of its start a stream of Unpack shows.
const HeadSize = 64 << 10
