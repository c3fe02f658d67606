package recognise

import (
	"bufio"
	"errors"
	"io"
	"regexp"

	"sapwood/internal/base/textfile"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/load/results"
	"sapwood/internal/platform/vsphere/vsphereexport"
)

// Kept is a kind of file that cannot be made again from other files, in prose.
type Kept string

// The kinds of file that are kept. A report is none of them.
const (
	KeptRecording Kept = "a recording of collect"
	KeptBench     Kept = "a result of bench"
	KeptWatch     Kept = "a result of watch"
	KeptArchive   Kept = "an archive or workbook"
	KeptOutput    Kept = "another tool's output that sapwood reads"
)

// The results come first, since they hold a host's evidence too.
var storedFormats = []struct {
	field *regexp.Regexp
	kind  Kept
}{
	{formatField(results.BenchFormat), KeptBench}, {formatField(results.WatchFormat), KeptWatch},
	{formatField("sapwood-evidence"), KeptRecording}, {formatField(vsphereexport.Format), KeptRecording},
}

func formatField(name string) *regexp.Regexp {
	return regexp.MustCompile(`"format"\s*:\s*"` + name + `"`)
}

// KeptAs tells what would be lost with a file, even a damaged one. It is empty
// for a report, and for anything else that sapwood does not know.
func KeptAs(file *io.SectionReader) (Kept, error) {
	if IsReport(file) {
		return "", nil
	}
	stream := bufio.NewReader(file)
	if archive.Recognise(stream) {
		return KeptArchive, nil
	}
	text, err := textfile.Read(stream, MaxLoadSize)
	if err != nil {
		return "", err
	}
	for _, stored := range storedFormats {
		if stored.field.Match(text) {
			return stored.kind, nil
		}
	}
	if text, err = plain(text); err != nil {
		return "", nil
	}
	_, err = readRuns(text)
	if _, showsHost, _ := readFacts(text, collect.Options{}); showsHost || !errors.Is(err, errNoRun) && !errors.Is(err, errTooLarge) {
		return KeptOutput, nil
	}
	return "", nil
}
