package dbscript

import (
	"strings"

	"sapwood/internal/database/oracle/awr"
)

// Oracle is the script for SQL*Plus.
func Oracle() Script {
	return Script{
		Product: "oracle",
		Usage: []string{
			"sapwood asks these questions of Oracle. The script only reads V$ views, and no AWR data.",
			"Run it as the database's owner, or log in with SELECT_CATALOG_ROLE. Under RAC, run it on each node:",
			`  sqlplus -S -L "/ as sysdba" @oracle.sql > oracle.out`,
			"Then: sapwood check oracle.out",
		},
		Dialect: Dialect{
			Setup: "set heading off feedback off echo off verify off define off tab off\n" +
				"set pagesize 0 linesize 2000 trimout on trimspool on\n" +
				"whenever sqlerror continue",
			NoTable: " from dual", Terminator: ";", Finish: "exit",
			Number: "coalesce(cast(%s as varchar(40)), '')", Text: "coalesce(%s, '')",
		},
		Sections: oracleSections,
	}
}

func oneOf(names ...string) string { return "in (\n  '" + strings.Join(names, "',\n  '") + "')" }

// The views that end in _stat answer from memory, where v$asm_disk would scan the disks.
var oracleSections = []Section{
	{
		Name: "database", Purpose: "Which database this is.",
		Columns: []Column{Text("name", "name"), Text("platform", "platform_name")},
		From:    "from v$database",
	},
	{
		Name: "instance", Purpose: "Where it runs, and for how many seconds it has.",
		Columns: []Column{Text("version", "version"), Number("seconds", "round((sysdate - startup_time) * 86400)"), Text("host", "host_name")},
		From:    "from v$instance",
	},
	{
		Name: "waits", Purpose: "Commits, block reads, redo and data writes, and waits for a standby, since start-up.",
		Columns: []Column{Number("waits", "total_waits"), Number("microseconds", "time_waited_micro"), Text("event", "event")},
		From:    "from v$system_event where event " + oneOf(awr.Events...),
	},
	{
		Name: "time", Purpose: "Database time, of which the waits are a share.",
		Columns: []Column{Number("microseconds", "value")},
		From:    "from v$sys_time_model where stat_name = 'DB time'",
	},
	{
		Name: "statistics", Purpose: "How sessions learn that their redo is written, and the I/O so far.",
		Columns: []Column{Number("value", "value"), Text("name", "name")},
		From:    "from v$sysstat where name like 'redo s%' or name = 'redo writes' or name like 'physical % total %'",
	},
	{
		Name: "cpu", Purpose: "How busy the host's CPUs have been.",
		Columns: []Column{Number("value", "value"), Text("name", "stat_name")},
		From:    "from v$osstat where stat_name in ('BUSY_TIME', 'IDLE_TIME')",
	},
	{
		Name: "standbys", Purpose: "Whether a commit waits for a standby.",
		Columns: []Column{Text("mode", "transmit_mode")},
		From:    "from v$archive_dest where target = 'STANDBY' and status = 'VALID'",
	},
	{
		Name: "parameters", Purpose: "How files are opened, and the size of a data block.",
		Columns: []Column{Text("name", "name"), Text("value", "value")},
		From:    "from v$parameter where name in ('filesystemio_options', 'db_block_size')",
	},
	{
		Name: "redo_block", Purpose: "The redo block size. Releases before 11.2 lack the column.",
		Columns: []Column{Number("bytes", "min(blocksize)")},
		From:    "from v$log",
	},
	{
		Name: "redo_logs", Purpose: "The members of each redo group.",
		Columns: []Column{Number("group", "l.group#"), Number("bytes", "l.bytes"), Text("path", "f.member")},
		From:    "from v$log l join v$logfile f on f.group# = l.group#\norder by l.group#, f.member",
	},
	{
		Name: "switches", Purpose: "How many seconds ago this instance began each redo log of the last week.",
		Columns: []Column{Number("age", "round((sysdate - h.first_time) * 86400)")},
		From:    "from v$log_history h join v$instance i on i.thread# = h.thread#\nwhere h.first_time > sysdate - 7",
	},
	{
		Name: "files", Purpose: "Where the data and temporary files lie.",
		Columns: []Column{Text("kind", "kind"), Text("path", "name")},
		From:    "from (select 'data' as kind, name from v$datafile union all select 'temp', name from v$tempfile)",
	},
	{
		Name: "asm_groups", Purpose: "The ASM disk groups, if there are any.",
		Columns: []Column{
			Text("redundancy", "type"), Number("mib", "total_mb"), Number("free_mib", "free_mb"),
			Number("unit", "allocation_unit_size"), Text("name", "name"),
		},
		From: "from v$asm_diskgroup_stat where state in ('CONNECTED', 'MOUNTED')",
	},
	{
		Name: "asm_disks", Purpose: "Their disks.",
		Columns: []Column{Text("group", "g.name"), Number("mib", "d.total_mb"), Text("path", "d.path")},
		From: "from v$asm_disk_stat d join v$asm_diskgroup_stat g on g.group_number = d.group_number\n" +
			"where g.state in ('CONNECTED', 'MOUNTED')",
	},
}
