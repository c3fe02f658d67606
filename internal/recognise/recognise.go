// Package recognise tells sapwood's inputs apart by their content, and hands each to its reader.
package recognise

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sapwood/internal/archive"
	"sapwood/internal/collect"
	"sapwood/internal/parse/hcmt"
	"sapwood/internal/parse/pasted"
	"sapwood/internal/probe"
	"sapwood/internal/results"
	"sapwood/internal/units"
)

// format is one kind of input.
type format struct {
	// name is the kind in prose, for the list of what can be read.
	name string
	// read reports false for a text of another kind.
	read func(text []byte, options collect.Options) (facts []collect.Facts, recognised bool, err error)
}

// Recording is the kind of a file made by "sapwood collect".
const Recording = "sapwood recording"

// A recording comes first, since it can hold the text of other formats.
var formats = slices.Concat([]format{{Recording, readRecording}, {archive.Supportconfig, readSections}},
	vsphereFormats, databaseFormats, oracleFormats, gatewayFormats,
	[]format{{"Azure export", readExport}})

// The most that one input may hold.
const (
	MaxSize = 64 * units.MiB
	// MaxLoadSize is for iostat and sar as text, and has room for iostat.MaxReadings of their widest rows.
	MaxLoadSize = 192 * units.MiB
)

var errTooLarge = fmt.Errorf("larger than the limit of %s", MaxSize)

// Read turns one input into facts about one host or several. If the text shows
// no host, the error says what it is.
func Read(text []byte, options collect.Options) ([]collect.Facts, error) {
	if text = plain(text); len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty")
	}
	if facts, recognised, err := readFacts(text, options); recognised {
		return facts, err
	}
	if file, err := readRuns(text); err == nil {
		return nil, noHost(file)
	}
	return nil, stray(text, fmt.Errorf(`%w, nor another input that "sapwood check --help" lists`, probe.ErrNotEvidence))
}

// plain is where pasted text becomes what its tool printed, for all readers.
func plain(content []byte) []byte {
	if hcmt.IsArchive(content) {
		return content
	}
	return pasted.Plain(content)
}

func readFacts(text []byte, options collect.Options) (facts []collect.Facts, recognised bool, err error) {
	// A result of bench or watch has a recording in it, which alone is no input.
	if results.Recognise(text) {
		return nil, false, nil
	}
	for _, format := range formats {
		if facts, recognised, err = format.read(text, options); recognised {
			for i := range facts {
				describe(&facts[i], format.name)
			}
			return facts, true, err
		}
	}
	return nil, false, nil
}

// Evidence reads a recording where no other input will do.
func Evidence(text []byte) (*probe.Evidence, error) {
	if len(text) > int(MaxSize) {
		return nil, errTooLarge
	}
	return probe.Decode(pasted.Plain(text))
}

// describe fills what a reader has left empty of its source.
func describe(facts *collect.Facts, kind string) {
	source := &facts.Source
	source.Kind = cmp.Or(source.Kind, kind)
	if source.Collected.IsZero() {
		source.Collected = facts.Host.Collected
	}
	switch {
	case facts.View == collect.Outside:
		source.Lacks = cmp.Or(source.Lacks, "mounts, stripes, file systems and fstab")
	case facts.View == collect.Fragment && len(facts.Host.Volumes)+len(facts.Host.Disks) == 0:
		source.Lacks = cmp.Or(source.Lacks, "disks, mounts and the VM")
	}
}

func readRecording(text []byte, options collect.Options) ([]collect.Facts, bool, error) {
	evidence, err := probe.Decode(text)
	if err != nil {
		return nil, !errors.Is(err, probe.ErrNotEvidence), err
	}
	options.AskMetadata, options.QueryDatabases = true, true
	facts := collect.Host(evidence, options)
	facts.Host.Collected = evidence.Collected
	return []collect.Facts{facts}, true, nil
}
