// Package hana holds all that is particular to SAP HANA.
package hana

import (
	"sapwood/internal/database"
	"sapwood/internal/model/stack"
	"sapwood/internal/report"
)

// Kind names HANA in roles, flags and JSON.
const Kind stack.Database = "hana"

// Product is SAP HANA.
var Product = database.Product{
	Kind:        Kind,
	Title:       "HANA",
	Uses:        []stack.Use{stack.Data, stack.Log, stack.Temp, stack.Shared, stack.Home, stack.Backup},
	Rules:       ownRules,
	Needs:       storageNeeds,
	Control:     control{},
	Replication: &replication,
	KPIs:        assessKPIs,
	Collect:     collector,
	Formats:     formats,
	Join:        instanceJoin,
	Bench:       benchVendor,
	Report:      report.Database{Text: writeInstance, JSON: instanceToJSON},
	Diff:        comparedSettings,
	Layout:      &layout,
	Lacks:       map[database.Part]string{database.Redact: "it has no probe that records names"},
}
