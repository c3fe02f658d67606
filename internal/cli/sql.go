package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"sapwood/internal/evidence/dbscript"
)

func (a *session) sqlCommand() *cobra.Command {
	var out output
	command := &cobra.Command{
		Use:   "sql ase|hana|oracle",
		Short: "Print the read-only script whose output check reads",
		Long: `Print a script for the vendor's client. It only reads, and its first lines say
how to run it. Give its saved output to "sapwood check", beside the host's
evidence or alone.

"sapwood collect --db" runs the scripts itself, as each database's owner and
never as root. sapwood sees no password, so store a login once, as the owner:

  ASE     aseuserstore set SAPWOOD 'HOST 4901' LOGIN PASSWORD
  HANA    hdbuserstore -i set SAPWOOD HOST:3NN13 USER
          and for a tenant with another login:
          hdbuserstore -i set SAPWOOD_TENANT HOST:3NN13@TENANT USER
  Oracle  needs none: sqlplus / as sysdba

SAPWOOD_DB_KEY in the environment names another key than SAPWOOD.`,
		Example: `  sapwood sql ase -o ase.sql
  isql -k SAPWOOD -X -b -w 2000 -i ase.sql -o ase.out
  sapwood check dbhost.json ase.out`,
		ValidArgs: []string{"ase", "hana", "oracle"},
		RunE: func(_ *cobra.Command, arguments []string) error {
			script, ok := dbscript.For(strings.ToLower(strings.Join(arguments, " ")))
			if !ok {
				return misuse("name one database: ase, hana or oracle")
			}
			return a.write(out, func(w io.Writer) error {
				_, err := io.WriteString(w, script.String())
				return err
			})
		},
	}
	out.addFlags(command)
	return command
}
