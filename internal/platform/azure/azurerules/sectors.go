package azurerules

import (
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// SectorOnV2 is the sector size that Microsoft advises for a role on Premium SSD v2, or zero.
func SectorOnV2(role stack.Role) units.Bytes { return guidanceFor[role.Database()].v2Sector }
