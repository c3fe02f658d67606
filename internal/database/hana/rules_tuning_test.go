package hana_test

import (
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/database/hana"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

func revision(version string) func(ruletest.Fixture) {
	return func(f ruletest.Fixture) {
		f.Instances = []*stack.Instance{{Kind: hana.Kind, Name: "AS1", Own: &hana.System{Version: version}}}
	}
}

var cases = []ruletest.Case{
	{"polling", ruletest.TunedHANA, revision("2.00.059.04.1655794895"), "hana-revision", "db:AS1", rules.Warn},
	{"past it", ruletest.TunedHANA, revision("2.00.059.15.1"), "hana-revision", "db:AS1", rules.Pass},

	{"none on Red Hat", ruletest.TunedHANA, func(f ruletest.Fixture) { f.OS.ID = "rhel" }, "tuned-profile", "host", rules.Warn},
	{"no sysstat", ruletest.TunedHANA, func(f ruletest.Fixture) { f.Tuning.IOHistory.Value = false }, "io-history", "host", rules.Info},
	{"small buffers", ruletest.HANAOnNFS, func(f ruletest.Fixture) { f.Set("net.core.rmem_max", 212_992) }, "netapp-settings", "host", rules.Warn},
	{"few slots", ruletest.HANAOnNFS, func(f ruletest.Fixture) { f.Set("nfs:max_session_slots", 64) }, "netapp-settings", "host", rules.Warn},
	{"no NetApp mount", ruletest.TunedHANA, func(f ruletest.Fixture) { f.Set("net.core.rmem_max", 212_992) }, "netapp-settings", "host", ""},
	{"another vendor's NFS", ruletest.HANAOnNFS, func(f ruletest.Fixture) { f.VM = nil }, "netapp-settings", "host", ""},
}

func TestVerdicts(t *testing.T) { ruletest.Verdicts(t, cases) }

func TestFixesAreValid(t *testing.T) { ruletest.ShellsAccept(t, cases) }
