// Command sapwood plans, checks, measures and explains the storage under SAP databases.
package main

import (
	"os"

	"sapwood/internal/cli"
)

func main() { os.Exit(cli.Main()) }
