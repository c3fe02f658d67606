package maxdb_test

import (
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/azurevm"
)

const data, log = "/sapdb/AS1/sapdata", "/sapdb/AS1/saplog"

// host has data on LUN 0, and a log with odd stripes on LUNs 1 and 2.
func host(t testing.TB) ruletest.Fixture {
	return ruletest.New(t, "E32ds_v5").Mount(data, "maxdb-data", "P30", azurevm.CacheReadOnly, 0).
		Mount(log, "maxdb-log", "2xP10", azurevm.CacheNone, 4096).Tuned()
}

var cases = []ruletest.Case{
	{"a read cache under data", host, ruletest.Keep, "disk-caching", "lun:0", rules.Pass},
	{"uncached data", host, func(f ruletest.Fixture) { f.Cache(0, azurevm.CacheNone) }, "disk-caching", "lun:0", rules.Warn},
	{"data on one disk", host, ruletest.Keep, "stripe-count", "mount:" + data, rules.Pass},
	{"no advice", host, ruletest.Keep, "stripe-size", "mount:" + log, ""},
	{"no advice", host, ruletest.Keep, "os-support", "host", ""},
}

func TestVerdicts(t *testing.T) { ruletest.Verdicts(t, cases) }

func TestTheHostAgentStopsIt(t *testing.T) {
	f := host(t)
	f.Cache(1, azurevm.CacheReadWrite)
	ruletest.InOrder(t, ruletest.Script(f.Finding("disk-caching", "lun:1")),
		"StopDatabase -dbname AS1 -dbtype ada", "StartDatabase -dbname AS1 -dbtype ada")
}
