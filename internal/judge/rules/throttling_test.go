package rules_test

import (
	"strings"
	"testing"
	"time"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/history"
	"sapwood/internal/platform/azure/catalog"
)

// logAtLimit records a quiet day in ten-minute samples, in the first so many of which the log's disks stand at their IOPS limit.
func logAtLimit(samples int) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) {
		f.History = &history.Timeline{Clock: history.Local}
		for i := range 144 {
			f.History.Spans = append(f.History.Spans, history.Span{End: time.Date(2026, 12, 22, 0, 10*(i+1), 0, 0, time.UTC), Length: 10 * time.Minute})
		}
		for _, disk := range f.DisksOf(f.Volume(ruletest.ASELog)) {
			series := &history.Series{Tie: history.Tie{Device: disk.Name, Whole: true}}
			limit := limits.New(f.Host, catalog.Embedded()).Rate(disk.Attachment.Value).Value.Rate.IOPS
			for i := range f.History.Spans {
				sample := history.Sample{Unsplit: 50, Wait: time.Millisecond}
				if i < samples {
					sample = history.Sample{Unsplit: limit, Wait: 20 * time.Millisecond}
				}
				series.Put(i, sample, false)
			}
			f.History.Series = append(f.History.Series, series)
		}
	}
}

var throttlingCases = []ruletest.Case{
	{Name: "an hour at the limit", Host: ruletest.ASE, Apply: logAtLimit(6), Rule: "throttling", Subject: "mount:" + ruletest.ASELog, Want: rules.Warn},
	{Name: "a quiet day", Host: ruletest.ASE, Apply: logAtLimit(0), Rule: "throttling", Subject: "mount:" + ruletest.ASELog, Want: rules.Pass},
	{Name: "not recorded", Host: ruletest.ASE, Apply: logAtLimit(0), Rule: "throttling", Subject: "mount:" + ruletest.ASEData, Want: rules.Unknown},
	{Name: "no history", Host: ruletest.ASE, Apply: ruletest.Keep, Rule: "throttling", Subject: "mount:" + ruletest.ASELog},
}

func TestThrottling(t *testing.T) {
	ruletest.Verdicts(t, throttlingCases)
	f := ruletest.ASE(t)
	logAtLimit(0)(f)
	if got := strings.Join(f.Finding("throttling", "mount:"+ruletest.ASELog).Details, " "); !strings.Contains(got, "10 min cannot rule out") {
		t.Errorf("a pass on long samples says %q", got)
	}
}
