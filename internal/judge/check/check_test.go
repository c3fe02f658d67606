package check_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/config"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

var today = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func cachedLog(t *testing.T) []*stack.Host {
	return []*stack.Host{ruletest.New(t, "E32ds_v5").Mount(ruletest.ASELog, "ase-log", "2xP30", azurevm.CacheReadWrite, 32).Host}
}

func TestAWaiverHoldsThroughItsLastDay(t *testing.T) {
	for days, want := range map[int]rules.Status{0: rules.Waived, -1: rules.Fail} {
		waiver := config.Waiver{Rule: "disk-caching", Host: "DBHOST", Subject: "lun:0", Until: today.AddDate(0, 0, days)}
		result := check.Run(cachedLog(t), catalog.Embedded(), app.Rules, []config.Waiver{waiver}, today)
		got := map[string]rules.Status{}
		for _, finding := range result.Hosts[0].Findings {
			if finding.Rule.ID == waiver.Rule {
				got[finding.Subject] = finding.Status
			}
		}
		if got["lun:0"] != want || got["lun:1"] != rules.Fail || strings.Contains(strings.Join(result.Notes, ""), "expired") != (days < 0) {
			t.Errorf("%d days left: got %v and %q", days, got, result.Notes)
		}
	}
}

func TestOnlyAPlatformWithMetersGivesACeiling(t *testing.T) {
	for want, figures := range map[units.IOPS]limits.Platforms{10_000: {catalog.Embedded()}, 0: {}} {
		result := check.Run(cachedLog(t), figures, rules.Set{}, nil, today)
		host := result.Hosts[0]
		if got := host.Ceilings[host.Volume(ruletest.ASELog)].Alone; got.IOPS != want || (result.PriceBasis == "") != (want == 0) {
			t.Errorf("got %+v and %q, want %s", got, result.PriceBasis, want)
		}
	}
}

func TestUnattachedDisksAreAddedUp(t *testing.T) {
	var result check.Result
	p30 := azurevm.Attachment{SKU: azurevm.PremiumSSD, Size: units.TiB}
	one, _ := catalog.Embedded().TierPrice("P30", string(azurevm.PremiumSSD))
	result.PriceUnattached([]stack.Attachment{p30.Listed(), {}, p30.Listed()}, limits.Platforms{catalog.Embedded()})
	if got := result.Unattached; len(got) != 3 || one.Amount == 0 || got[1].Price.Value != one || got[2].Price.Known {
		t.Errorf("got %v, want two at %v, and one without a price", got, one)
	}
}

func TestNoTwoLabelsReadAlike(t *testing.T) {
	var hosts []check.Host
	for _, name := range []string{"db", "DB", "app", ""} {
		hosts = append(hosts, check.Host{Host: &stack.Host{Name: name}})
	}
	if got, want := check.Labels(hosts), []string{"db #1", "DB #2", "app", "unnamed host"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
