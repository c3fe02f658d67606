package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/database/hana"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// logTests are a host's runs of 20 s for the log's KPIs, at a multiple of what they ask.
func logTests(host string, second int64, share units.Throughput) []measure.Run {
	var runs []measure.Run
	for _, target := range hana.Targets() {
		if target.Volume == stack.Log {
			run := measure.HANARun(measure.HCMT, measure.KPITest{Volume: stack.Log, Access: target.Access, Latency: target.Latency / 2}, target.BlockSize)
			run.SetHANAResult(share*target.Throughput, 20*time.Second)
			run.Input, run.Hosts, run.Started = fmt.Sprint(host, second), []string{host}, time.Unix(1e9+second+24*int64(len(runs)), 0)
			runs = append(runs, run)
		}
	}
	return runs
}

func TestTogether(t *testing.T) {
	a, b, failed := logTests("a", 0, 2), logTests("b", 1, 1.5), logTests("b", 0, 2)
	failed[3].Failure = "interrupted"
	for name, c := range map[string]struct {
		runs []measure.Run
		want string
	}{
		"all meet them":          {slices.Concat(a, b), "[a b] met b"},
		"one misses":             {slices.Concat(a, b, logTests("c", 0, 0.9)), "[a b c] missed c"},
		"a miss outranks doubts": {slices.Concat(a[:1], logTests("c", 0, 0.9)), "[a c] missed c a has no figure for 4 of the 6"},
		"one after the other":    {slices.Concat(a, logTests("b", 900, 3)), "[a b] unknown a For 6 of the 6"},
		"half a job apart":       {slices.Concat(a, logTests("b", 10, 3)), "[a b] unknown a For 6 of the 6"},
		"one was cut short":      {slices.Concat(a, failed), "[a b] unknown a b has no figure for 1 of the 6"},
		"all were cut short":     {slices.Concat(a[:3], b[:3]), "[a b] unknown b a has no figure for 1"},
		"one came late":          {slices.Concat(a, b, logTests("c", 900, 2)), "[a b] unknown b Not measured at the same time as any other host: c."},
		"two rounds":             {slices.Concat(a, logTests("a", 900, 0.5), b, logTests("b", 900, 2)), "[a b] met b ; [a b] missed a"},
		"alone, then together":   {slices.Concat(logTests("a", -900, 0.5), a, b), "[a b] met b"},
		"one host":               {slices.Concat(a, logTests("a", 900, 2)), ""},
	} {
		var got []string
		for _, joint := range Together(app.Explainer.All(c.runs, explain.Setting{})) {
			got = append(got, fmt.Sprint(joint.Hosts, " ", joint.Outcome, " ", joint.KPIs[0].WorstHost, " ", strings.Join(joint.Doubts, " ")))
		}
		if text := strings.Join(got, "; "); !strings.HasPrefix(text, c.want) || (text == "") != (c.want == "") || len(got) > 1+strings.Count(c.want, ";") {
			t.Errorf("%s: got %q, want %q", name, text, c.want)
		}
	}
}
