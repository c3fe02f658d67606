package ase_test

import (
	"regexp"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/database/ase"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/dbscript"
	"sapwood/internal/evidence/dbscript/standin"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

func TestSoundASEStaysQuiet(t *testing.T) {
	output := aseOutput(t, "")
	for name, inputs := range map[string][]string{
		"alone":           {output},
		"beside evidence": {ruletest.Record(t).String(), output},
		"within evidence": {ruletest.Record(t).With(probe.DatabaseScript, "ase AS1", output).String()},
	} {
		t.Run(name, func(t *testing.T) {
			got := ruletest.Checked(t, inputs...)
			got.Quiet()
			if len(got.Hosts) != 1 || len(got.Hosts[0].Instances) != 1 || got.Hosts[0].Name != "dbhost" {
				t.Fatalf("want one host with one instance:\n%s", got.Text)
			}
			for _, rule := range []string{"ase-device-separation", "ase-device-sync", "ase-autogrow", "ase-io-settings", "ase-device-latency", "ase-empty-partitions"} {
				got.Finds(rule, rules.Pass)
			}
			got.Finds("hadr-drift", "")
			got.Shows("ASE AS1 16.0 SP03 PL08, pages of 16 KiB", "/sybase/AS1/sapdata_1 AS1_data_001 200 GiB data directio 3.5 ms",
				"/sybase/AS1/saplog_1 AS1_log_001 40 GiB log directio 2.0 ms", "8 GiB temp cached", "master 400 MiB system dsync -", "8 GiB of sysusages are holes")
			if log := ase.Of(got.Instance()).LogSizes("AS1").Value["AS1"]; log != 32*units.GiB {
				t.Errorf("the log has %s, want 32 GiB without its hole", log)
			}
			if mount := ase.Of(got.Instance()).Devices.Value[2].Mount; name != "alone" && mount != "/sybase/AS1/saplog_1" {
				t.Errorf("the log device is on %q", mount)
			}
		})
	}
}

func TestEmptyPartitionsAreRanked(t *testing.T) {
	got := ruletest.Checked(t, aseOutput(t, `insert into made values
		(101, '/BIC/FSMALL', 3, 0, 9, 3), (102, '/BIC/FA_NAME_OF_MORE_THAN_20', 4, 1, 1300, 1201), (103, '/BI0/F0TCT_C01', 3, 0, 80, 60),
		(104, '/BIC/ESALES', 3, 0, 500, 500), (105, '/BIC/FSALES', 4, 0, 5, 0);
		insert into AS1_systabstats select id, 0, partitionid, 0 from AS1_systabstats where id = 102 and indid = 1;`))
	got.Finds("ase-empty-partitions", rules.Warn, "1,264 empty partitions in 3 of 5 fact tables, about 1,261 droppable", "SAP_DROP_EMPTY_FPARTITIONS")
	got.Shows("/BIC/FA_NAME_OF_MORE_THAN_20 1,300 1,201 1,200 AS1.SAPBW1", "/BI0/F0TCT_C01 80 60 59 AS1.SAPSR3", "/BIC/FSMALL 9 3 2", "nothing to drop: 2")
}

func TestASEFaults(t *testing.T) {
	for _, c := range []struct {
		name, changes, rule string
		status              rules.Status
		phrase              string
	}{
		{"few empty partitions", "insert into made values (101, '/BIC/FX', 3, 0, 60, 50)", "ase-empty-partitions", rules.Info, "about 49 droppable"},
		{"no statistics", "delete from AS1_systabstats where partitionid > 20", "ase-empty-partitions", rules.Unknown, "10 partitions"},
		{"no BW", "delete from AS1_sysobjects", "ase-empty-partitions", "", ""},
		{"mixed segments", "update sysusages set segmap = 7 where vdevno = 1", "ase-device-separation", rules.Fail, "share AS1_data_001"},
		{"log fragment on the data device", "insert into sysusages values (4, 4, 1, 256, 1)", "ase-device-separation", rules.Fail, "sp_logdevice"},
		{"user segment", "update sysusages set segmap = 11 where vdevno = 1", "ase-device-separation", rules.Pass, ""},
		{"hole with a device's number", "insert into sysusages values (4, 0, 1, 256, 2)", "ase-device-separation", rules.Pass, ""},
		{"one directory", "update sysdevices set phyname = '/sybase/AS1/sapdata_1/log.dat' where vdevno = 2", "ase-device-separation", rules.Warn, "AS1_log_001 lies beside data"},
		{"cached log", "update sysdevices set status2 = null, name = 'it''s' || char(27) where vdevno = 2", "ase-device-sync", rules.Warn, "sp_deviceattr 'it''s"},
		{"raw log", "update sysdevices set status2 = 0, phyname = '/dev/raw/raw1' where vdevno = 2", "ase-device-sync", rules.Pass, ""},
		{"expansion", "insert into AS1_systhresholds values (1, 'sp_dbxt_extend_db')", "ase-autogrow", rules.Info, "AS1 default"},
		{"expansion under HADR", "insert into AS1_systhresholds values (2, 'sp_dbxt_extend_db'); update globals set hadr_mode = 0", "ase-autogrow", rules.Warn, "'AS1', 'logsegment'"},
		{"synchronous", "update syscurconfigs set value = 0 where config = 150", "ase-io-settings", rules.Fail, "sp_configure 'allow sql server async i/o', 1"},
		{"few slots", "update syscurconfigs set value = 1024 where config = 152", "ase-io-settings", rules.Info, "is 1024"},
		{"slow device", "update monIOQueue set IOTime = IOs * 24 where IOType = 'User Log'", "ase-device-latency", rules.Warn, "24.0 ms on AS1_log_001"},
		{"idle", "update monIOQueue set IOs = 5", "ase-device-latency", rules.Unknown, "enough I/Os"},
		{"wrapped", "update monIOQueue set IOTime = -5 where IOType = 'User Log'", "ase-device-latency", rules.Unknown, "wrapped"},
		{"no right", "drop table monIOQueue", "ase-device-latency", rules.Unknown, "Msg 208, Level 16, State 1: no such table: monIOQueue"},
		{"no column", "alter table sysdevices drop column status2", "ase-device-sync", rules.Unknown, "no such column: status2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := ruletest.Checked(t, aseOutput(t, c.changes+";"))
			got.Finds(c.rule, c.status, c.phrase)
			if c.rule != "ase-io-settings" {
				got.Finds("ase-io-settings", rules.Pass)
			}
		})
	}
}

func TestLatencyOfTheSampleHoldsAcrossAWrap(t *testing.T) {
	server := aseCatalog(t, "update monIOQueue set IOTime = 2147473648 where IOType = 'User Data';")
	server.DuringPause = "update monIOQueue set IOs = IOs + 2000, IOTime = IOTime + 30000 - 4294967296 where IOType = 'User Data'"
	ruletest.Checked(t, ruletest.Record(t).String(), string(standin.Run(t, ase.Script, server))).
		Finds("ase-device-latency", rules.Warn, "15.0 ms on AS1_data_001", "The ceiling of /sybase/AS1/sapdata_1 is 15,000 IOPS")
}

func TestOnlyOpenUserDatabasesAreVisited(t *testing.T) {
	choice := regexp.MustCompile(`(?s)min\(name\) (from master.*?)\nwhile`).FindStringSubmatch(ase.Script.String())[1]
	script := ase.Script
	script.Sections = []dbscript.Section{{Name: "visited", Columns: []dbscript.Column{dbscript.Text("name", "name")}, From: choice}}
	output := standin.Run(t, script, aseCatalog(t, "insert into sysdatabases values (6, 'offline', 0, 16, 0), (7, 'loading', 32, 0, 0), (8, 'saptools', 8, 0, 0);"))
	if rows := regexp.MustCompile(`row\|(\w+)`).FindAllString(string(output), -1); strings.Join(rows, " ") != "row|AS1 row|saptools" {
		t.Errorf("visited %v", rows)
	}
}

func TestDevicesGiveRoles(t *testing.T) {
	const data, log, temp = "/sybase/AS1/sapdata_1", "/sybase/AS1/saplog_1", "/sybase/AS1/saptemp"
	moved := func(to string) string {
		return aseOutput(t, "update sysdevices set phyname = '"+to+"' where vdevno = 2;")
	}

	got := ruletest.Checked(t, ruletest.Record(t).String(), moved(data+"/log.dat"))
	got.HasRoles(data, "ase-data", "ase-log")
	got.Finds("volume-separation", rules.Fail)

	logInTemp := aseOutput(t, "delete from sysdevices where vdevno = 3; update sysdevices set phyname = '"+temp+"/log.dat' where vdevno = 2;")
	ruletest.Checked(t, ruletest.Record(t).String(), logInTemp).HasRoles(temp, "ase-log")
	configured := collect.Options{Vendors: app.Collectors, Roles: map[string]stack.Role{temp: "ase-temp"}}
	ruletest.CheckedWith(t, configured, ruletest.Record(t).String(), logInTemp).HasRoles(temp, "ase-temp")

	// Saved output cannot show that /db is a link, so the OS disk is not blamed.
	ruletest.Checked(t, ruletest.Record(t).String(), moved("/db/log.dat")).HasRoles("/", stack.RoleOS)
	live := ruletest.Record(t).With(probe.DatabaseScript, "ase AS1", moved("/db/log.dat")).WithFiles("/db/log.dat", data+"/log.dat")
	ruletest.Checked(t, live.String()).HasRoles("/", stack.RoleOS, "ase-log")
	got = ruletest.Checked(t, live.With(probe.Stat, "/db", "link "+data).String())
	got.HasRoles(data, "ase-data", "ase-log")
	got.HasRoles(log, "ase-log")
}

func TestOutputCutAnywhereGivesNoWrongVerdict(t *testing.T) {
	output := aseOutput(t, "insert into made values (101, '/BIC/FX', 3, 0, 300, 200); update sysdevices set status2 = 0 where vdevno = 2;")
	whole := map[string]rules.Status{}
	for _, finding := range ruletest.Checked(t, output).Hosts[0].Findings {
		whole[finding.Rule.ID] = finding.Status
	}
	firstRow := strings.Index(output, "\n")
	for end := firstRow; end < len(output)-2; end += 7 {
		got := ruletest.Checked(t, output[:end])
		if !strings.Contains(strings.Join(got.Instance().Gaps, " "), "cut short") {
			t.Fatalf("cut at %d, nothing says so:\n%s", end, got.Text)
		}
		for _, finding := range got.Hosts[0].Findings {
			if finding.Status != rules.Unknown && finding.Status != whole[finding.Rule.ID] {
				t.Fatalf("cut at %d, %s is %s:\n%s", end, finding.Rule.ID, finding.Status, got.Text)
			}
		}
	}
	ruletest.Checked(t, cutBefore(output, "SW1|end|partitions")).Finds("ase-empty-partitions", rules.Warn, "199 droppable", "There may be more")
	if _, err := app.Reader.Read([]byte(output[:firstRow-5]), collect.Options{Vendors: app.Collectors}); err == nil || !strings.Contains(err.Error(), "first row") {
		t.Errorf("a cut first row gives %v", err)
	}
}

func cutBefore(text, phrase string) string {
	start, _, _ := strings.Cut(text, phrase)
	return start
}

func sample(t *testing.T, name string) string {
	t.Helper()
	return ruletest.Content(t, testenv.Shared(t, name))
}

func TestSavedSessions(t *testing.T) {
	devices, sysmon := sample(t, "corpus/ase/sp_helpdevice.txt"), sample(t, "corpus/ase/sp_sysmon-disk.txt")
	got := ruletest.Checked(t, devices)
	got.Finds("ase-device-sync", rules.Pass)
	got.Finds("ase-device-separation", rules.Unknown)
	got.Shows("master 60 MiB system dsync", "mh_one_device1 20.5 MiB - directio")
	if count := len(ase.Of(got.Instance()).Devices.Value); count != 12 {
		t.Errorf("%d devices, want 12 without the tapes", count)
	}
	ruletest.Checked(t, strings.Replace(devices, "directio on", "directio off", 1)).Finds("ase-device-sync", rules.Fail, "mh_one_device1")
	ruletest.Checked(t, devices[:len(devices)/2]).Finds("ase-device-sync", rules.Unknown, "cut short")

	got = ruletest.Checked(t, sysmon)
	got.Finds("ase-delayed-io", rules.Pass)
	got.Finds("ase-io-settings", rules.Warn, "20,608 of 20,608")
	got.Shows("demodb_01_log - - - - 416")
	delayed := regexp.MustCompile(`(Structures +n/a +n/a +)0`).ReplaceAllString(sysmon, "${1}1234")
	ruletest.Checked(t, delayed, aseOutput(t, "")).Finds("ase-delayed-io", rules.Warn, "1,234 by disk i/o structures", "'disk i/o structures', 16384")
	ruletest.Checked(t, cutBefore(sysmon, "Engine Config")).Finds("ase-delayed-io", rules.Unknown)

	if value := ase.Of(ruletest.Checked(t, sample(t, "corpus/ase/sp_configure.txt")).Instance()).Settings.Value["number of devices"]; value != 15 {
		t.Errorf("number of devices is %d, want the later value, 15", value)
	}
}

func TestOversizedInputIsRefused(t *testing.T) {
	const head = "SW1|begin|ase|devices|~\nSW1|section|devices|number,low,high,status,status2,name,path|~\n"
	const row = "SW1|row|1|0|9|2|1|a|/a|~\n"
	for _, text := range []string{head + strings.Repeat(row, 2001), head + strings.Repeat(row, 25001), "[sssd]\n" + strings.Repeat("# a comment of some length\n", 700000)} {
		if _, err := app.Reader.Read([]byte(text), collect.Options{Vendors: app.Collectors}); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%d bytes give %v", len(text), err)
		}
	}
}

func aseCatalog(t *testing.T, changes string) standin.Catalog {
	t.Helper()
	global := func(name string) string { return "(select " + name + " from globals)" }
	return standin.Catalog{
		Tables: ruletest.Content(t, "testdata/ase.sql") + changes, Databases: []string{"AS1"},
		Rewrite: []string{
			"master..", "", "AS1..", "AS1_", "asehostname()", global("host"), "@@servername", global("servername"),
			"@@maxpagesize", global("page_bytes"), "@@version", global("version"), "@@hadr_mode", global("hadr_mode"),
		},
	}
}

// aseOutput runs the script on the sound server, after some SQL has changed it.
func aseOutput(t *testing.T, changes string) string {
	t.Helper()
	return string(standin.Run(t, ase.Script, aseCatalog(t, changes)))
}
