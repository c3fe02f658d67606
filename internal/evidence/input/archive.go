package input

import (
	"bufio"
	"io"
	"io/fs"

	"sapwood/internal/base/textfile"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/collect"
)

// Archive reads a packed supportconfig or sos report.
func Archive(stream *bufio.Reader, options collect.Options) ([]collect.Facts, error) {
	host, err := archive.Read(stream, options.Vendors)
	return archived(host, options), err
}

// UnpackedArchive reads the folder of a supportconfig or sos report.
func UnpackedArchive(dir fs.FS, options collect.Options) ([]collect.Facts, error) {
	host, err := archive.ReadUnpacked(dir, options.Vendors)
	return archived(host, options), err
}

func readSections(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
	if !archive.HasSections(text) {
		return nil, false, nil
	}
	host, err := archive.ReadSections(text, options.Vendors)
	return archived(host, options), true, err
}

func archived(host *archive.Host, options collect.Options) []collect.Facts {
	if host == nil {
		return nil
	}
	return []collect.Facts{host.Facts(options)}
}

// ReadStream reads an archive, or a text in any encoding.
func (r Reader) ReadStream(stream io.Reader, options collect.Options) ([]collect.Facts, error) {
	buffered := bufio.NewReaderSize(stream, 64<<10)
	if archive.Recognise(buffered) {
		return Archive(buffered, options)
	}
	text, err := textfile.Read(buffered, MaxSize)
	if err != nil {
		return nil, err
	}
	return r.Read(text, options)
}
