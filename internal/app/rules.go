// Package app lists sapwood's platforms, databases and formats, and loads a
// landscape for every command. No other package imports a vendor's folder.
package app

import "sapwood/internal/judge/rules"

// Rules are all rules, in the order of the manual.
var Rules = rules.NewSet(rules.General)
