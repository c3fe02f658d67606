package explain_test

import (
	"slices"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/lists"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
)

func TestRunsReadTogether(t *testing.T) {
	const requests, bytes = explain.Requests, explain.Bytes
	for name, c := range map[string]struct {
		runs []measure.Run
		want []explain.Counted
	}{
		"requests, then bytes": {
			[]measure.Run{reads(3000, 4, 64), reads(3010, 8, 64), reads(2990, 16, 64), reads(1000, 128, 64), reads(500, 256, 64), reads(125, 1024, 64)},
			[]explain.Counted{requests, requests, requests, bytes, bytes, bytes},
		},
		"one request at a time": {[]measure.Run{reads(900, 4, 1), reads(890, 8, 1), reads(880, 16, 1)}, make([]explain.Counted, 3)},
		"repeats of one size":   {[]measure.Run{reads(3000, 8, 64), reads(3000, 8, 64), reads(3000, 8, 64)}, make([]explain.Counted, 3)},
		"falling rates":         {[]measure.Run{reads(3000, 4, 64), reads(2500, 8, 64), reads(2000, 16, 64)}, make([]explain.Counted, 3)},
	} {
		got := lists.Map(app.Explainer.All(c.runs, explain.Setting{}), func(v explain.Verdict) explain.Counted { return v.Counted })
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
