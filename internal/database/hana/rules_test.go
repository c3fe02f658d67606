package hana_test

import (
	"strings"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/database/hana"
	"sapwood/internal/evidence/dbscript/standin"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/rules"
)

const (
	globalINI = "/usr/sap/HN1/SYS/global/hdb/custom/config/global.ini"
	asSystem  = `update m_database set database_name = 'SYSTEMDB';
		insert into m_databases values ('SYSTEMDB', 'YES'), ('QA', 'YES'), ('OLD', 'NO');`
)

// hanaHost keeps data (3 TiB) and log (1 TiB) where only global.ini tells.
func hanaHost(t *testing.T) ruletest.Recording {
	t.Helper()
	return ruletest.Record(t, "/sybase/AS1", "/db", "sapdata_1", "one", "saplog_1", "two").
		Without(probe.Stat, "/sybase", probe.Absent).WithFiles(globalINI, "/usr/sap/HN1/SYS/exe/hdb").
		With(probe.Entries, "/usr/sap", "dir HN1\ndir hostctrl\nfiles 1").With(probe.Memory, "/proc/meminfo", "MemTotal:  268435456 kB").
		With(hana.ConfigProbe, globalINI, "[persistence]\nbasepath_datavolumes = /db/one\nbasepath_logvolumes = /db/two/\n[fileio]\nmax_parallel_io_requests[data] = 128")
}

func TestSoundHANAStaysQuiet(t *testing.T) {
	got := ruletest.Checked(t, hanaOutput(t, ""))
	got.Quiet()
	for _, rule := range []string{"hana-volume-size", "hana-fileio", "hana-io-latency", "hana-io-throughput", "hana-trigger-ratio", "hana-failed-io"} {
		got.Finds(rule, rules.Pass)
	}
	got.Shows("HANA HN1 2.00.089.00, 256 GiB of memory", "datavolumes /hana/data/HN1",
		"HN1 data reads 3.00 341 - 0.02 0", "HN1 data writes 4.00 256 - 0.30 0", "HN1 log writes 0.80 13 - 0.05 0")
}

func TestHANAFaults(t *testing.T) {
	const io = "update m_volume_io_total_statistics set "
	for _, c := range []struct {
		name, changes, rule string
		status              rules.Status
		phrase              string
	}{
		{"small log", "update m_disks set total_size = 100 << 30 where usage_type = 'LOG'", "hana-volume-size", rules.Warn, "Grow the log volume by 28 GiB"},
		{"log of a large system", "update m_host_resource_utilization set used_physical_memory = 4000 << 30; update m_disks set total_size = 512 << 30 where usage_type = 'LOG';" +
			"update m_disks set total_size = 5000 << 30 where usage_type = 'DATA'", "hana-volume-size", rules.Pass, "log 512 GiB"},
		{"no disks", "delete from m_disks", "hana-volume-size", rules.Unknown, "data and log"},
		{"vendor's setting", "insert into m_inifile_contents values ('global.ini', 'HOST', 'dbhost', 'fileio', 'num_submit_queues', '12')", "hana-fileio", rules.Info, "= 12 (default 1)"},
		{"slow log", io + `total_write_time = 14000000000 where "TYPE" = 'LOG'`, "hana-io-latency", rules.Warn, "7.0 ms for log writes of HN1"},
		{"slow reads", io + "total_read_time = total_read_time * 4", "hana-io-latency", rules.Warn, "12.0 ms for data reads"},
		{"large reads", io + "total_read_time = total_read_time * 4, total_read_size = total_read_size * 16", "hana-io-latency", rules.Pass, ""},
		{"small sample", io + "total_read_time = 9000000, total_write_time = 9000000, total_trigger_async_writes = 5", "hana-io-latency", rules.Unknown, "too little"},
		{"slow writes", io + "total_write_size = total_write_size / 4", "hana-io-throughput", rules.Warn, "64 MiB/s for data writes"},
		{"synchronous", io + `trigger_write_ratio = 0.8 where "TYPE" = 'LOG'`, "hana-trigger-ratio", rules.Warn, "0.80 for log writes"},
		{"failed write", io + `total_failed_writes = 2 where "TYPE" = 'LOG'`, "hana-failed-io", rules.Fail, "2 failed for log writes"},
		{"one small volume is synchronous", io + "trigger_write_ratio = 0.9, total_write_size = 2 << 30, total_write_time = 9000000 where path like '%hdb00002%'",
			"hana-trigger-ratio", rules.Warn, "0.90 for data writes"},
		{"a tiny volume is not judged", io + "trigger_write_ratio = 0.9, total_write_size = 1 << 30 where path like '%hdb00002%'", "hana-trigger-ratio", rules.Pass, "0.10 for data writes"},
		{"wrapped size", io + `total_write_size = -5 where "TYPE" = 'DATA'`, "hana-io-throughput", rules.Unknown, "cannot be reconciled"},
		{"failed backup", io + `total_failed_writes = 3 where "TYPE" = 'DATA_BACKUP'`, "hana-failed-io", rules.Warn, "3 failed for backup writes"},
		{"failures were reset", `drop view m_volume_io_total_statistics_reset;
			create table m_volume_io_total_statistics_reset as select * from m_volume_io_total_statistics;` + io + "total_failed_writes = 2", "hana-failed-io", rules.Pass, "0 failed"},
		{"no view to reset", "drop view m_volume_io_total_statistics_reset;" + io + "total_failed_writes = 2", "hana-failed-io", rules.Fail, "4 failed for data writes"},
		{"no right", "delete from m_volume_io_total_statistics", "hana-failed-io", rules.Unknown, "lacks a right"},
		{"no column", "alter table m_volume_io_total_statistics drop column trigger_read_ratio", "hana-io-latency", rules.Unknown, "* 259: no such column"},
		{"tenant not asked", asSystem, "hana-failed-io", rules.Unknown, "HN1 and QA"},
	} {
		t.Run(c.name, func(t *testing.T) {
			ruletest.Checked(t, hanaOutput(t, c.changes+";")).Finds(c.rule, c.status, c.phrase)
		})
	}
}

func TestGlobalINIGivesRolesAndSizes(t *testing.T) {
	got := ruletest.Checked(t, hanaHost(t).String())
	got.HasRoles("/db/one", "hana-data")
	got.HasRoles("/db/two", "hana-log")
	got.Finds("hana-fileio", rules.Info, "max_parallel_io_requests[data] = 128 (default 64)")
	got.Finds("hana-volume-size", rules.Pass, "data 3 TiB and log 1 TiB")
	got.Finds("hana-io-latency", "")
	ruletest.Checked(t, hanaHost(t).With(probe.Memory, "/proc/meminfo", "MemTotal: 4294967296 kB").String()).Finds("hana-volume-size", rules.Warn, "Grow the data volume by 1 TiB")

	applicationServer := hanaHost(t).Without(probe.Stat, "/usr/sap/HN1/SYS/exe/hdb", probe.Absent)
	if instances := ruletest.Checked(t, applicationServer.String()).Hosts[0].Instances; len(instances) > 0 {
		t.Errorf("an application server has the database %v", instances[0])
	}
	ruletest.Checked(t, "[Persistence]\r\nbasepath_logvolumes='/hana/log/HN1'\r\n").Shows("HANA HN1", "logvolumes /hana/log/HN1")
}

func TestEveryTenantIsAskedOrNamed(t *testing.T) {
	const moved = `update m_volume_io_total_statistics set path = replace(replace(path, '/hana/data/HN1', '/db/one'), '/hana/log/HN1', '/db/two');
		update m_inifile_contents set "VALUE" = replace(replace("VALUE", '/hana/data/HN1', '/db/one'), '/hana/log/HN1', '/db/two');`
	system := hanaOutput(t, moved+asSystem)
	tenant := hanaOutput(t, moved+"update m_volume_io_total_statistics set total_write_size = total_write_size / 4;")
	host := hanaHost(t).With(probe.DatabaseScript, "hana HN1", system).With(probe.DatabaseScript, "hana HN1 HN1", tenant)
	host.Put(probe.DatabaseScript, "hana HN1 QA", probe.Reply{Err: &probe.Error{Failure: probe.Failed, Detail: "* 10: authentication failed"}})
	got := ruletest.Checked(t, host.String())
	got.Finds("hana-io-throughput", rules.Warn, "64 MiB/s for data writes of HN1", "11% of the ceiling of /db/one, which is 572 MiB/s (disk-throughput)")
	got.Finds("hana-failed-io", rules.Unknown, "QA")
	got.Shows("SYSTEMDB data writes 4.00 256 572", "HN1 data writes 4.00 64 572",
		"Tenant QA of HANA HN1 was skipped: * 10: authentication failed", "Tenant OLD of HANA HN1 was skipped: it is stopped")

	got = ruletest.Checked(t, host.With(probe.DatabaseScript, "hana HN1 QA", system).String())
	got.Shows("Tenant QA of HANA HN1 was skipped: its stored login leads to another database")

	// Saved outputs join likewise, in one file or several, and one given twice counts once.
	got = ruletest.Checked(t, system+tenant, strings.Replace(tenant, "|HN1|HN1|", "|HN1|QA|", 1), tenant)
	got.Finds("hana-failed-io", rules.Pass)
	if flows := len(hana.Of(got.Instance()).IO.Value); flows != 6 {
		t.Errorf("%d rows of I/O, want data and log of three databases", flows)
	}
}

func hanaOutput(t *testing.T, changes string) string {
	t.Helper()
	return string(standin.Run(t, hana.Script, standin.Catalog{Tables: ruletest.Content(t, "testdata/hana.sql") + changes, Rewrite: []string{"sys.", ""}}))
}
