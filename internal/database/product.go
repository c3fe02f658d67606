// Package database says what sapwood needs to know of a database. Each folder
// below it holds one Product.
package database

import (
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

// Product is a database. Each field serves one stage, which declares its type.
type Product struct {
	Kind  stack.Database
	Rules []rules.Rule
}
