package config

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

func (c *Config) addShare(key, value *yaml.Node, levels map[string]units.Throughput) error {
	mount := path.Clean(key.Value)
	switch {
	case !path.IsAbs(mount):
		return errorAt(key, "%q is no mount point; write shares as {/db/data: {level: ultra, quota: 4TiB}}", key.Value)
	case c.Shares[mount] != nil:
		return errorAt(key, "the share %q is given twice", mount)
	}
	share, level := &stack.Share{NetApp: true}, ""
	err := readFields(value, []field{
		{"level", serviceLevel(&level, slices.Sorted(maps.Keys(levels)))}, {"quota", quota(&share.Quota)},
		{"mibps", throughput(&share.Throughput)}, {"netapp", truth(&share.NetApp)},
	})
	switch {
	case err != nil:
		return err
	case !share.NetApp && level != "":
		return errorAt(key, "only NetApp Files has service levels; give mibps for %q", mount)
	case share.Throughput > 0: // it outranks level and quota
	case level == flexibleLevel:
		return errorAt(key, "the flexible level's throughput does not follow from the quota; give mibps for %q", mount)
	case (level == "") != (share.Quota == 0):
		return errorAt(key, "the share %q needs both level and quota, or mibps", mount)
	}
	if c.Shares == nil {
		c.Shares = map[string]*stack.Share{}
	}
	share.PerTiB, c.Shares[mount] = levels[level], share
	return nil
}

const flexibleLevel = "flexible"

func serviceLevel(target *string, levels []string) func(*yaml.Node) error {
	return func(value *yaml.Node) error {
		if *target = strings.ToLower(value.Value); !slices.Contains(levels, *target) && *target != flexibleLevel {
			return errorAt(value, "%q is no service level; the levels are %s and %s", value.Value,
				strings.Join(levels, ", "), flexibleLevel)
		}
		return nil
	}
}

func quota(target *units.Bytes) func(*yaml.Node) error {
	return func(value *yaml.Node) (err error) {
		// A smaller one has lost its unit.
		if *target, err = units.ParseBytes(value.Value); err != nil || *target < units.GiB {
			return errorAt(value, "%q is no quota; write it with its unit, like 4TiB or 500GiB", value.Value)
		}
		return nil
	}
}

func throughput(target *units.Throughput) func(*yaml.Node) error {
	return func(value *yaml.Node) error {
		number, err := strconv.ParseFloat(strings.Replace(value.Value, ",", ".", 1), 64)
		if err != nil || !(number >= 1 && number <= 1e6) {
			return errorAt(value, "%q is no throughput; write mibps as a number of MiB/s, like 300", value.Value)
		}
		*target = units.Throughput(number) * units.MiBps
		return nil
	}
}
