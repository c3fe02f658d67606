package app

import (
	"maps"
	"slices"

	"sapwood/internal/base/config"
	"sapwood/internal/judge/limits"
)

// ConfigWords are those that sapwood.yaml may use.
var ConfigWords = config.Known{RuleIDs: Rules.IDs(), Roles: Joiner.Roles(), ShareLevels: slices.Sorted(maps.Keys(limits.ServiceLevels))}
