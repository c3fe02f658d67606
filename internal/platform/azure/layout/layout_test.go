package layout

import (
	"strings"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

func TestDescribedVolumeHasItsDisksCeiling(t *testing.T) {
	for text, want := range map[string]units.Rate{
		"3xP40":                        {IOPS: 22500, Throughput: 750 * units.MBps},
		"2 X p30":                      {IOPS: 10000, Throughput: 400 * units.MBps},
		"P50":                          {IOPS: 7500, Throughput: 250 * units.MBps},
		"2xPremiumV2:1024GiB:5000:200": {IOPS: 10000, Throughput: 400 * units.MBps},
		"1xultra:1t:20000:300":         {IOPS: 20000, Throughput: 300 * units.MBps},
	} {
		disks, err := ParseDisks(text, catalog.Embedded())
		if err != nil {
			t.Fatal(err)
		}
		host := Host("", Volume{Mount: "/log", Disks: disks[:1]}, Volume{Mount: "/data", Disks: disks, Stripe: 64 * units.KiB})
		if got := limits.New(host, catalog.Embedded()).Ceiling(host.Volume("/data").Device); got.Rate != want || got.Basis != limits.AtMost {
			t.Errorf("%q: got %v", text, got)
		}
		if last := host.Disks[len(host.Disks)-1]; last.LUN.Value != len(disks) {
			t.Errorf("%q: the last disk has LUN %d", text, last.LUN.Value)
		}
	}
}

func TestBadDisks(t *testing.T) {
	for text, want := range map[string]string{
		"": "no set of disks", "3xP41": "no disk tier", "0xP40": "1 to 64", "65xP40": "1 to 64", "1xP40:5": "no disk tier",
		"1xUltra": "needs its size", "1xUltra:1024:5000:200": "with a unit", "1xUltra:1t:NaN:200": "no number of IOPS", "1xUltra:1t:5000:0": "no number of MB/s",
	} {
		if _, err := ParseDisks(text, catalog.Embedded()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWithCaching(t *testing.T) {
	for _, c := range []struct {
		disks      string
		mode, want azurevm.Caching
		refused    bool
	}{
		{"P40", "", "", false}, {"P50", azurevm.CacheReadOnly, azurevm.CacheReadOnly, false}, {"P60", "", azurevm.CacheNone, false},
		{"P60", azurevm.CacheReadOnly, "", true}, {"Ultra:1t:5000:200", azurevm.CacheReadWrite, "", true},
	} {
		disks, _ := ParseDisks(c.disks, catalog.Embedded())
		got, err := WithCaching(disks, c.mode)
		if (err != nil) != c.refused || err == nil && (got[0].Caching != c.want || got[0].Cached() != (c.want == azurevm.CacheReadOnly)) {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}
