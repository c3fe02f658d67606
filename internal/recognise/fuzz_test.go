package recognise_test

import (
	"errors"
	"io"
	"testing"
	"time"

	"sapwood/internal/assemble"
	"sapwood/internal/catalog"
	"sapwood/internal/check"
	"sapwood/internal/collect"
	"sapwood/internal/explain"
	"sapwood/internal/layout"
	"sapwood/internal/limits"
	"sapwood/internal/recognise"
	"sapwood/internal/report"
	"sapwood/internal/runreport"
	"sapwood/internal/testenv"
)

// FuzzCheck follows any input to its reports. JSON refuses a figure that is not finite.
func FuzzCheck(f *testing.F) {
	testenv.Seed(f, "examples/ase-faulty.json", "internal/parse/awr/testdata/*.txt", "internal/dbscript/cases/testdata/sap_status.txt")
	for _, text := range hostTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		facts, err := recognise.Read([]byte(text), collect.Options{})
		if err != nil {
			return
		}
		result := check.Run(assemble.Landscape(facts), catalog.Embedded(), nil, time.Now())
		if err := errors.Join(report.JSON(io.Discard, result), report.Text(io.Discard, result)); err != nil {
			t.Error(err)
		}
	})
}

// FuzzExplain does the same for a measurement.
func FuzzExplain(f *testing.F) {
	for _, text := range runTexts {
		f.Add(text)
	}
	disks, err := layout.ParseDisks("2xP20", catalog.Embedded())
	if err != nil {
		f.Fatal(err)
	}
	setting := explain.Setting{Model: limits.New(layout.Host("Standard_E8s_v3", layout.Volume{Disks: disks}), catalog.Embedded()), Described: true}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := recognise.Runs([]byte(text))
		if err != nil {
			return
		}
		verdicts := explain.All(file.Runs, setting)
		if err := errors.Join(runreport.WriteJSON(io.Discard, runreport.NewDocument(verdicts)), runreport.Text(io.Discard, verdicts),
			runreport.HTML(io.Discard, runreport.Page{Verdicts: verdicts})); err != nil {
			t.Error(err)
		}
	})
}
