package dbscript

import "sapwood/internal/database/hana/hanaini"

// HANA is the script for hdbsql.
func HANA() Script {
	return Script{
		Product: "hana",
		Usage: []string{
			"sapwood asks these questions of SAP HANA. The script only reads, and resets no counter.",
			"Run it as <sid>adm, once for SYSTEMDB and once for each tenant, with the MONITORING role:",
			"  hdbsql -U KEY -a -x -j -I hana.sql > hana.out 2>&1",
			"Then: sapwood check hana.out",
		},
		Dialect: Dialect{
			NoTable: " from dummy", Terminator: ";",
			Number: "coalesce(cast(%s as varchar(40)), '')", Text: "coalesce(%s, '')",
		},
		Sections: hanaSections,
	}
}

var hanaSections = []Section{
	{
		Name: "database", Purpose: "Which database this is.",
		Columns: []Column{Text("sid", "system_id"), Text("name", "database_name"), Text("host", "host"), Text("version", "version")},
		From:    "from sys.m_database",
	},
	{
		Name: "tenants", Purpose: "The databases of the system. Only SYSTEMDB sees them all.",
		Columns: []Column{Text("active", "active_status"), Text("name", "database_name")},
		From:    "from sys.m_databases",
	},
	{
		Name: "memory", Purpose: "Physical memory of each host, in bytes.",
		Columns: []Column{Number("bytes", "free_physical_memory + used_physical_memory"), Text("host", "host")},
		From:    "from sys.m_host_resource_utilization",
	},
	{
		Name: "settings", Purpose: "Base paths and I/O settings.",
		Columns: []Column{
			Text("layer", "layer_name"), Text("host", "host"), Text("section", "section"), Text("key", `"KEY"`), Text("value", `"VALUE"`),
		},
		From: "from sys.m_inifile_contents where file_name = 'global.ini'\n" +
			`and (section = 'fileio' and replace(replace(lower("KEY"), '[data]', ''), '[log]', '') ` + oneOf(hanaini.FileIOKeys...) + "\n" +
			`or section = 'persistence' and "KEY" ` +
			oneOf("basepath_datavolumes", "basepath_logvolumes", "basepath_databackup", "basepath_logbackup", "basepath_catalogbackup") + ")",
	},
	{
		Name: "disks", Purpose: "Size of the file systems under data and log, in bytes.",
		Columns: []Column{Text("type", "usage_type"), Number("bytes", "total_size"), Text("host", "host"), Text("path", "path")},
		From:    "from sys.m_disks where usage_type like '%DATA%' or usage_type like '%LOG%'",
	},
	{
		Name: "io", Purpose: "I/O of each volume since the start. Sizes are bytes, times microseconds.",
		Columns: []Column{
			Text("type", `"TYPE"`),
			Number("reads", "total_reads + total_trigger_async_reads"), Number("read_bytes", "total_read_size"),
			Number("read_us", "total_read_time"), Number("failed_reads", "total_failed_reads"),
			Number("read_trigger_ppm", "cast(trigger_read_ratio * 1000000 as bigint)"),
			Number("writes", "total_writes + total_trigger_async_writes"), Number("write_bytes", "total_write_size"),
			Number("write_us", "total_write_time"), Number("failed_writes", "total_failed_writes"),
			Number("write_trigger_ppm", "cast(trigger_write_ratio * 1000000 as bigint)"),
			Text("host", "host"), Text("path", "path"),
		},
		From: `from sys.m_volume_io_total_statistics where "TYPE" in ('DATA', 'LOG')`,
	},
	{
		Name: "failures", Purpose: "Failed requests of every kind of volume, since an administrator last reset their count.",
		Columns: []Column{
			Text("type", `"TYPE"`), Number("failed_reads", "sum(total_failed_reads)"), Number("failed_writes", "sum(total_failed_writes)"), Text("host", "host"),
		},
		From: `from sys.m_volume_io_total_statistics_reset group by host, "TYPE"`,
	},
}
