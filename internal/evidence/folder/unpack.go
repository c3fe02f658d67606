package folder

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/collect"
)

// Item is one input. It has a host, a text or an error, or is clutter.
type Item struct {
	// Name goes through archives as through folders: case.zip/prod/db.json.
	Name string
	// Saved is the file's time, or zero.
	Saved time.Time
	// Found is true if it lay in a folder or archive, and was not named itself.
	Found bool
	// Packed is true if it was compressed, or is a zip file.
	Packed  bool
	Clutter bool
	// Host is that of a support archive.
	Host *archive.Host
	Text []byte
	// History is true if it was read as it came, into Facts and HistoryErr. Only a short one has its Text too.
	History    bool
	Facts      []collect.Facts
	HistoryErr error
	Err        error
}

// Reader opens one file, and all that is packed in it.
type Reader struct {
	Vendors collect.Vendors
	// Limit is that of one text.
	Limit units.Bytes
	// IsClutter tells by its start that a file which was found need not be read.
	IsClutter func(item Item, head []byte) bool
	// IsWhole tells by its members that a zip file is one input, and no folder, or why it is refused.
	IsWhole func(members []string) (bool, error)
	// Streamer may return what reads a history of this start.
	Streamer func(head []byte) func(*Item, io.Reader)
	Visit    func(Item)
}

// reading is what one file has cost so far.
type reading struct {
	Reader
	budget  *archive.Budget
	entries int
}

// Read visits the inputs in a stream of the given size, which is zero if unknown.
func (r Reader) Read(item Item, stream io.Reader, size int64) {
	all := &reading{Reader: r, budget: &archive.Budget{Packed: units.Bytes(size)}}
	file, inPlace := stream.(io.ReaderAt)
	if !inPlace || size == 0 {
		all.read(item, source{Reader: all.budget.Earning(stream)}, 0)
		return
	}
	again := func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(file, 0, size)), nil }
	all.read(item, source{stream, again, io.NewSectionReader(file, 0, size)}, 0)
}

// ReadUnpacked visits the host in the folder of a support archive.
func (r Reader) ReadUnpacked(item Item, dir fs.FS) {
	item.Host, item.Err = archive.ReadUnpacked(dir, r.Vendors)
	r.Visit(item)
}

// source is a file's bytes. Only some can be read again, or in place.
type source struct {
	io.Reader
	again   func() (io.ReadCloser, error)
	inPlace *io.SectionReader
}

// buffers spares each of many small files one of its own.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, archive.HeadSize) }}

func (r *reading) read(item Item, from source, nesting int) {
	held := &replay{stream: from.Reader}
	if from.again == nil {
		from.Reader, from.again = held, held.again
	}
	buffered := buffers.Get().(*bufio.Reader)
	buffered.Reset(from)
	defer func() { buffered.Reset(nil); buffers.Put(buffered) }()
	stream, packed, err := r.budget.Unpack(buffered)
	if err != nil {
		r.fail(item, err)
		return
	}
	head, _ := stream.Peek(stream.Size())
	isZip := bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
	item.Packed, held.dropped = packed || isZip, held.dropped || !archive.IsTar(stream)
	switch {
	case (isZip || archive.IsTar(stream)) && nesting >= maxNesting:
		r.fail(item, fmt.Errorf("it lies in %d other archives, which is past the limit of nesting: unpack the outer one", nesting))
	case isZip && (packed || from.inPlace == nil):
		held, err := io.ReadAll(io.LimitReader(stream, int64(maxHeldZip)+1))
		switch {
		case err != nil:
			r.fail(item, archive.Damaged(err))
		case units.Bytes(len(held)) > maxHeldZip:
			r.fail(item, fmt.Errorf("a zip file in an archive or a pipe is larger than the limit of %s: name it as a file", maxHeldZip))
		default:
			r.readZip(item, io.NewSectionReader(bytes.NewReader(held), 0, int64(len(held))), nesting)
		}
	case isZip:
		r.readZip(item, from.inPlace, nesting)
	case archive.IsTar(stream):
		r.readTar(item, stream, from, nesting)
	case r.readHistory(item, head, stream):
	case item.Found && r.IsClutter(item, head):
		item.Clutter = true
		r.Visit(item)
	case packed || nesting > 0:
		r.readText(item, unpacked{stream})
	default:
		r.readText(item, stream)
	}
}

// readHistory reports false, and reads nothing, if the stream is none.
func (r *reading) readHistory(item Item, head []byte, stream io.Reader) bool {
	if r.Streamer == nil {
		return false
	}
	read := r.Streamer(head)
	if read != nil {
		read(&item, stream)
		r.Visit(item)
	}
	return read != nil
}

// unpacked words the errors of a decompressor.
type unpacked struct{ io.Reader }

func (u unpacked) Read(buffer []byte) (int, error) {
	n, err := u.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = archive.Damaged(err)
	}
	return n, err
}

func (r *reading) fail(item Item, err error) {
	item.Err = err
	r.Visit(item)
}

func (r *reading) readText(item Item, stream io.Reader) {
	item.Text, item.Err = textfile.Read(stream, r.Limit)
	r.Visit(item)
}

func (item Item) member(name string, saved time.Time) Item {
	if saved.Year() <= 1980 { // what zip and tar store for no time
		saved = item.Saved
	}
	return Item{Name: item.Name + string(filepath.Separator) + filepath.FromSlash(name), Saved: saved, Found: true}
}

// mayGoOn charges one member, and ends an archive that is past a limit.
func (r *reading) mayGoOn(item Item) bool {
	err := r.budget.Err()
	if r.entries++; r.entries > maxEntries {
		err = errTooMany
	}
	if err != nil {
		r.fail(item, err)
	}
	return err == nil
}

func (r *reading) readZip(item Item, file *io.SectionReader, nesting int) {
	// The directory is held whole, so its size is looked at first.
	zipped, err := zip.NewReader(&directoryOnly{ReaderAt: file}, file.Size())
	if errors.Is(err, errTooMany) || err == nil && len(zipped.File) > maxEntries {
		r.fail(item, errTooMany)
		return
	}
	if zipped, err = zip.NewReader(file, file.Size()); err != nil {
		r.fail(item, errors.New("the zip file is damaged or cut short; copy it again, in binary mode"))
		return
	}
	for _, member := range zipped.File {
		if member.Flags&1 != 0 {
			r.fail(item, errors.New("the zip file has a password: unpack it, and name the folder"))
			return
		}
		if !utf8.ValidString(member.Name) { // as Windows writes them
			member.Name, _ = charmap.CodePage437.NewDecoder().String(member.Name)
		}
		member.Name = strings.ReplaceAll(member.Name, `\`, "/")
	}
	if whole, err := r.IsWhole(lists.Map(zipped.File, func(member *zip.File) string { return member.Name })); err != nil {
		r.fail(item, err)
		return
	} else if whole {
		r.readText(item, file)
		return
	}
	tree := chargedTree{zipped, r.budget}
	entries, err := List(tree)
	if err != nil {
		r.fail(item, err)
	}
	for _, entry := range entries {
		if !r.mayGoOn(item) {
			return
		}
		r.readEntry(item, tree, entry, nesting+1)
	}
}

func (r *reading) readEntry(outer Item, tree fs.FS, entry Entry, nesting int) {
	var saved time.Time
	if entry.Info != nil {
		saved = entry.Info.ModTime()
	}
	item := outer.member(entry.Path, saved)
	if entry.Path == "." {
		item = outer
	}
	open := func() (io.ReadCloser, error) { return tree.Open(entry.Path) }
	switch {
	case entry.Err != nil:
		r.fail(item, entry.Err)
	case entry.Kind == Clutter:
		item.Clutter = true
		r.Visit(item)
	case entry.Kind == Unpacked:
		dir, _ := fs.Sub(tree, entry.Path) // the path is of a walk, and so valid
		r.ReadUnpacked(item, dir)
	default:
		file, err := open()
		if err != nil {
			r.fail(item, archive.Damaged(err))
			return
		}
		defer file.Close()
		r.read(item, source{Reader: file, again: open}, nesting)
	}
}

// directoryOnly ends the reading of a zip file's directory that is too large for maxEntries.
type directoryOnly struct {
	io.ReaderAt
	read units.Bytes
}

func (d *directoryOnly) ReadAt(buffer []byte, at int64) (int, error) {
	if d.read += units.Bytes(len(buffer)); d.read > 32*units.MiB {
		return 0, errTooMany
	}
	return d.ReaderAt.ReadAt(buffer, at)
}

// chargedTree charges what is unpacked from a zip file.
type chargedTree struct {
	files  *zip.Reader
	budget *archive.Budget
}

func (t chargedTree) Open(name string) (fs.File, error) {
	file, err := t.files.Open(name)
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, errors.New("its method of compression is not read: unpack the zip file, and name the folder")
	}
	if _, isDir := file.(fs.ReadDirFile); err != nil || isDir {
		return file, err
	}
	return chargedFile{file, t.budget.Spending(file)}, nil
}

type chargedFile struct {
	fs.File
	content io.Reader
}

func (f chargedFile) Read(buffer []byte) (int, error) { return f.content.Read(buffer) }
