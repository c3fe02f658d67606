package ase

import (
	"strings"

	"sapwood/internal/evidence/dbscript"
)

// Script is the script for isql.
var Script = dbscript.Script{
	Product: "ase",
	Usage: []string{
		"sapwood's questions to SAP ASE. The script only reads.",
		"Run it as syb<sid>, with a login that has sa_role and mon_role:",
		"  isql -k KEY -X -b -w 2000 -i ase.sql -o ase.out",
		"Then: sapwood check ase.out",
	},
	Client: dbscript.Client{
		Owners:     func(sid string) []string { return []string{"syb" + strings.ToLower(sid)} },
		Commands:   func(_, _, key string) []string { return []string{"isql -X -b -w 2000 -k " + key} },
		StoreLogin: []string{"aseuserstore set SAPWOOD 'HOST 4901' LOGIN PASSWORD"},
	},
	Dialect: dbscript.Dialect{
		Setup:        "set nocount on\ngo",
		Pause:        "waitfor delay '00:00:10'",
		Terminator:   "\ngo",
		Number:       "coalesce(cast(%s as varchar(24)), '')",
		Text:         "coalesce(rtrim(%s), '')",
		EachDatabase: inEachDatabase,
	},
	Sections: scriptSections,
}

// userDatabases selects the databases that hold users' tables and can be
// opened: not ASE's own, not temporary, not offline or loading. Their names
// become part of a query, so only plain ones are taken.
const userDatabases = `from master..sysdatabases
  where name not in ('master', 'model', 'tempdb', 'sybsystemprocs', 'sybsystemdb', 'sybsecurity', 'sybmgmtdb', 'sybpcidb')
  and status & 352 = 0 and status2 & 48 = 0 and status3 & 256 = 0
  and name not like '%[^A-Za-z0-9_]%'`

func inEachDatabase(query string) string {
	return "declare @db varchar(255), @query varchar(4000)\n" +
		"select @db = min(name) " + userDatabases + "\n" +
		"while @db is not null\nbegin\n" +
		"select @query = " + strings.ReplaceAll(tsql(query), dbscript.DatabaseName, "' + @db + '") + "\n" +
		"exec (@query)\n" +
		"select @db = min(name) " + userDatabases + " and name > @db\n" +
		"end"
}

var scriptSections = []dbscript.Section{
	{
		Name: "server", Purpose: "Which server this is.",
		Columns: []dbscript.Column{
			dbscript.Text("name", "@@servername"), dbscript.Number("page_bytes", "@@maxpagesize"), dbscript.Text("version", "@@version"),
		},
	},
	{
		Name: "host", Purpose: "Where it runs.",
		Columns: []dbscript.Column{dbscript.Text("name", "asehostname()")},
	},
	{
		Name: "devices", Purpose: "Database devices. low and high count blocks of 2 KiB.",
		Columns: []dbscript.Column{
			dbscript.Number("number", "vdevno"), dbscript.Number("low", "low"), dbscript.Number("high", "high"),
			dbscript.Number("status", "status"), dbscript.Number("status2", "status2"), dbscript.Text("name", "name"), dbscript.Text("path", "phyname"),
		},
		From: "from master..sysdevices where cntrltype = 0 order by vdevno",
	},
	{
		Name: "usages", Purpose: "What each database keeps on each device, in logical pages.",
		Columns: []dbscript.Column{
			dbscript.Number("device", "u.vdevno"), dbscript.Number("segmap", "u.segmap"), dbscript.Number("pages", "sum(cast(u.size as bigint))"),
			dbscript.Number("status3", "d.status3"), dbscript.Text("database", "d.name"),
		},
		From: "from master..sysusages u, master..sysdatabases d where d.dbid = u.dbid\n" +
			"group by d.name, d.status3, u.vdevno, u.segmap order by d.name, u.vdevno, u.segmap",
	},
	{
		Name: "settings", Purpose: "Numeric settings in force, to judge I/O limits and compare HADR nodes.",
		Columns: []dbscript.Column{dbscript.Number("value", "r.value"), dbscript.Text("name", "c.name")},
		From: "from master..sysconfigures c, master..syscurconfigs r\n" +
			"where r.config = c.config and c.config > 100 and c.parent <> 19 order by c.name",
	},
	{
		Name: "hadr", Purpose: "The HADR mode: -1 is off, 0 standby, 1 primary.",
		Columns: []dbscript.Column{dbscript.Number("mode", "@@hadr_mode")},
	},
	{
		Name: "expansion", Purpose: "Thresholds that expand a database automatically.",
		Columns: []dbscript.Column{dbscript.Text("database", "'{db}'"), dbscript.Text("segment", "s.name")},
		From: "from {db}..systhresholds t, {db}..syssegments s\n" +
			"where s.segment = t.segment and t.proc_name like '%sp_dbxt_extend_db'",
		InEachDatabase: true,
	},
	{
		Name: "partitions", Purpose: "Partitions of BW fact tables, and how many hold no row. Only the catalog is read.",
		Columns: []dbscript.Column{
			dbscript.Number("partitions", "count(*)"),
			dbscript.Number("empty", "sum(case when s.rowcnt = 0 then 1 else 0 end)"),
			dbscript.Number("uncounted", "sum(case when s.rowcnt is null then 1 else 0 end)"),
			dbscript.Text("database", "'{db}'"), dbscript.Text("owner", "u.name"), dbscript.Text("table", "o.name"),
		},
		From: "from {db}..sysobjects o\n" +
			"join {db}..sysusers u on u.uid = o.uid\n" +
			"join {db}..syspartitions p on p.id = o.id and p.indid in (0, 1)\n" +
			"left join (select id, partitionid, max(rowcnt) as rowcnt from {db}..systabstats where indid in (0, 1) group by id, partitionid) s\n" +
			"  on s.id = p.id and s.partitionid = p.partitionid\n" +
			"where o.type = 'U' and (o.name like '/BIC/F%' or o.name like '/BI0/F%')\n" +
			"group by u.name, o.name",
		InEachDatabase: true,
	},
	{
		Name: "io", Purpose: "I/Os and their time in ms since the start. Needs mon_role, and monitoring enabled.",
		Columns: ioColumns, From: "from master..monIOQueue where IOs <> 0",
	},
	{
		Name: "io_later", Purpose: "The same ten seconds later, since these counters wrap.",
		Columns: ioColumns, From: "from master..monIOQueue where IOs <> 0", AfterPause: true,
	},
}

var ioColumns = []dbscript.Column{dbscript.Number("count", "IOs"), dbscript.Number("ms", "IOTime"), dbscript.Text("type", "IOType"), dbscript.Text("device", "LogicalName")}
