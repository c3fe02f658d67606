package app

import (
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/input"
	"sapwood/internal/evidence/parse/fio"
	"sapwood/internal/evidence/parse/iostat"
	"sapwood/internal/load/results"
)

// Reader knows every format.
var Reader = func() input.Reader {
	formats := []input.Format{input.RecordingFormat}
	for _, product := range Databases {
		formats = append(formats, product.Formats...)
	}
	for _, platform := range Platforms {
		formats = append(formats, platform.Formats...)
	}
	return input.Reader{Vendors: Collectors, Results: results.Reader, Formats: append(formats,
		input.Format{Name: "fio", Shape: input.Measured, ReadRuns: fio.Parse, Foreign: fio.ErrNoResult},
		input.Format{Name: "iostat or sar", Shape: input.Measured, ReadRuns: iostat.Parse, Foreign: iostat.ErrNoResult, Long: true, Late: true},
	)}
}()

// Joiner makes hosts of what the inputs show.
var Joiner = func() (vendors assemble.Vendors) {
	for _, product := range Databases {
		product.Join.Kind, product.Join.Uses, product.Join.Root = product.Kind, product.Uses, product.Collect.Paths.Root
		vendors.Databases = append(vendors.Databases, product.Join)
	}
	for _, platform := range Platforms {
		platform.Join.Name = platform.Name
		vendors.Platforms = append(vendors.Platforms, platform.Join)
	}
	return vendors
}()
