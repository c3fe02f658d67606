package ase_test

import (
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/rules"
)

// node records a host whose queue has a volume of 64 GiB.
func node(t *testing.T, name, changes string, replace ...string) string {
	t.Helper()
	output := aseOutput(t, "update globals set hadr_mode = 1, host = '"+name+"'; delete from sysdevices where vdevno = 3;"+changes)
	host := ruletest.Record(t, append(replace, "dbhost", name, "saptemp", "repdata")...)
	// Another identity, so that the copies are not taken for one machine.
	host.With(probe.Attribute, "/sys/class/dmi/id/product_uuid", name)
	return host.With(probe.DatabaseScript, "ase AS1", output).String()
}

func TestEqualNodesPass(t *testing.T) {
	standby := "update globals set hadr_mode = 0; update syscurconfigs set value = 0 where config = 154; delete from sysusages where vdevno < 0;"
	got := ruletest.Checked(t, node(t, "one", ""), node(t, "two", standby), node(t, "three", standby))
	if peers := got.Finds("hadr-drift", rules.Pass).Peers; !slices.Equal(peers, []string{"three", "two"}) {
		t.Errorf("peers %v", peers)
	}
	got.Finds("hadr-log-size", rules.Pass, "log 32 GiB on one", "queue volume 64 GiB on one")
}

func TestDriftIsNamedOnEachNode(t *testing.T) {
	got := ruletest.Checked(t, node(t, "one", ""), node(t, "two", ""), node(t, "three", `
		update sysdevices set high = high + 51200 where vdevno = 1;
		insert into sysdevices values (9, 'AS1_log_002', '/sybase/AS1/saplog_1/2.dat', 0, 524287, 0, 2, 1);
		insert into sysusages values (4, 4, 1, 65536, 9);
		update syscurconfigs set value = 25000000 where config = 153;`, "Standard_E64s_v3", "Standard_E32s_v3", "ReadOnly", "None"))
	first := got.Finds("hadr-drift", rules.Warn,
		"Device AS1_data_001: 200 GiB (directio) on one and two; 204,900 MiB (directio) on three.",
		"Device AS1_log_002: missing on one and two; 1 GiB (directio) on three.",
		"Log of AS1: 32 GiB on one and two; 33 GiB on three.",
		"Setting 'max memory': 50000000 on one and two; 25000000 on three.",
		"VM size: Standard_E64s_v3 on one and two; Standard_E32s_v3 on three.",
		"with cache None on three", "disk resize")
	got.Finds("hadr-log-size", rules.Warn, "Bring each smaller log to 33 GiB")
	got.Hosts = got.Hosts[2:]
	if last := got.Finds("hadr-drift", rules.Warn); !slices.Equal(first.Details, last.Details) || !slices.Equal(last.Peers, []string{"one", "two"}) {
		t.Errorf("the last node has another finding: %v", last)
	}
}

func TestQueueMustExceedTheLog(t *testing.T) {
	const logOf64GiB = "update sysusages set size = size * 2 where vdevno = 2;"
	ruletest.Checked(t, node(t, "one", logOf64GiB), node(t, "two", logOf64GiB)).Finds("hadr-log-size", rules.Fail, "On two, grow the volume of repdata beyond 64 GiB")
}

func TestWhatIsNotSeenOfAGroupIsUnknown(t *testing.T) {
	ruletest.Checked(t, node(t, "one", "")).Finds("hadr-drift", rules.Unknown, "another node")
	got := ruletest.Checked(t, node(t, "one", ""), node(t, "two", "drop table sysusages;"))
	got.Finds("hadr-drift", rules.Unknown, "database sizes of two")
	got.Finds("hadr-log-size", rules.Unknown, "the log's size on two")

	ruletest.Checked(t, node(t, "one", ""), node(t, "two", "", "storageProfile", "other")).Finds("hadr-drift", rules.Unknown, "storage of two")

	copyOfSystem := aseOutput(t, "update globals set host = 'sandbox'; update sysdevices set high = 9999;")
	ruletest.Checked(t, node(t, "one", ""), node(t, "two", ""), copyOfSystem).Finds("hadr-drift", rules.Pass)

	saved := func(host, changes string) string {
		return aseOutput(t, "update globals set hadr_mode = 1, host = '"+host+"'"+changes+";")
	}
	ruletest.Checked(t, saved("one", ""), saved("two", "")).Finds("hadr-drift", rules.Unknown, "storage of one and two")
	ruletest.Checked(t, saved("one", ""), saved("two", ", page_bytes = 4096")).Finds("hadr-drift", rules.Fail, "Page size")
}

func TestHADRState(t *testing.T) {
	healthy := ruletest.Content(t, "testdata/sap_status.txt")
	got := ruletest.Checked(t, healthy)
	got.Quiet()
	got.Finds("hadr-state", rules.Pass, "primary North, 2 active paths")
	got.Shows("North.South.AS1 Active 412 ms", "South.North.AS1 Suspended, as a standby's is")
	for _, c := range []struct {
		old, now string
		status   rules.Status
		phrase   string
	}{
		{"AS1     State                      Active   ", "AS1     State                      Suspended", rules.Fail, "North.South.AS1 is Suspended"},
		{"AS1     State                      Active ", "AS1     State                      Defined", rules.Warn, "is Defined"},
		{"State      Synchronous ", "State      Asynchronous", rules.Warn, "set to Synchronous but runs Asynchronous"},
		{"Standby : Inactive", "Primary : Active  ", rules.Fail, "both active primaries"},
		{"Primary : Active  ", "Primary : Inactive", rules.Fail, "no site"},
		{"(19 rows affected)", "", rules.Unknown, "cut short"},
	} {
		ruletest.Checked(t, strings.Replace(healthy, c.old, c.now, 1)).Finds("hadr-state", c.status, c.phrase)
	}
	for end := strings.Index(healthy, "Synchronization Mode"); end < strings.Index(healthy, "(19"); end += 3 {
		ruletest.Checked(t, healthy[:end]).Quiet()
	}
}

func TestPublishedStandbyIsNoFault(t *testing.T) {
	got := ruletest.Checked(t, sample(t, "corpus/ase/sap_status-path.txt"))
	got.Quiet()
	got.Shows("London companionnode Standby Synchronous Inactive", "Toronto primarynode Primary Synchronous Synchronous", "London.Toronto.DEM Suspended")
}
