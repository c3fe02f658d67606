package app

import (
	"maps"

	"sapwood/internal/base/config"
	"sapwood/internal/base/units"
)

// ConfigWords are those that sapwood.yaml may use.
var ConfigWords = config.Known{RuleIDs: Rules.IDs(), Roles: Joiner.Roles(), ShareLevels: shareLevels()}

func shareLevels() map[string]units.Throughput {
	levels := map[string]units.Throughput{}
	for _, platform := range Platforms {
		maps.Copy(levels, platform.ShareLevels)
	}
	return levels
}
