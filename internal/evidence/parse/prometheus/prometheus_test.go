package prometheus_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
	"sapwood/internal/evidence/parse/prometheus"
	"sapwood/internal/model/history"
)

func parse(t *testing.T, text string) *history.Recording {
	t.Helper()
	recordings, err := prometheus.Parse(strings.NewReader(text))
	if err != nil || !prometheus.Recognise([]byte(text)) {
		t.Fatal("not read: ", err)
	}
	return recordings[0]
}

func reply(series ...string) string {
	return `{"status":"success","data":{"resultType":"matrix","result":[` + strings.Join(series, ",") + `]}}`
}

// series has a value each minute.
func series(name string, values ...any) string {
	var pairs []string
	for i, value := range values {
		pairs = append(pairs, fmt.Sprintf(`[%d,"%v"]`, 1797930000+60*i, value))
	}
	return fmt.Sprintf(`{"metric":{"__name__":%q,"device":"sdc","instance":"db:9100"},"values":[%s]}`, name, strings.Join(pairs, ","))
}

func TestCountersWithARestartAndAMissedStep(t *testing.T) {
	file, _ := os.ReadFile("testdata/counters.json")
	text := string(file)
	for _, given := range []string{text, text + text, text[strings.Index(text, "[") : len(text)-3]} {
		r := parse(t, given)
		var ends []string
		for i, span := range r.Spans {
			ends = append(ends, span.End.Format("15:04"))
			if got, _ := r.Series[0].Sample(i); got.Read.IOPS != 300 || got.Write.Throughput != 819200 || got.Wait != 2500*time.Microsecond {
				t.Errorf("%v: %+v", span, got)
			}
		}
		if fmt.Sprint(ends) != "[09:01 09:02 09:04 09:07]" || len(r.Restarts) != 1 || r.Machine.Host != "dbhost" || r.Series[0].Device.Number != "8:32" || r.Notes != nil {
			t.Errorf("%v of %+v", ends, r)
		}
	}
	start, _, _ := strings.Cut(text, "write_time")
	if r := parse(t, start); len(r.Spans) != 4 || !strings.Contains(r.Notes[0], "cut short") {
		t.Errorf("%+v", r)
	}
}

func TestReads(t *testing.T) {
	const total = "node_disk_reads_completed_total"
	for name, c := range map[string]struct {
		text string
		want history.Column
	}{
		"a rule's rate":                 {reply(series("instance:node_disk_reads_completed:rate5m", 1, 7, 9)), history.Column{7, 9}},
		"a rate under a counter's name": {reply(series(total, 5, 4, 6, 3, 7, 2)), history.Column{4, 6, 3, 7, 2}},
		"a step shorter than a scrape":  {reply(series(total, 0, 0, 1200, 1200, 2400), series("node_time_seconds", 1000, 1000, 1120, 1120, 1240)), history.Column{10, 10}},
	} {
		if r := parse(t, c.text); r.Machine.Host != "db" || !slices.Equal(r.Series[0].Columns[history.Reads], c.want) {
			t.Errorf("%s: %v of %q", name, r.Series[0].Columns[history.Reads], r.Machine.Host)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"no data: exceeded maximum": `{"status":"error","errorType":"bad_data","error":"exceeded maximum resolution"}`,
		"of one moment":             `{"status":"success","data":{"resultType":"vector","result":[]}}`,
		"drop a metric's name":      reply(series("", 1, 2)),
		"only node_load1":           reply(series("node_load1", 1, 2)),
		"no disk counter":           reply(),
		"is no pair":                reply(series("up", "many")),
		"JSON is broken":            reply() + "}",
	} {
		if _, err := prometheus.Parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) || !prometheus.Recognise([]byte(text)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	testenv.Seed(f, "internal/evidence/parse/prometheus/testdata/*.json")
	f.Fuzz(func(t *testing.T, text string) {
		recordings, _ := prometheus.Parse(strings.NewReader(text))
		for _, r := range recordings {
			if len(r.Spans) == 0 || slices.ContainsFunc(r.Spans, func(s history.Span) bool { return s.Length <= 0 }) {
				t.Error(r.Spans)
			}
		}
	})
}
