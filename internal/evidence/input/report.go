package input

import (
	"archive/zip"
	"bytes"
	"io"
	"regexp"

	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
)

var (
	// reportStart is that of the JSON, the pages and the CSV.
	reportStart = regexp.MustCompile(`\A(?:\{\s*"schema": \d+,|host,rule,status,subject,` +
		`|<!DOCTYPE html>\s*<html lang="en">(?s:.*)content="default-src 'none'; style-src 'unsafe-inline')`)
	// reportLine is among the first of check's text for a host or a landscape, and of explain's.
	reportLine = regexp.MustCompile(`(?m)^(?:(?:By their worst finding: )?[\d,]+ fail, [\d,]+ warn, [\d,]+ unknown, |cause: [a-z-]+(?:$|; also possible: ))`)
)

// IsReport reports whether sapwood wrote a file, and can write it again from its inputs.
func (r Reader) IsReport(file *io.SectionReader) bool {
	head := make([]byte, 4*units.KiB)
	count, _ := file.ReadAt(head, 0)
	switch head = head[:count]; {
	case bytes.HasPrefix(head, []byte("PK")):
		return isOwnWorkbook(file)
	case !reportStart.Match(head) && (bytes.HasPrefix(head, []byte("{")) || !reportLine.Match(head)):
		return false
	case bytes.Contains(head[:min(count, 64)], []byte(`"runs"`)): // the JSON of bench and watch holds their result
		text, err := textfile.Read(io.NewSectionReader(file, 0, file.Size()), MaxLoadSize)
		return err == nil && !r.Results.Recognise(text)
	}
	return true
}

func isOwnWorkbook(file *io.SectionReader) bool {
	book, err := zip.NewReader(file, file.Size())
	if err != nil {
		return false
	}
	properties, err := book.Open("docProps/core.xml")
	if err != nil {
		return false
	}
	defer properties.Close()
	text, _ := textfile.Read(properties, 64*units.KiB)
	// A workbook that someone has saved since holds their work.
	return bytes.Contains(text, []byte("<dc:creator>sapwood<")) && !bytes.Contains(text, []byte("<cp:lastModifiedBy>"))
}
