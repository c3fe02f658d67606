// Package ase holds all that is particular to SAP ASE.
package ase

import (
	"sapwood/internal/database"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/report"
)

// Kind names ASE in roles, flags and JSON.
const Kind stack.Database = "ase"

// Product is SAP ASE.
var Product = database.Product{
	Kind:        Kind,
	Title:       "ASE",
	Uses:        []stack.Use{stack.Data, stack.Log, stack.Queue, stack.System, stack.Temp, stack.Home, stack.Backup},
	Rules:       ownRules,
	Needs:       storageNeeds,
	Control:     fix.HostAgent("syb"),
	Replication: &replication,
	Collect:     collector,
	Formats:     formats,
	Join:        instanceJoin,
	Redact:      redactable,
	Bench:       benchVendor,
	Report:      report.Database{Text: writeInstance, JSON: instanceToJSON},
	Diff:        comparedSettings,
	Layout:      &layout,
	Lacks:       map[database.Part]string{database.KPIs: "its vendor has no test of storage"},
}
