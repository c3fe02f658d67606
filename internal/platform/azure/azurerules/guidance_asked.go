package azurerules

import (
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// SectorOnV2 is the sector size that Microsoft expects for a role on Premium SSD v2, or zero.
func SectorOnV2(role stack.Role) units.Bytes {
	if role.Use() != stack.Data && role.Use() != stack.Log {
		return 0
	}
	return guidanceFor[role.Database()].v2Sector
}

// Distributions are the IDs of those that SAP supports under a database on Azure. It is nil where no list was found.
func Distributions(database stack.Database) []string { return guidanceFor[database].distributions }
