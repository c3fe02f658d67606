// Package db2 holds all that is particular to IBM Db2 for Linux, UNIX and Windows.
package db2

import (
	"sapwood/internal/database"
	"sapwood/internal/judge/rules"
	"sapwood/internal/load/bench"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

const kind stack.Database = "db2"

// Product is Db2.
var Product = database.Product{
	Kind:    kind,
	Title:   "Db2",
	Uses:    []stack.Use{stack.Data, stack.Log, stack.Temp, stack.Archive, stack.Home, stack.Backup},
	Rules:   []rules.Rule{sectorSize},
	Needs:   storageNeeds,
	Control: fix.HostAgent("db6"),
	Collect: collector,
	Join:    join,
	Bench:   bench.Vendor{Services: []bench.Service{{Title: "Db2", Programs: []string{"db2sysc"}}}},
	Layout:  &layout,
	Lacks: map[database.Part]string{
		database.KPIs:    "its vendor has no test of storage",
		database.Script:  "sapwood goes by its directories, and asks it nothing",
		database.Formats: "sapwood reads none of its output",
		database.Redact:  "it has no probe that records names",
		database.Report:  "it says nothing of itself to show",
		database.Diff:    "none of its settings is read",
	},
}

// storageNeeds have no stripe sizes: those are Microsoft's, for Azure.
var storageNeeds = rules.Needs{
	Uses:        map[stack.Use]rules.Need{stack.Data: {Spreads: true, OneDiskSuffices: true}},
	FileSystems: map[string]rules.Status{"ext3": rules.Pass, "gpfs": rules.Info},
}
