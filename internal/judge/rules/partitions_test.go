package rules_test

import (
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/azurevm"
)

func TestDataVolumePartitionsStandInForAStripe(t *testing.T) {
	const first = "/hana/data/AS1/mnt00001"
	for _, c := range []struct {
		name, second, disk string
		change             func(f ruletest.Fixture, second string)
		count, members     rules.Status
	}{
		{name: "partitions", second: "/hana/data2/AS1/mnt00001", disk: "P30", count: rules.Pass},
		{name: "one is faster", second: "/hana/data2/AS1", disk: "P50", count: rules.Pass, members: rules.Warn},
		{name: "another node", second: "/hana/data/AS1/mnt00002", disk: "P30", count: rules.Warn},
		{name: "a tenant", second: first + "/hdb00003.00003", disk: "P30", count: rules.Warn},
		{name: "another system", second: "/hana/data/HN2/mnt00001", disk: "P30", count: rules.Warn,
			change: func(f ruletest.Fixture, second string) { f.Volume(second).Directories[0].SID = "HN2" }},
		{name: "not in use", second: "/hana/data2/AS1", disk: "P30", count: rules.Warn,
			change: func(f ruletest.Fixture, second string) { f.Volume(second).Directories[0].Empty = true }},
	} {
		f := ruletest.New(t, "M64s").Mount(first, "hana-data", "P30", azurevm.CacheNone, 0).Mount(c.second, "hana-data", c.disk, azurevm.CacheNone, 0)
		if c.change != nil {
			c.change(f, c.second)
		}
		count, members := f.Finding("stripe-count", "mount:"+first), f.Finding("stripe-members", "mount:"+first)
		if count.Status != c.count || members.Status != c.members {
			t.Errorf("%s: stripe-count is %q and stripe-members %q", c.name, count.Status, members.Status)
		}
	}
}
