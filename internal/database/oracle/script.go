package oracle

import (
	"strings"

	"sapwood/internal/database/oracle/awr"
	"sapwood/internal/evidence/dbscript"
)

// Script is the script for SQL*Plus.
var Script = dbscript.Script{
	Product: "oracle",
	Usage: []string{
		"sapwood asks these questions of Oracle. The script only reads V$ views, and no AWR data.",
		"Run it as the database's owner, or log in with SELECT_CATALOG_ROLE. Under RAC, run it on each node:",
		`  sqlplus -S -L "/ as sysdba" @oracle.sql > oracle.out`,
		"Then: sapwood check oracle.out",
	},
	Client: dbscript.Client{
		Owners: func(sid string) []string { return []string{"ora" + strings.ToLower(sid), "oracle"} },
		// A RAC instance or a container database is not called as its directory, and the owner's profile knows its name.
		Commands: func(sid, _, _ string) []string {
			const sqlplus = "sqlplus -S -L / as sysdba"
			return []string{"env ORACLE_SID=" + sid + " " + sqlplus, sqlplus}
		},
	},
	Dialect: dbscript.Dialect{
		Setup: "set heading off feedback off echo off verify off define off tab off\n" +
			"set pagesize 0 linesize 2000 trimout on trimspool on\n" +
			"whenever sqlerror continue",
		NoTable: " from dual", Terminator: ";", Finish: "exit",
		Number: "coalesce(cast(%s as varchar(40)), '')", Text: "coalesce(%s, '')",
	},
	Sections: scriptSections,
}

// The views that end in _stat answer from memory, where v$asm_disk would scan the disks.
var scriptSections = []dbscript.Section{
	{
		Name: "database", Purpose: "Which database this is.",
		Columns: []dbscript.Column{dbscript.Text("name", "name"), dbscript.Text("platform", "platform_name")},
		From:    "from v$database",
	},
	{
		Name: "instance", Purpose: "Where it runs, and for how many seconds it has.",
		Columns: []dbscript.Column{dbscript.Text("version", "version"), dbscript.Number("seconds", "round((sysdate - startup_time) * 86400)"), dbscript.Text("host", "host_name")},
		From:    "from v$instance",
	},
	{
		Name: "waits", Purpose: "Commits, block reads, redo and data writes, and waits for a standby, since start-up.",
		Columns: []dbscript.Column{dbscript.Number("waits", "total_waits"), dbscript.Number("microseconds", "time_waited_micro"), dbscript.Text("event", "event")},
		From:    "from v$system_event where event " + dbscript.OneOf(awr.Events...),
	},
	{
		Name: "time", Purpose: "Database time, of which the waits are a share.",
		Columns: []dbscript.Column{dbscript.Number("microseconds", "value")},
		From:    "from v$sys_time_model where stat_name = 'DB time'",
	},
	{
		Name: "statistics", Purpose: "How sessions learn that their redo is written, and the I/O so far.",
		Columns: []dbscript.Column{dbscript.Number("value", "value"), dbscript.Text("name", "name")},
		From:    "from v$sysstat where name like 'redo s%' or name = 'redo writes' or name like 'physical % total %'",
	},
	{
		Name: "cpu", Purpose: "How busy the host's CPUs have been.",
		Columns: []dbscript.Column{dbscript.Number("value", "value"), dbscript.Text("name", "stat_name")},
		From:    "from v$osstat where stat_name in ('BUSY_TIME', 'IDLE_TIME')",
	},
	{
		Name: "standbys", Purpose: "Whether a commit waits for a standby.",
		Columns: []dbscript.Column{dbscript.Text("mode", "transmit_mode")},
		From:    "from v$archive_dest where target = 'STANDBY' and status = 'VALID'",
	},
	{
		Name: "parameters", Purpose: "How files are opened, and the size of a data block.",
		Columns: []dbscript.Column{dbscript.Text("name", "name"), dbscript.Text("value", "value")},
		From:    "from v$parameter where name in ('filesystemio_options', 'db_block_size')",
	},
	{
		Name: "redo_block", Purpose: "The redo block size. Releases before 11.2 lack the column.",
		Columns: []dbscript.Column{dbscript.Number("bytes", "min(blocksize)")},
		From:    "from v$log",
	},
	{
		Name: "redo_logs", Purpose: "The members of each redo group.",
		Columns: []dbscript.Column{dbscript.Number("group", "l.group#"), dbscript.Number("bytes", "l.bytes"), dbscript.Text("path", "f.member")},
		From:    "from v$log l join v$logfile f on f.group# = l.group#\norder by l.group#, f.member",
	},
	{
		Name: "switches", Purpose: "How many seconds ago this instance began each redo log of the last week.",
		Columns: []dbscript.Column{dbscript.Number("age", "round((sysdate - h.first_time) * 86400)")},
		From:    "from v$log_history h join v$instance i on i.thread# = h.thread#\nwhere h.first_time > sysdate - 7",
	},
	{
		Name: "files", Purpose: "Where the data and temporary files lie.",
		Columns: []dbscript.Column{dbscript.Text("kind", "kind"), dbscript.Text("path", "name")},
		From:    "from (select 'data' as kind, name from v$datafile union all select 'temp', name from v$tempfile)",
	},
	{
		Name: "asm_groups", Purpose: "The ASM disk groups, if there are any.",
		Columns: []dbscript.Column{
			dbscript.Text("redundancy", "type"), dbscript.Number("mib", "total_mb"), dbscript.Number("free_mib", "free_mb"),
			dbscript.Number("unit", "allocation_unit_size"), dbscript.Text("name", "name"),
		},
		From: "from v$asm_diskgroup_stat where state in ('CONNECTED', 'MOUNTED')",
	},
	{
		Name: "asm_disks", Purpose: "Their disks.",
		Columns: []dbscript.Column{dbscript.Text("group", "g.name"), dbscript.Number("mib", "d.total_mb"), dbscript.Text("path", "d.path")},
		From: "from v$asm_disk_stat d join v$asm_diskgroup_stat g on g.group_number = d.group_number\n" +
			"where g.state in ('CONNECTED', 'MOUNTED')",
	},
}
