package collect_test

import (
	"math"
	"slices"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

func tuningOf(m *collecttest.Machine) *stack.Tuning {
	return collect.Linux(m, collect.Options{Vendors: app.Collectors}).Host.Tuning
}

func TestTuningIsRead(t *testing.T) {
	m := collecttest.AzureVM("sdb", "sdc")
	m.Set(probe.Attribute, "/proc/sys/fs/aio-max-nr", "18446744073709551615")
	m.Set(probe.Attribute, "/proc/sys/fs/file-max", "many")
	m.Set(probe.Attribute, collecttest.Block+"sdb/queue/scheduler", "none [mq-deadline] bfq")
	m.Set(probe.Attribute, collecttest.Block+"sdc/queue/scheduler", "none")
	m.Set(probe.Attribute, collecttest.Block+"sda1/start", "63")
	tuning := tuningOf(m)
	if got := tuning.Settings["fs.aio-max-nr"].Value; !slices.Equal(got, []uint64{math.MaxUint64}) {
		t.Errorf("fs.aio-max-nr is %v", got)
	}
	if garbled, absent := tuning.Settings["fs.file-max"], tuning.Settings["vm.pagecache_limit_mb"]; garbled.Known || !absent.Known || absent.Value != nil {
		t.Errorf("a garbled setting is %+v, and an absent one %+v", garbled, absent)
	}
	if !stack.Is(tuning.Schedulers["sdb"], "mq-deadline") || !stack.Is(tuning.Schedulers["sdc"], "none") || tuning.Schedulers["sda"].Known {
		t.Errorf("the schedulers are %v", tuning.Schedulers)
	}
	if !stack.Is(tuning.PartitionStarts["sda1"], 63*512) {
		t.Errorf("the partitions start at %v", tuning.PartitionStarts)
	}
}

func TestSecureBoot(t *testing.T) {
	for state, want := range map[string]stack.Fact[bool]{
		"SecureBoot 1\nSetupMode 0": {Known: true, Value: true}, "SecureBoot 0\nSetupMode 0": {Known: true},
		"SecureBoot 1\nSetupMode 1": {Known: true}, "SecureBoot 1\nMokSBStateRT 1": {Known: true}, "efivars empty": {},
	} {
		m := collecttest.AzureVM()
		m.Set(probe.EFIState, collect.EFIDir, state)
		if got := tuningOf(m).Boot.SecureBoot; got.Known != want.Known || got.Value != want.Value {
			t.Errorf("%q gives %+v", state, got)
		}
	}
	if boot := tuningOf(collecttest.AzureVM()).Boot; !stack.Is(boot.UEFI, false) || !stack.Is(boot.SecureBoot, false) {
		t.Errorf("a host without UEFI gives %+v", boot)
	}
}

func TestTheOldestGRUBCounts(t *testing.T) {
	m := collecttest.AzureVM()
	m.Set(probe.Settings, "/etc/os-release", "ID=\"rhel\"\nVERSION_ID=\"8.1\"")
	m.Set(probe.GRUBPackages, probe.RPMDatabase, "grub2 2.02-87.el8_1\ngrub2-common 2.02-78.el8\ngrub-common 2.02-99.el8")
	if got := tuningOf(m).Boot.GRUB; !stack.Is(got, "2.02-78.el8") {
		t.Errorf("got %+v", got)
	}
}
