package rules_test

import (
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/azurerules"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
)

// A product that is all zeros gets the platform's defaults, and no advice beyond them.
func TestADatabaseMayGiveNoAdvice(t *testing.T) {
	later := rules.Rule{ID: "later", Check: func(*rules.Audit) {}}
	set := rules.NewSet(app.Rules.IDs(), []rules.Database{{Kind: "newdb", Rules: []rules.Rule{later}}}, []rules.Platform{azurerules.Platform})
	if ids := set.IDs(); ids[0] != app.Rules.IDs()[0] || ids[len(ids)-1] != later.ID {
		t.Errorf("the order is %v", ids)
	}
	f := ruletest.New(t, "E64s_v3").Mount("/newdb/data", "newdb-data", "3xP30", azurevm.CacheReadWrite, 8)
	found := map[string]rules.Finding{}
	for _, finding := range set.Judge(limits.New(f.Host, catalog.Embedded())) {
		found[finding.Rule.ID] = finding
	}
	if finding, judged := found["stripe-size"]; judged {
		t.Errorf("a stripe size is advised: %+v", finding)
	}
	if caching := found["disk-caching"]; caching.Status != rules.Fail || caching.Want != "None" {
		t.Errorf("disk-caching is %s and wants %s", caching.Status, caching.Want)
	}
	ruletest.InOrder(t, ruletest.Script(found["disk-caching"]), "Stop the database and all else", "umount /newdb/data")
}
