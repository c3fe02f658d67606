// Package recognise tells the inputs of "sapwood check" apart by their content.
package recognise

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sapwood/internal/archive"
	"sapwood/internal/collect"
	"sapwood/internal/probe"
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

// Read turns one input into facts about one host or several.
func Read(text []byte, options collect.Options) ([]collect.Facts, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty")
	}
	for _, format := range formats {
		facts, recognised, err := format.read(text, options)
		if !recognised {
			continue
		}
		for i := range facts {
			describe(&facts[i], format.name)
		}
		return facts, err
	}
	return nil, fmt.Errorf(`%w, nor another input that "sapwood check --help" lists`, probe.ErrNotEvidence)
}

// describe fills what a reader has left empty of its source.
func describe(facts *collect.Facts, kind string) {
	source := &facts.Source
	source.Kind = cmp.Or(source.Kind, kind)
	if source.Collected.IsZero() {
		source.Collected = facts.Host.Collected
	}
	if facts.View == collect.Fragment && facts.Host.VSphere != nil {
		facts.View = collect.Outside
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
