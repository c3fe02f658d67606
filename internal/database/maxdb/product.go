// Package maxdb holds all that is particular to SAP MaxDB, and to liveCache, which is built on it.
package maxdb

import (
	"sapwood/internal/database"
	"sapwood/internal/judge/rules"
	"sapwood/internal/load/bench"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// Product is SAP MaxDB.
var Product = database.Product{
	Kind:    "maxdb",
	Title:   "MaxDB",
	Uses:    []stack.Use{stack.Data, stack.Log, stack.Temp, stack.Home, stack.Backup},
	Needs:   storageNeeds,
	Control: fix.HostAgent("ada"),
	Collect: collector,
	Join:    join,
	// The database itself is db/pgm/kernel, which can run without the others.
	Bench:  bench.Vendor{Services: []bench.Service{{Title: "MaxDB", Programs: []string{"kernel", "dbmsrv", "x_server", "vserver"}}}},
	Layout: &layout,
	Lacks: map[database.Part]string{
		database.Rules:   "its vendors ask nothing that the general rules do not judge",
		database.KPIs:    "its vendor has no test of storage",
		database.Script:  "sapwood goes by its directories, and asks it nothing",
		database.Formats: "sapwood reads none of its output",
		database.Redact:  "it has no probe that records names",
		database.Report:  "it says nothing of itself to show",
		database.Diff:    "none of its settings is read",
	},
}

// storageNeeds have no stripe size, since no vendor gives one.
var storageNeeds = rules.Needs{Uses: map[stack.Use]rules.Need{
	stack.Data: {FixedSize: true, Spreads: true, OneDiskSuffices: true},
	stack.Log:  {FixedSize: true},
}}
