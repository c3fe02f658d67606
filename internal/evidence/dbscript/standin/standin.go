// Package standin runs a script's queries on SQLite, over tables that a test
// makes in place of the server's catalog. It proves the joins, filters and sums,
// not that the vendor's server takes the syntax.
package standin

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/evidence/dbscript"
)

// Catalog is a stand-in for a server.
type Catalog struct {
	// Tables is SQLite statements that create and fill the tables, "dual" or "dummy" included.
	Tables string
	// Rewrite holds pairs: a name that SQLite lacks, such as "group#", and what stands for it.
	Rewrite []string
	// Databases are those in which a section with InEachDatabase runs.
	Databases []string
	// DuringPause is SQLite statements for what happens between two samples.
	DuringPause string
}

var (
	sqliteError  = regexp.MustCompile(`(?m)^(?:Parse error|Runtime error|Error:) near line \d+: (.*)$`)
	vendorErrors = map[string]string{
		"ase":    "Msg 208, Level 16, State 1:\nServer 'STANDIN', Line 1:\n$1",
		"hana":   "* 259: $1 SQLSTATE: HY000",
		"oracle": "ERROR at line 1:\nORA-00942: $1",
	}
)

// Run returns what the script prints, with SQLite's errors in the vendor's form.
func Run(t testing.TB, script dbscript.Script, catalog Catalog) []byte {
	t.Helper()
	sqlite := testenv.Program(t, "sqlite3")
	run := func(input string, flags ...string) []byte {
		command := exec.Command(sqlite, append(flags, "-batch", "-init", "/dev/null", ":memory:")...)
		command.Stdin = strings.NewReader(input)
		output, _ := command.CombinedOutput() // a failed statement shows in the output
		return output
	}
	if output := run(catalog.Tables, "-bail"); len(output) > 0 {
		t.Fatalf("stand-in tables: %s", output)
	}
	script.Dialect.Setup, script.Dialect.Finish, script.Dialect.Terminator = "", "", ";"
	script.Dialect.Pause = "pragma query_only = off;\n" + catalog.DuringPause + ";\npragma query_only = on"
	script.Dialect.EachDatabase = func(query string) string {
		var queries []string
		for _, database := range catalog.Databases {
			queries = append(queries, strings.ReplaceAll(query, dbscript.DatabaseName, database))
		}
		return strings.Join(queries, ";\n")
	}
	// Nothing that the script does may change the tables.
	output := run(catalog.Tables + ";\npragma query_only = on;\n" + strings.NewReplacer(catalog.Rewrite...).Replace(script.String()))
	return sqliteError.ReplaceAll(output, []byte(vendorErrors[script.Product]))
}
