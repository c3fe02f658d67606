package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sapwood/internal/app"
	"sapwood/internal/base/prose"
	"sapwood/internal/model/stack"
)

func (a *session) sqlCommand() *cobra.Command {
	var out output
	scripts := app.Collectors.Probes().Scripts
	var products []string
	var logins helpTable
	for _, script := range scripts {
		products = append(products, script.Product)
		lines := script.Client.StoreLogin
		if len(lines) == 0 {
			lines = []string{"needs none"}
		}
		logins.add(stack.Database(script.Product).Title(), lines)
	}
	command := &cobra.Command{
		Use:   "sql " + strings.Join(products, "|"),
		Short: "Print the read-only script whose output check reads",
		Long: `Print a script for the vendor's client. It only reads, and its first lines say
how to run it. Give its saved output to "sapwood check", beside the host's
evidence or alone.

"sapwood collect --db" runs the scripts itself, as each database's owner and
never as root. sapwood sees no password, so store a login once, as the owner:

` + logins.String() + `
SAPWOOD_DB_KEY in the environment names another key than SAPWOOD.`,
		Example: `  sapwood sql ase -o ase.sql
  isql -k SAPWOOD -X -b -w 2000 -i ase.sql -o ase.out
  sapwood check dbhost.json ase.out`,
		ValidArgs: products,
		RunE: func(_ *cobra.Command, arguments []string) error {
			at := slices.Index(products, strings.ToLower(strings.Join(arguments, " ")))
			if at < 0 {
				return misuse("name one database: %s", prose.Either(products))
			}
			return a.write(out, func(w io.Writer) error {
				_, err := io.WriteString(w, scripts[at].String())
				return err
			})
		},
	}
	out.addFlags(command)
	return command
}
