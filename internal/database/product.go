// Package database says what sapwood needs to know of a database. Each folder
// below it holds one Product.
package database

import (
	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/input"
	"sapwood/internal/evidence/redact"
	"sapwood/internal/judge/diff"
	"sapwood/internal/judge/explain"
	"sapwood/internal/judge/rules"
	"sapwood/internal/load/bench"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/plan/runbook"
	"sapwood/internal/report"
)

// Product is a database. Each field serves one stage, which declares its type.
type Product struct {
	Kind stack.Database
	// Title is its name in prose.
	Title string
	// Uses are what it keeps in directories. Each makes a role, as in "ase-log".
	Uses  []stack.Use
	Rules []rules.Rule
	// Needs is what the general rules ask for it.
	Needs rules.Needs
	// Control stops and starts it in runbooks. Without one, they ask a person to.
	Control fix.Control
	// Replication is nil unless sapwood can see the database's own, and knows its procedure.
	Replication *runbook.Replication
	// KPIs is nil unless the vendor has a test of storage.
	KPIs    explain.Standard
	Collect collect.Database
	Formats []input.Format
	Join    assemble.Database
	// Redact is needed only where the probes of Collect record names.
	Redact redact.Names
	// Bench holds the processes by which bench sees it running, and any profiles.
	Bench bench.Vendor
	// Report and Diff are zero for a product with no section or settings of its own.
	Report report.Database
	Diff   diff.Database
	Layout *plan.Layout
	// Lacks says why each part that is left out is. Users read the reason for Layout.
	Lacks map[Part]string
}

// Part names a field that a Product may leave out.
type Part string

// The parts.
const (
	Rules       Part = "Rules"
	Control     Part = "Control"
	Replication Part = "Replication"
	KPIs        Part = "KPIs"
	Paths       Part = "Collect.Paths"
	Script      Part = "Collect.Script"
	Formats     Part = "Formats"
	Redact      Part = "Redact"
	Bench       Part = "Bench"
	Report      Part = "Report"
	Diff        Part = "Diff"
	Layout      Part = "Layout"
)
