package oracle_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/database/oracle"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure"
	"sapwood/internal/platform/azure/catalog"
)

func TestSoundOraclePassesSavedAndCollected(t *testing.T) {
	output := oracleOutput(t)
	queried := oracleMachine()
	queried.Set(probe.DatabaseScript, probe.ScriptArgument("oracle", "PR1", ""), string(output))
	for _, j := range []judgedOracle{judgeOracle(t, oracleMachine(), output), judgeOracle(t, queried)} {
		j.wants("commit-time", rules.Pass, "db:PR1", "2 ms on average over 100,000 waits, 2% of database time", "10 days")
		j.wants("redo-mirror", rules.Pass, "2 groups")
		j.wants("log-switch-rate", rules.Pass, "2 in the busiest hour")
		for _, rule := range []string{"block-read-time", "redo-block-size", "filesystemio-options"} {
			j.wants(rule, rules.Pass)
		}
		instance := j.host.Instances[0]
		if period := oracle.Of(instance).Period(); len(instance.Gaps) > 0 || period.Load.IOPS != 150 || period.Redo.Throughput != units.MiBps {
			t.Errorf("gaps %q, period %+v", instance.Gaps, period)
		}
	}
}

func TestPastedScriptOutput(t *testing.T) {
	pasted := bytes.ReplaceAll(oracleOutput(t), []byte("log file"), []byte("\x1b[1mlog\u00a0file\x1b[0m"))
	judgeOracle(t, nil, pasted).wants("commit-time", rules.Pass, "The redo write takes 1.5 ms")
}

func TestCommitTimeNamesTheRightCause(t *testing.T) {
	commit := func(ms float64) string { return oracleWait("log file sync", 100000, ms) }
	write := func(ms float64) string { return oracleWait("log file parallel write", 90000, ms) }
	const notStorage, pointed = "Storage is not the cause", ", which this input points to"
	for name, c := range map[string]struct {
		changes []string
		status  rules.Status
		phrases []string
	}{
		"at the limit": {[]string{commit(15), write(12)}, rules.Pass, nil},
		"slow writes":  {[]string{commit(33), write(28)}, rules.Warn, []string{"33% of database time", "the rest 5 ms", "look at the storage", "!vmstat"}},
		"both":         {[]string{commit(90), write(20)}, rules.Warn, []string{"slow as well", "vmstat", "sapwood watch", "!" + notStorage}},
		"few waits":    {[]string{oracleWait("log file sync", 99, 400)}, rules.Info, []string{"Under 100 waits", "!# 1."}},
		"no commits":   {[]string{"delete from v$system_event"}, rules.Info, []string{"no session waited"}},
		"fast anyway":  {[]string{commit(0.9), write(0.1)}, rules.Pass, nil},
		"no clue":      {[]string{commit(9), write(1)}, rules.Warn, []string{notStorage, "none is set up", "!" + pointed, "!sapwood watch"}},
		"CPU": {
			[]string{commit(9), write(1), "update v$osstat set value = 720 where stat_name = 'BUSY_TIME'",
				"insert into v$sysstat values ('redo synch time (usec)', 9e8), ('redo synch time overhead (usec)', 7e8)"},
			rules.Warn, []string{"1. CPU" + pointed, "90% busy", "run again 7 ms after"},
		},
		"polling": {
			[]string{commit(30), write(1), "update v$sysstat set value = 80000 where name = 'redo synch poll writes'",
				"insert into v$sysstat values ('redo synch time (usec)', 9e8), ('redo synch time overhead (usec)', 7e12)"},
			rules.Warn, []string{notStorage, "1. Log writer polling" + pointed, "80% of the commits", "switching to polling", "!run again"},
		},
		"standby": {
			[]string{commit(9), write(1), oracleWait("SYNC Remote Write", 90000, 7)},
			rules.Warn, []string{"1. A synchronous standby" + pointed, "takes 7 ms"},
		},
		"fast standby": {
			[]string{commit(9), write(1), oracleWait("SYNC Remote Write", 90000, 0.5), "update v$archive_dest set status = 'VALID'"},
			rules.Warn, []string{"!" + pointed},
		},
	} {
		t.Run(name, func(t *testing.T) {
			judgeOracle(t, nil, oracleOutput(t, c.changes...)).wants("commit-time", c.status, c.phrases...)
		})
	}
}

func TestAFilesTimeClearsNoSlowPeriod(t *testing.T) {
	slow := oracleOutput(t, oracleWait("log file sync", 5000, 33))
	judgeOracle(t, nil, oracleOutput(t), slow).wants("commit-time", rules.Warn, "33 ms on average", "Also read: 2 ms")
	judgeOracle(t, nil, oracleOutput(t, oracleWait("log file sync", 3, 1)), slow).wants("commit-time", rules.Warn, "33 ms")
}

func TestRedoMirrors(t *testing.T) {
	oneDisk := oracleOutput(t, "update v$logfile set member = '/oracle/PR1/mirrlogB/m2.dbf' where member like '%g11m2%'")
	judgeOracle(t, oracleMachine(), oneDisk).wants("redo-mirror", rules.Fail, "group 1 has its members on LUN 1 (sdc)", "TO GROUP 1;", "!group 2")
	judgeOracle(t, nil, oneDisk).wants("redo-mirror", rules.Unknown)
	judgeOracle(t, nil, oracleOutput(t, "update v$logfile set member = '/oracle/PR1/origlogA/m2.dbf' where member like '%g11m2%'")).
		wants("redo-mirror", rules.Fail, "one directory")
	judgeOracle(t, nil, oracleOutput(t, "delete from v$logfile where member like '%mirrlog%'")).wants("redo-mirror", rules.Warn, "group 2 has one member")

	linked := oracleMachine()
	linked.Link("/oracle/PR1/mirrlogC", "/oracle/PR1/origlogA/mirror")
	linked.Files("/oracle/PR1/origlogA/mirror/m2.dbf")
	judgeOracle(t, linked, oracleOutput(t, "update v$logfile set member = '/oracle/PR1/mirrlogC/m2.dbf' where member like '%g11m2%'")).
		wants("redo-mirror", rules.Fail, "the one file system /oracle/PR1/origlogA")
}

func TestOraclesFilesGiveRolesButNeverToTheRootByGuess(t *testing.T) {
	m := oracleMachine()
	m.Mount("/u02", m.LV("vg-u02", "linear sdb 0"))
	j := judgeOracle(t, m, oracleOutput(t, "insert into v$datafile values ('/u02/oradata/a.dbf'), ('/unseen/link/b.dbf')"))
	if j.host.Volume("/u02").Role() != "oracle-data" || j.host.Volume("/").Holds(stack.Data) {
		t.Errorf("%+v", j.host.Volumes)
	}
}

func TestLogSwitches(t *testing.T) {
	burst := func(switches string) []byte {
		return oracleOutput(t, "with recursive n(i) as (select 1 union all select i + 1 from n where i < "+switches+") "+
			"insert into v$log_history select 1, 95 + i * 30 / 86400.0 from n")
	}
	judgeOracle(t, nil, burst("6")).wants("log-switch-rate", rules.Info, "6 in the busiest hour")
	judgeOracle(t, nil, burst("40")).wants("log-switch-rate", rules.Warn, "up to 39", "2 GiB in place of 200 MiB")
}

func TestIOOptionsFollowTheSectorSize(t *testing.T) {
	asynch := oracleOutput(t, "update v$parameter set value = 'ASYNCH' where name = 'filesystemio_options'")
	native := oracleMachine()
	native.Set(probe.Attribute, collecttest.Block+"sdd/queue/logical_block_size", "4096")
	judgeOracle(t, oracleMachine(), asynch).wants("filesystemio-options", rules.Warn, "= SETALL SCOPE")
	judgeOracle(t, native, asynch).wants("filesystemio-options", rules.Pass)
	judgeOracle(t, nil, asynch).wants("filesystemio-options", rules.Unknown)
	j := judgeOracle(t, native, oracleOutput(t))
	j.wants("filesystemio-options", rules.Warn, "= ASYNCH SCOPE")
	j.wants("redo-block-size", rules.Warn, "BLOCKSIZE 4096")
}

const oracleInASM = `
insert into v$asm_diskgroup_stat values (1, 'DATA', 'CONNECTED', 'EXTERN', 2097152, 1048576, 4194304), (0, 'OLD', 'DISMOUNTED', null, 0, 0, 0);
insert into v$asm_disk_stat values (1, 1048576, '/dev/sdb1'), (1, 1048576, 'ORCL:DATA2'), (0, 0, '/dev/sdz');
update v$datafile set name = '+DATA/PR1/DATAFILE/system.257.1'; update v$tempfile set name = '+DATA/PR1/TEMPFILE/temp.258.1';
delete from v$logfile where member like '%mirrlog%'; update v$logfile set member = '+DATA/PR1/ONLINELOG/group_' || group_no`

func TestDiskGroupsAreVolumes(t *testing.T) {
	m := collecttest.AzureVM("sdb", "sdc")
	m.Set(probe.Attribute, "/proc/sys/kernel/hostname", "oradb1")
	m.Signature(m.Partition("sdb", "sdb1"), "oracleasm")
	m.Signature(m.Partition("sdc", "sdc1"), "oracleasm")
	m.UdevLink("/dev/disk/by-label/DATA2", "sdc1")
	output := oracleOutput(t, oracleInASM)
	j := judgeOracle(t, m, output)
	group := j.host.Volume("+DATA")
	if !slices.Equal(group.Device.DiskNames(), []string{"sdb", "sdc"}) || !group.HasRole("oracle-log") || group.Role() != "oracle-data" ||
		j.model.Ceiling(group.Device).IOPS != 10000 || j.host.Volume("+OLD") != nil || len(j.host.Gaps) > 0 {
		t.Errorf("%+v, ceiling %+v, gaps %q", group, j.model.Ceiling(group.Device), j.host.Gaps)
	}
	for _, j := range []judgedOracle{j, judgeOracle(t, nil, output)} {
		j.wants("redo-mirror", rules.Pass)
		for _, rule := range []string{"filesystemio-options", "redo-block-size", "filesystem-type", "fstab-missing", "lvm-used", "volume-separation"} {
			j.wants(rule, "")
		}
	}
}

func TestRunbooksNeverMountADiskGroup(t *testing.T) {
	m := collecttest.AzureVM("sdb", "sdc")
	m.Set(probe.Attribute, "/proc/sys/kernel/hostname", "oradb1")
	metadata, _ := m.Probe(azure.MetadataProbe, "compute")
	m.Set(azure.MetadataProbe, "compute", strings.ReplaceAll(metadata, `"None"`, `"ReadWrite"`))
	j := judgeOracle(t, m, oracleOutput(t, oracleInASM, "update v$asm_disk_stat set path = '/dev/sdc' where path like 'ORCL%'"))
	j.wants("disk-caching", rules.Fail, "Stop the VM", "!mount +DATA")
	j.wants("vm-limit", rules.Warn, "!mount +DATA")
}

func TestAMissingColumnCostsOneSection(t *testing.T) {
	j := judgeOracle(t, oracleMachine(), oracleOutput(t, "alter table v$log drop column blocksize", "drop table v$log_history"))
	j.wants("redo-block-size", rules.Unknown, "ORA-00942", "blocksize")
	j.wants("log-switch-rate", rules.Unknown, "v$log_history")
	j.wants("redo-mirror", rules.Pass)
	j.wants("commit-time", rules.Pass)
}

func TestCutScriptOutputGivesWhatItHolds(t *testing.T) {
	output := oracleOutput(t, oracleWait("log file sync", 100000, 33))
	commitRow := bytes.Index(output, []byte("log file sync|~")) + len("log file sync|~")
	for end := bytes.IndexByte(output, '\n'); end < len(output)-2; end += 7 {
		facts, err := app.Reader.Read(output[:end], collect.Options{Vendors: app.Collectors})
		if err != nil {
			t.Fatalf("cut at %d: %v", end, err)
		}
		host := app.Joiner.Landscape(facts)[0]
		instance := host.Instances[0]
		commit := oracle.Of(instance).Period().Commit
		if commit.Known != (end >= commitRow) || commit.Known && math.Abs(float64(commit.Value.Average-33*time.Millisecond)) > 1 ||
			!strings.Contains(strings.Join(instance.Gaps, " "), "cut") {
			t.Fatalf("cut at %d: %+v, gaps %q", end, commit, instance.Gaps)
		}
		for _, finding := range app.Rules.Judge(limits.New(host, catalog.Embedded())) {
			if finding.Rule.ID != "commit-time" && finding.Status.IsFault() {
				t.Fatalf("cut at %d: %s says %s", end, finding.Rule.ID, finding.Got)
			}
		}
	}
}
