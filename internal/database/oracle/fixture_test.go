package oracle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/app/ruletest"
	"sapwood/internal/database/oracle"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/dbscript/standin"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/limits"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/report/emit"
)

// oracleViews stand in for a sound system. Dates are days, and now is day 100.
const oracleViews = `
create table dual as select 'X' as dummy;
create table v$database as select 'PR1' as name, 'Linux x86 64-bit' as platform_name;
create table v$instance as select '19.0.0.0.0' as version, 90.0 as startup_time, 'oradb1' as host_name, 1 as thread_no;
create table v$system_event (event, total_waits, time_waited_micro);
insert into v$system_event values ('log file sync', 100000, 200000000), ('log file parallel write', 90000, 135000000),
  ('db file sequential read', 500000, 1000000000), ('log file sync: SCN ordering', 5, 90000000), ('pmon timer', 9, 9);
create table v$sys_time_model (stat_name, value);
insert into v$sys_time_model values ('DB time', 10000000000), ('DB CPU', 5);
create table v$sysstat (name, value);
insert into v$sysstat values ('redo synch writes', 100000), ('redo synch poll writes', 0), ('redo size', 905969664000),
  ('redo writes', 90000), ('physical read total IO requests', 86400000), ('physical write total IO requests', 43200000),
  ('physical read total bytes', 0), ('physical write total bytes', 0), ('user calls', 7);
create table v$osstat (stat_name, value);
insert into v$osstat values ('BUSY_TIME', 20), ('IDLE_TIME', 80), ('LOAD', 0.5);
create table v$archive_dest (target, status, transmit_mode);
insert into v$archive_dest values ('PRIMARY', 'VALID', 'SYNCHRONOUS'), ('STANDBY', 'DEFERRED', 'PARALLELSYNC');
create table v$parameter (name, value);
insert into v$parameter values ('filesystemio_options', 'setall'), ('db_block_size', '8192'), ('spfile', null);
create table v$log (group_no, bytes, blocksize);
insert into v$log values (1, 209715200, 512), (2, 209715200, 512);
create table v$logfile (group_no, member);
insert into v$logfile values (1, '/oracle/PR1/origlogA/log_g11m1.dbf'), (1, '/oracle/PR1/mirrlogA/log_g11m2.dbf'),
  (2, '/oracle/PR1/origlogB/log_g12m1.dbf'), (2, '/oracle/PR1/mirrlogB/log_g12m2.dbf'), (9, '/oracle/PR1/standbylog/s1.dbf');
create table v$log_history (thread_no, first_time);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 20)
insert into v$log_history select 1, 99 + i / 48.0 from n union all select 2, 99 + i / 86400.0 from n union all select 1, 80 + i / 86400.0 from n;
create table v$datafile as select '/oracle/PR1/sapdata1/system_1/system.data1' as name;
create table v$tempfile as select '/oracle/PR1/sapdata1/temp_1/temp.data1' as name;
create table v$asm_diskgroup_stat (group_number, name, state, type, total_mb, free_mb, allocation_unit_size);
create table v$asm_disk_stat (group_number, total_mb, path);
`

// oracleOutput runs the script after some changes to the views.
func oracleOutput(t *testing.T, changes ...string) []byte {
	t.Helper()
	return standin.Run(t, oracle.Script, standin.Catalog{
		Tables:  oracleViews + strings.Join(changes, ";\n"),
		Rewrite: []string{"group#", "group_no", "thread#", "thread_no", "sysdate", "100.0"},
	})
}

func oracleWait(event string, waits int, ms float64) string {
	return fmt.Sprintf("delete from v$system_event where event = '%s'; insert into v$system_event values ('%[1]s', %d, %.0f)",
		event, waits, float64(waits)*ms*1000)
}

// oracleMachine has Microsoft's minimum: redo logs that share two disks crosswise.
func oracleMachine() *collecttest.Machine {
	m := collecttest.AzureVM("sdb", "sdc", "sdd")
	m.Set("attribute", "/proc/sys/kernel/hostname", "oradb1")
	for _, mount := range [][2]string{{"sapdata1", "sdb"}, {"origlogA", "sdc"}, {"mirrlogB", "sdc"}, {"origlogB", "sdd"}, {"mirrlogA", "sdd"}} {
		m.Mount("/oracle/PR1/"+mount[0], m.LV("vg-"+mount[0], "linear "+mount[1]+" 0"))
		m.Files("/oracle/PR1/" + mount[0] + "/file")
		m.Set("attribute", collecttest.Block+mount[1]+"/queue/logical_block_size", "512")
	}
	return m
}

// judgedOracle is one host with its findings.
type judgedOracle struct {
	*testing.T
	host     *stack.Host
	model    *limits.Model
	findings []rules.Finding
}

// judgeOracle joins saved outputs, the newest first, to a machine, which may be nil.
func judgeOracle(t *testing.T, m *collecttest.Machine, outputs ...[]byte) judgedOracle {
	t.Helper()
	var inputs []collect.Facts
	if m != nil {
		inputs = append(inputs, collect.Host(m, collect.Options{Vendors: app.Collectors, QueryDatabases: len(outputs) == 0}))
	}
	for i, output := range outputs {
		facts, err := app.Reader.Read(output, collect.Options{Vendors: app.Collectors})
		if err != nil {
			t.Fatal(err)
		}
		facts[0].Source.Collected = time.Unix(int64(-i), 0)
		inputs = append(inputs, facts...)
	}
	hosts := app.Joiner.Landscape(inputs)
	if len(hosts) != 1 {
		t.Fatalf("%d hosts", len(hosts))
	}
	model := limits.New(hosts[0], catalog.Embedded())
	return judgedOracle{t, hosts[0], model, app.Rules.Judge(model)}
}

// wants demands a rule's worst status, and phrases in that finding; one that starts with "!" must not occur.
func (j judgedOracle) wants(rule string, status rules.Status, phrases ...string) {
	j.Helper()
	var finding rules.Finding
	if i := slices.IndexFunc(j.findings, func(f rules.Finding) bool { return f.Rule.ID == rule }); i >= 0 {
		finding = j.findings[i]
	}
	ruletest.Mends(j.T, check.Host{Host: j.model.Host, Model: j.model, Findings: j.findings}, finding)
	text := strings.Join(slices.Concat([]string{finding.Subject, finding.Got, finding.Want, finding.Seen}, finding.Details, emit.Lines(finding.Fix())), "\n")
	if finding.Status != status {
		j.Errorf("%s is %q, want %q:\n%s", rule, finding.Status, status, text)
	}
	for _, phrase := range phrases {
		if unwanted, negated := strings.CutPrefix(phrase, "!"); strings.Contains(text, unwanted) == negated {
			j.Errorf("%s: want %q in:\n%s", rule, phrase, text)
		}
	}
}
