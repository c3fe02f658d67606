package recognise

import (
	"bytes"
	"errors"
	"slices"

	"sapwood/internal/base/units"
	"sapwood/internal/database/hana/hcmt"
	"sapwood/internal/database/hana/hwcct"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/fio"
	"sapwood/internal/evidence/parse/iostat"
	"sapwood/internal/load/results"
	"sapwood/internal/model/measure"
)

// errNoRun says that no reader of measurements knows the text.
var errNoRun = errors.New("this is no measurement that sapwood knows")

// runReader has an error for a text that is not its own.
type runReader struct {
	parse   func([]byte) ([]measure.Run, error)
	foreign error
}

var (
	loadReader = runReader{iostat.Parse, iostat.ErrNoResult}
	runReaders = []runReader{{hcmt.Parse, hcmt.ErrNoResult}, {fio.Parse, fio.ErrNoResult}, {hwcct.Parse, hwcct.ErrNoResult}, loadReader}
)

// Runs reads a measurement. If the text is none, the error says what it is.
// If only parts cannot be read, the file holds the others, and the error is a measure.Unread.
func Runs(text []byte) (*results.File, error) {
	text, err := plain(text)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it is empty")
	}
	file, err := readRuns(text)
	if file != nil && len(text) <= int(maxPaste) && !results.Recognise(text) && !hcmt.IsArchive(text) {
		nameOtherParts(text, &file.Runs[0])
	}
	if !errors.Is(err, errNoRun) {
		return file, err
	}
	if facts, _, _ := readFacts(text, collect.Options{}); len(facts) > 0 {
		return nil, noRun(facts[0].Source.Kind)
	}
	return nil, stray(text, errNoRun)
}

// maxPaste bounds the search for other parts, which doubles the time to read a long recording.
const maxPaste = 8 * units.MiB

// nameOtherParts tells of an AWR report, vmstat's output or the like beside a measurement.
func nameOtherParts(text []byte, run *measure.Run) {
	var kinds []string
	facts, _, _ := readFacts(text, collect.Options{})
	for _, found := range facts {
		if !slices.Contains(kinds, found.Source.Kind) {
			kinds = append(kinds, found.Source.Kind)
		}
	}
	if len(kinds) > 0 {
		run.PassOver(measure.Omission{Reason: measure.HostFacts, Names: kinds})
		return
	}
	for i, sign := range straySigns() {
		if sign.Match(text[:min(len(text), strayHead)]) {
			kinds = append(kinds, strays[i].what)
		}
	}
	if len(kinds) > 0 {
		run.PassOver(measure.Omission{Reason: measure.OtherOutput, Names: kinds})
	}
}

// readRuns gives every reader its turn, since a mail may hold fio's output and iostat's.
func readRuns(text []byte) (*results.File, error) {
	readers, none := runReaders, errNoRun
	file := &results.File{}
	if len(text) > int(MaxSize) {
		readers, none = []runReader{loadReader}, errTooLarge
	} else if results.Recognise(text) {
		var err error
		if file, err = results.Read(text); err != nil {
			return nil, err
		}
		text = results.Around(text)
	}
	var unread measure.Unread
	for _, reader := range readers {
		runs, err := reader.parse(text)
		if err != nil && !errors.Is(err, reader.foreign) {
			unread = append(unread, err)
		}
		file.Runs = append(file.Runs, runs...)
	}
	switch {
	case len(file.Runs) == 0 && len(unread) > 0:
		return nil, unread
	case len(file.Runs) == 0:
		return nil, none
	case len(file.Runs) > measure.MaxRuns:
		return nil, measure.ErrTooManyRuns
	}
	return file, unread.Err()
}
