package hana

import (
	"strings"

	"sapwood/internal/database/hana/hanaini"
	"sapwood/internal/evidence/dbscript"
)

// Script is the script for hdbsql.
var Script = dbscript.Script{
	Product: "hana",
	Usage: []string{
		"sapwood asks these questions of SAP HANA. The script only reads, and resets no counter.",
		"Run it as <sid>adm, once for SYSTEMDB and once for each tenant, with the MONITORING role:",
		"  hdbsql -U KEY -a -x -j -I hana.sql > hana.out 2>&1",
		"Then: sapwood check hana.out",
	},
	Client: dbscript.Client{
		Owners: func(sid string) []string { return []string{strings.ToLower(sid) + "adm"} },
		Commands: func(_, tenant, key string) []string {
			const hdbsql = "hdbsql -a -x -j -I /dev/stdin -U "
			if tenant == "" {
				return []string{hdbsql + key}
			}
			return []string{hdbsql + key + "_" + tenant, hdbsql + key + " -d " + tenant}
		},
		StoreLogin: []string{
			"hdbuserstore -i set SAPWOOD HOST:3NN13 USER", "and for a tenant with another login:",
			"hdbuserstore -i set SAPWOOD_TENANT HOST:3NN13@TENANT USER",
		},
	},
	Dialect: dbscript.Dialect{
		NoTable: " from dummy", Terminator: ";",
		Number: "coalesce(cast(%s as varchar(40)), '')", Text: "coalesce(%s, '')",
	},
	Sections: scriptSections,
}

var scriptSections = []dbscript.Section{
	{
		Name: "database", Purpose: "Which database this is.",
		Columns: []dbscript.Column{dbscript.Text("sid", "system_id"), dbscript.Text("name", "database_name"), dbscript.Text("host", "host"), dbscript.Text("version", "version")},
		From:    "from sys.m_database",
	},
	{
		Name: "tenants", Purpose: "The databases of the system. Only SYSTEMDB sees them all.",
		Columns: []dbscript.Column{dbscript.Text("active", "active_status"), dbscript.Text("name", "database_name")},
		From:    "from sys.m_databases",
	},
	{
		Name: "memory", Purpose: "Physical memory of each host, in bytes.",
		Columns: []dbscript.Column{dbscript.Number("bytes", "free_physical_memory + used_physical_memory"), dbscript.Text("host", "host")},
		From:    "from sys.m_host_resource_utilization",
	},
	{
		Name: "settings", Purpose: "Base paths and I/O settings.",
		Columns: []dbscript.Column{
			dbscript.Text("layer", "layer_name"), dbscript.Text("host", "host"), dbscript.Text("section", "section"), dbscript.Text("key", `"KEY"`), dbscript.Text("value", `"VALUE"`),
		},
		From: "from sys.m_inifile_contents where file_name = 'global.ini'\n" +
			`and (section = 'fileio' and replace(replace(lower("KEY"), '[data]', ''), '[log]', '') ` + dbscript.OneOf(hanaini.FileIOKeys...) + "\n" +
			`or section = 'persistence' and "KEY" ` +
			dbscript.OneOf("basepath_datavolumes", "basepath_logvolumes", "basepath_databackup", "basepath_logbackup", "basepath_catalogbackup") + ")",
	},
	{
		Name: "disks", Purpose: "Size of the file systems under data and log, in bytes.",
		Columns: []dbscript.Column{dbscript.Text("type", "usage_type"), dbscript.Number("bytes", "total_size"), dbscript.Text("host", "host"), dbscript.Text("path", "path")},
		From:    "from sys.m_disks where usage_type like '%DATA%' or usage_type like '%LOG%'",
	},
	{
		Name: "io", Purpose: "I/O of each volume since the start. Sizes are bytes, times microseconds.",
		Columns: []dbscript.Column{
			dbscript.Text("type", `"TYPE"`),
			dbscript.Number("reads", "total_reads + total_trigger_async_reads"), dbscript.Number("read_bytes", "total_read_size"),
			dbscript.Number("read_us", "total_read_time"), dbscript.Number("failed_reads", "total_failed_reads"),
			dbscript.Number("read_trigger_ppm", "cast(trigger_read_ratio * 1000000 as bigint)"),
			dbscript.Number("writes", "total_writes + total_trigger_async_writes"), dbscript.Number("write_bytes", "total_write_size"),
			dbscript.Number("write_us", "total_write_time"), dbscript.Number("failed_writes", "total_failed_writes"),
			dbscript.Number("write_trigger_ppm", "cast(trigger_write_ratio * 1000000 as bigint)"),
			dbscript.Text("host", "host"), dbscript.Text("path", "path"),
		},
		From: `from sys.m_volume_io_total_statistics where "TYPE" in ('DATA', 'LOG')`,
	},
	{
		Name: "failures", Purpose: "Failed requests of every kind of volume, since an administrator last reset their count.",
		Columns: []dbscript.Column{
			dbscript.Text("type", `"TYPE"`), dbscript.Number("failed_reads", "sum(total_failed_reads)"), dbscript.Number("failed_writes", "sum(total_failed_writes)"), dbscript.Text("host", "host"),
		},
		From: `from sys.m_volume_io_total_statistics_reset group by host, "TYPE"`,
	},
}
