package input

import (
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/collect"
)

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
