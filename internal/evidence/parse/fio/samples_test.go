package fio_test

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/fio"
	"sapwood/internal/evidence/parse/pasted/pastedtest"
	"sapwood/internal/model/measure"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(t *testing.T, text string) []measure.Run {
	t.Helper()
	runs, err := fio.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*want }

func TestExpectedValues(t *testing.T) {
	checked := 0
	for line := range strings.Lines(read(t, testenv.Shared(t, "corpus", "EXPECTED.tsv"))) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		if !strings.HasPrefix(cells[0], "fio/") {
			continue
		}
		got := map[string]float64{}
		for _, run := range parse(t, read(t, testenv.Shared(t, "corpus", cells[0]))) {
			if run.Stage <= 1 {
				got["runs"]++
			}
			got["total_read_iops"] += float64(run.Read.Rate.IOPS)
			got["total_write_iops"] += float64(run.Write.Rate.IOPS)
			got["total_read_mibps"] += run.Read.Rate.Throughput.In(units.MiBps)
			got["total_write_mibps"] += run.Write.Rate.Throughput.In(units.MiBps)
		}
		want, err := strconv.ParseFloat(cells[2], 64)
		if value, known := got[cells[1]]; err != nil || !known || !near(value, want, 0.01) {
			t.Errorf("%s %s: got %v, want %s", cells[0], cells[1], value, cells[2])
		}
		checked++
	}
	if checked < 80 {
		t.Errorf("only %d values were checked", checked)
	}
}

func samples(t *testing.T) []string {
	corpus, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus", "fio"), "*"))
	field, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "field"), "fio-*"))
	return append(corpus, field...)
}

func TestPastedSamplesReadLikeTheOriginal(t *testing.T) {
	for _, path := range samples(t) {
		expectSameWhenPasted(t, filepath.Base(path), read(t, path))
	}
}

func expectSameWhenPasted(t *testing.T, name, text string) {
	t.Helper()
	want := parse(t, text)
	for form, variant := range pastedtest.Variants(text) {
		got, err := fio.Parse([]byte(variant))
		// A wrapped complaint may lose words, but never the failure.
		for i := range min(len(got), len(want)) {
			if got[i].Failure != "" && want[i].Failure != "" {
				got[i].Failure = want[i].Failure
			}
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s, %s: %v\n got %.900v\nwant %.900v", name, form, err, describe(got), describe(want))
		}
	}
}

func describe(runs []measure.Run) string {
	var text strings.Builder
	for _, run := range runs {
		text.WriteString(run.Name + " " + run.Rate().String() + " " + run.Latency().Mean.String() + " " + run.Failure + "; ")
	}
	return text.String()
}

// However a sample is cut, it never gives a lower rate without saying so.
func TestCutSamplesAreRefusedOrMarked(t *testing.T) {
	for _, path := range samples(t) {
		text := read(t, path)
		whole := parse(t, text)
		for end := 0; end < len(text); end += max(len(text)/25, 41) {
			runs, err := fio.Parse([]byte(text[:end]))
			if err != nil {
				continue
			}
			for i, run := range runs {
				if run.Failure == "" && !near(float64(run.Rate().IOPS), float64(whole[i].Rate().IOPS), 0.01) {
					t.Errorf("%s cut at %d: got %s, want %s", filepath.Base(path), end, run.Rate(), whole[i].Rate())
				}
			}
		}
	}
}
