package trend_test

import (
	"flag"
	"slices"
	"testing"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/history"
	"sapwood/internal/platform/azure/catalog"
)

// The thresholds were tuned on seeds below 10,000. Tune on those again, and never on these.
var (
	firstSeed = flag.Uint64("seed", 1_000_000, "the first seed of TestSeededHistories")
	seeds     = flag.Uint64("histories", 200, "how many it judges")
)

func TestSeededHistories(t *testing.T) {
	var planted, dated, sound, alarms, throttled, named, wrong int
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		g := generate(seed)
		r := trend.Of(g.model)
		said := append(lists.Map(r.Changes, trend.Change.Text), lists.Map(r.Troubles, r.Headline)...)
		if g.plant == healthy {
			if sound++; len(said) > 0 {
				alarms++
				t.Logf("seed %d is healthy: %q", seed, said)
			}
			continue
		}
		own := lists.Filter(r.Changes, func(c trend.Change) bool { return c.Name == g.mount })
		if planted++; len(own) > 0 && own[0].Since.Equal(g.since) {
			dated++
		} else {
			t.Logf("seed %d has %s on %s since %s (until %s): %q", seed, g.plant, g.mount, trend.DateText(g.since), trend.DateText(r.To()), said)
		}
		known := lists.Filter(r.Troubles, func(t trend.Trouble) bool { return t.ID != "" })
		right := slices.ContainsFunc(known, func(t trend.Trouble) bool { return g.bound[t.ID] })
		if len(known) > 0 && !right {
			wrong++
			t.Logf("seed %d was bound by %v: %q", seed, g.bound, said)
		}
		if (g.plant == bigBackup || g.plant == bigBatch) && g.model.Size.Known {
			if throttled++; right {
				named++
			}
		}
	}
	t.Logf("dated to the day: %d of %d; alarms: %d of %d healthy; limit named: %d of %d; only a wrong limit: %d", dated, planted, alarms, sound, named, throttled, wrong)
	if 100*dated < 95*planted || 100*alarms > 2*sound || 100*named < 95*throttled || wrong > 0 {
		t.Error("want at least 95% dated and named, at most 2% alarms, and no wrong limit")
	}
}

func BenchmarkMonthByTheMinute(b *testing.B) {
	host := hostOf("Standard_M128s", slices.Repeat([]string{"4xP30", "1xP30", "1xP30"}, 10)...)
	for i := range 31 * 24 * 60 {
		host.History.Spans = append(host.History.Spans, history.Span{End: time.Date(2026, 12, 1, 0, i+1, 0, 0, time.UTC), Length: time.Minute})
		for n, s := range host.History.Series {
			requests := float64(200 + (i*7919+n*31)%100 + i/60%24*20)
			s.Set(history.Requests, i, requests)
			s.Set(history.ReadBytes, i, requests*12000)
			s.Set(history.WriteBytes, i, requests*4000)
			s.Set(history.Wait, i, 2)
		}
	}
	model := limits.New(host, catalog.Embedded())
	b.ReportAllocs()
	for b.Loop() {
		trend.Of(model)
	}
}
