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
}

// storageNeeds have no stripe sizes: those are Microsoft's, for Azure.
var storageNeeds = rules.Needs{
	Uses:        map[stack.Use]rules.Need{stack.Data: {Spreads: true, OneDiskSuffices: true}},
	FileSystems: map[string]rules.Status{"ext3": rules.Pass, "gpfs": rules.Info},
}
