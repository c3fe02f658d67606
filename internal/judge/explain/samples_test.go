package explain_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/fio"
	"sapwood/internal/model/measure"
)

func fioRun(t *testing.T, path ...string) measure.Run {
	t.Helper()
	runs, err := fio.Parse(shared(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	return runs[0]
}

// table returns a file's rows without its header.
func table(t *testing.T, name string) [][]string {
	var rows [][]string
	for line := range strings.Lines(strings.TrimSpace(string(shared(t, "corpus", name)))) {
		rows = append(rows, strings.Split(line, "\t"))
	}
	if len(rows) < 10 {
		t.Fatalf("%s has only %d rows", name, len(rows))
	}
	return rows[1:]
}

func expectLabel(t *testing.T, run measure.Run, row []string, label string) {
	t.Helper()
	v := app.Explainer.Explain(run, described(t, strings.Replace(strings.Join(row[1:4], " "), "unknown", "-", 1)))
	if !slices.Contains(strings.Split(label, "|"), string(v.Cause)) {
		t.Errorf("%v: got %s", row[:len(row)-1], causes(v))
	}
}

func TestLabelledRuns(t *testing.T) {
	for _, row := range table(t, "cases.tsv") {
		expectLabel(t, fioRun(t, "corpus", row[0]), row, row[4])
	}
}

func TestLabelledFigures(t *testing.T) {
	for _, row := range table(t, "reports.tsv") {
		number := func(column int) float64 {
			value, _ := strconv.ParseFloat(row[column], 64)
			return value
		}
		pattern, _ := measure.ParsePattern(row[4])
		size, _ := units.ParseBytes(row[5])
		iops := number(8) + number(9)*float64(units.MiB)/float64(size)
		rate := units.Rate{IOPS: units.IOPS(iops), Throughput: units.Throughput(iops * float64(size))}
		run := measure.Run{Tool: measure.Figures, Job: measure.Job{Pattern: pattern, BlockSize: size, Depth: int(number(6) * number(7))}}
		run.Read.Rate, run.Write.Rate = measure.Scaled(rate, pattern.ReadShare(0)), measure.Scaled(rate, 1-pattern.ReadShare(0))
		expectLabel(t, run, row, row[10])
	}
}

func TestFieldRuns(t *testing.T) {
	const bothCached = "vm-cached-iops vm-cached-throughput"
	for setting, want := range map[string][3]string{
		"- 3xP40 ReadOnly":       {"queue-depth", "vm-cached-throughput", bothCached},
		"E8s_v3 3xP40 ReadOnly":  {"queue-depth", "vm-cached-throughput", bothCached},
		"E16s_v3 3xP40 ReadOnly": {"queue-depth", "throttled", "throttled"},
		"E8s_v3 3xP40 None":      {"queue-depth", "throttled", "burst"},
		"E32s_v3 1xP6 None":      {"unknown", "throttled", "unknown"},
		"":                       {"queue-depth", "throttled", "throttled"},
	} {
		for i, file := range []string{"fio-16k-read.txt", "fio-128k-read.txt", "fio-8k-randread.txt"} {
			v := app.Explainer.Explain(fioRun(t, "field", file), described(t, setting))
			if causes(v) != want[i] {
				t.Errorf("%s on %q: got %s, want %s", file, setting, causes(v), want[i])
			}
			likeliest := v.Candidates[:min(len(v.Candidates), 2)]
			if inferred := strings.HasPrefix(setting, "-") && i > 0; inferred != slices.Equal(likeliest, []string{"Standard_E8s_v3", "Standard_D8s_v3"}) {
				t.Errorf("%s on %q: got the candidates %v", file, setting, v.Candidates)
			}
		}
	}
}
