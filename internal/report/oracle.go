package report

import (
	"sapwood/internal/check"
	"sapwood/internal/stack"
	"sapwood/internal/term"
)

type oracleJSON struct{}

func oracleToJSON(*stack.OracleInstance) oracleJSON { return oracleJSON{} }

func writeOracle(*term.Page, check.Host, *stack.Instance) {}
