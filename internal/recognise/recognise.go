// Package recognise tells the inputs of "sapwood check" apart by their content.
package recognise

import (
	"slices"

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

var formats = slices.Concat(databaseFormats, oracleFormats)

// Read turns one input into facts about one host or several.
func Read(text []byte, options collect.Options) ([]collect.Facts, error) {
	for _, format := range formats {
		if facts, recognised, err := format.read(text, options); recognised {
			return facts, err
		}
	}
	return nil, probe.ErrNotEvidence
}
