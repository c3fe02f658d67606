// Package ase holds all that is particular to SAP ASE.
package ase

import (
	"sapwood/internal/database"
	"sapwood/internal/model/stack"
)

// Product is SAP ASE.
var Product = database.Product{
	Kind:    stack.ASE,
	Collect: collector,
	Redact:  redactable,
	Bench:   benchVendor,
}
