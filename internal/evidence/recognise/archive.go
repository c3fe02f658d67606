package recognise

import (
	"bufio"
	"io/fs"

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
