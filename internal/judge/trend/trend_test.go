package trend_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/trend"
	"sapwood/internal/model/history"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
)

// recorded gives one P30 a load of 8 KiB requests from Tuesday 1 December 2026 on. A negative one is a gap.
func recorded(days int, interval time.Duration, load func(end time.Time) (requests, wait float64)) *stack.Host {
	host, start := hostOf("Standard_E16s_v3", "1xP30"), time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)
	for end := start.Add(interval); !end.After(start.AddDate(0, 0, days)); end = end.Add(interval) {
		if requests, wait := load(end); requests >= 0 {
			sample := history.Sample{Unsplit: units.IOPS(requests), Read: units.Rate{Throughput: units.Throughput(requests * 8192)}, Wait: time.Duration(wait * 1e6)}
			host.History.Series[0].Put(len(host.History.Spans), sample, false)
			host.History.Spans = append(host.History.Spans, history.Span{End: end, Length: interval})
		}
	}
	return host
}

func onAzure(host *stack.Host) *trend.Report { return trend.Of(limits.New(host, catalog.Embedded())) }

func steady(time.Time) (float64, float64) { return 1000, 2 }

func TestDemand(t *testing.T) {
	nightly := func(end time.Time) (float64, float64) {
		if end.Hour() == 2 {
			return 5000, 25
		}
		return 1000, 2
	}
	for name, c := range map[string]struct {
		host              *stack.Host
		need              units.IOPS
		days              int
		less, lowerBounds bool
	}{
		"a month":        {recorded(31, 10*time.Minute, steady), 1500, 31, true, false},
		"no month's end": {recorded(30, 10*time.Minute, steady), 1500, 30, false, false},
		"by the minute":  {recorded(2, time.Minute, steady), 1200, 2, false, false},
		"throttled":      {recorded(31, 10*time.Minute, nightly), 7500, 31, false, true},
	} {
		r := onAzure(c.host)
		for _, demand := range []stack.Fact[trend.Demand]{r.VolumeDemand(&c.host.Volumes[0]), r.DiskDemand(&c.host.Disks[0]), r.VMDemand()} {
			if d := demand.Value; d.Need.IOPS != c.need || d.Days != c.days || d.AllowsLess() != c.less || slices.Contains(d.HeldBy, limits.DiskIOPS) != c.lowerBounds {
				t.Errorf("%s: got %+v", name, d)
			}
		}
	}
	if (*trend.Report)(nil).VMDemand().Known {
		t.Error("a demand is known without a history")
	}
}

func TestSlowerStorageNeedsNoCatalog(t *testing.T) {
	r := trend.OfTimeline(recorded(14, 10*time.Minute, func(end time.Time) (float64, float64) {
		if end.Day() >= 8 {
			return 1000, 6
		}
		return 1000, 2
	}).History)
	if len(r.Changes) != 1 || r.Changes[0].Since.Day() != 8 || r.Changes[0].Cause != trend.Storage || len(r.Episodes) > 0 {
		t.Errorf("got %q, with %d changes", r.Verdict(), len(r.Changes))
	}
}

func TestAGapIsNoLoadAndEndsAnEpisode(t *testing.T) {
	r := onAzure(recorded(14, 10*time.Minute, func(end time.Time) (float64, float64) {
		switch {
		case end.Day() >= 8 && end.Day() <= 12 || end.Day() == 2 && end.Hour() == 4:
			return -1, 0
		case end.Day() == 2 && end.Hour() >= 3 && end.Hour() <= 5:
			return 5000, 25
		}
		return 1000, 2
	}))
	if len(r.Changes) > 0 || len(r.Episodes) != 2 || r.VMDemand().Value.Days != 9 {
		t.Errorf("got %d changes, %d episodes and %d days", len(r.Changes), len(r.Episodes), r.VMDemand().Value.Days)
	}
}

func TestThePlatformsFiguresComeFirst(t *testing.T) {
	// Cache hits make the first hour look like the disk's limit. Only the platform sees the VM's in the third.
	host := recorded(1, time.Minute, func(end time.Time) (float64, float64) {
		if end.Hour() == 1 {
			return 5000, 25
		}
		return 1000, 2
	})
	vm := &history.Series{Device: history.Device{Slot: history.WholeVM}}
	for i, span := range host.History.Spans {
		host.History.Series[0].SetGauge(history.Gauge{Limit: "disk-iops"}, i, 0.4)
		vm.SetGauge(history.Gauge{Limit: "vm-cached-iops"}, i, map[bool]float64{true: 1, false: 0.2}[span.End.Hour() == 3])
	}
	host.History.Series = append(host.History.Series, vm)
	if r := onAzure(host); len(r.Episodes) != 1 || r.Episodes[0].ID != "vm-cached-iops" || !r.Episodes[0].Gauged || r.Episodes[0].Length() != time.Hour {
		t.Errorf("got %q, with %d episodes", r.Verdict(), len(r.Episodes))
	}
}

func TestCacheHitsLeaveADoubt(t *testing.T) {
	for name, c := range map[string]struct {
		caching azurevm.Caching
		wait    float64
		doubts  int
	}{"slow": {azurevm.CacheReadOnly, 14, 1}, "as fast as ever": {azurevm.CacheReadOnly, 2, 0}, "no cache": {azurevm.CacheNone, 14, 0}} {
		// The misses stand at the disk's 5,000 IOPS for three hours a night, and the hits come on top.
		host := recorded(3, 10*time.Minute, func(end time.Time) (float64, float64) {
			if end.Hour() >= 2 && end.Hour() < 5 {
				return 6000 + 45*float64(end.Minute()), c.wait
			}
			return 1000, 2
		})
		cached := layout.Host("Standard_E16s_v3", layout.Volume{Disks: []azurevm.Attachment{{SKU: azurevm.PremiumSSD, Size: units.TiB, Caching: c.caching}}})
		host.Disks[0].Attachment = cached.Disks[0].Attachment
		r := onAzure(host)
		if len(r.Episodes) > 0 || len(r.Doubts) != c.doubts || r.VMDemand().Value.Throttled != (c.doubts > 0) ||
			c.doubts > 0 && (r.Doubts[0].ID != limits.DiskIOPS || !strings.Contains(r.Verdict(), "from 01:50 to 04:50, the load may stand at")) {
			t.Errorf("%s: got %q, with %d episodes and %d doubts", name, r.Verdict(), len(r.Episodes), len(r.Doubts))
		}
	}
}

func TestLatencyIsComparedAcrossARestart(t *testing.T) {
	restart := time.Date(2026, 12, 8, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		after [2][2]float64 // the requests and latency of sdc and sdd
		want  string
	}{
		"the log slows down": {[2][2]float64{{1000, 2}, {100, 3}}, "sdd: since Tuesday 8 December, all day, latency rose from 1 ms to 3 ms"},
		"the names swap":     {[2][2]float64{{100, 1}, {1000, 2}}, "No limit is known"},
	} {
		recording := &history.Recording{Clock: history.Local, Restarts: []time.Time{restart}}
		for end := restart.AddDate(0, 0, -7).Add(time.Hour); end.Before(restart.AddDate(0, 0, 7)); end = end.Add(time.Hour) {
			span, loads := recording.Add(end, time.Hour), [2][2]float64{{1000, 2}, {100, 1}}
			if end.After(restart) {
				loads = c.after
			}
			for i, load := range loads {
				sample := history.Sample{Unsplit: units.IOPS(load[0]), Read: units.Rate{Throughput: units.Throughput(load[0] * 8192)}, Wait: time.Duration(load[1] * 1e6)}
				recording.Of(history.Device{Name: []string{"sdc", "sdd"}[i]}).Put(span, sample, false)
			}
		}
		if got := trend.OfTimeline(history.Join(recording)).Verdict(); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
