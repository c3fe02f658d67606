package mssql

import (
	"regexp"
	"slices"

	"sapwood/internal/evidence/assemble"
)

var words = assemble.Words{
	// The letters left out end mysql, postgresql, pgsql, plsql and nosql.
	Product:  regexp.MustCompile(`(?:^|[^yeglo])sql(?:$|[^ia])`),
	Prefixes: []string{"sqlserver", "mssql", "sql"},
	Programs: []string{"sqlserver", "mssql"},
	// ASE has a tempdb too, so the word is no proof.
	Suggests: func(_ string, useWords []string) bool { return slices.Contains(useWords, "tempdb") },
}
