package catalog

import "sapwood/internal/model/stack"

// The databases that Microsoft's and SAP's tables for Azure single out.
const (
	ASE    stack.Database = "ase"
	HANA   stack.Database = "hana"
	Oracle stack.Database = "oracle"
)
