// Package oracle holds all that is particular to Oracle Database.
package oracle

import (
	"sapwood/internal/database"
	"sapwood/internal/model/stack"
	"sapwood/internal/report"
)

// Kind names Oracle in roles, flags and JSON.
const Kind stack.Database = "oracle"

// Product is Oracle Database.
var Product = database.Product{
	Kind:    Kind,
	Title:   "Oracle",
	Uses:    []stack.Use{stack.Data, stack.Log, stack.Temp, stack.Archive, stack.Home, stack.Backup},
	Rules:   ownRules,
	Needs:   storageNeeds,
	Control: hostAgent,
	Collect: collector,
	Formats: formats,
	Join:    instanceJoin,
	Bench:   benchVendor,
	Report:  report.Database{Text: writeInstance, JSON: instanceToJSON},
	Diff:    comparedSettings,
	Layout:  &layout,
	Lacks: map[database.Part]string{
		database.Replication: "Data Guard's roles are not read",
		database.KPIs:        "its vendor has no test of storage",
		database.Redact:      "it has no probe that records names",
	},
}
