// Package oracle holds all that is particular to Oracle Database.
package oracle

import (
	"sapwood/internal/database"
	"sapwood/internal/model/stack"
)

// Product is Oracle Database.
var Product = database.Product{
	Kind:    stack.Oracle,
	Collect: collector,
	Bench:   benchVendor,
}
