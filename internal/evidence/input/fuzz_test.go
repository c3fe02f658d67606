package input_test

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/limits"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
	"sapwood/internal/report"
	"sapwood/internal/report/runreport"
)

// checked follows any input to its reports. JSON refuses a figure that is not finite.
func checked(text string) error {
	facts, err := readHost(text)
	if err != nil {
		return nil //nolint:nilerr // a refusal is a right answer
	}
	result := check.Run(app.Joiner.Landscape(facts), catalog.Embedded(), app.Rules, nil, time.Now())
	return errors.Join(report.Write(io.Discard, "json", result, app.Reports), report.Write(io.Discard, "full", result, app.Reports))
}

// explained does the same for a measurement.
func explained(text string) error {
	file, err := readRuns(text)
	if err != nil {
		return nil //nolint:nilerr // likewise
	}
	disks, err := layout.ParseDisks("2xP20", catalog.Embedded())
	host := layout.Host("Standard_E8s_v3", layout.Volume{Disks: disks})
	verdicts := app.Explainer.All(file.Runs, explain.Setting{Model: limits.New(host, catalog.Embedded()), Described: true})
	return errors.Join(err, runreport.WriteJSON(io.Discard, runreport.NewDocument(verdicts)), runreport.Text(io.Discard, verdicts),
		runreport.HTML(io.Discard, runreport.Page{Verdicts: verdicts}))
}

func fuzz(f *testing.F, seeds map[string]string, follow func(string) error) {
	for _, text := range seeds {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := follow(text); err != nil {
			t.Error(err)
		}
	})
}

func FuzzCheck(f *testing.F) {
	testenv.Seed(f, "examples/ase-faulty.json", "internal/database/oracle/awr/testdata/*.txt", "internal/database/ase/testdata/sap_status.txt")
	fuzz(f, hostTexts, checked)
}

func FuzzExplain(f *testing.F) { fuzz(f, runTexts, explained) }

// A fuzzer that changes bytes seldom makes these.
func TestEachFigureAtItsExtremes(t *testing.T) {
	figure := regexp.MustCompile(`\d+(?:\.\d+)?`)
	sweep := func(name, text string, follow func(string) error) {
		for _, at := range figure.FindAllStringIndex(text, -1) {
			for _, extreme := range []string{"0", "-1", "1e308", "1e-320", "9223372036854775807", strings.Repeat("9", 29)} {
				if err := follow(text[:at[0]] + extreme + text[at[1]:]); err != nil {
					t.Errorf("%s with %s after %q: %v", name, extreme, text[max(at[0]-20, 0):at[0]], err)
				}
			}
		}
	}
	for name, text := range runTexts {
		sweep(name, text, explained)
	}
	for name, text := range hostTexts {
		sweep(name, text, checked)
	}
	sweep("AWR", content(t, testenv.Repository("internal/database/oracle/awr/testdata/10g.html")), checked)
}
