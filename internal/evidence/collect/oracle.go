package collect

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// oracleInstances gives what each Oracle database says of itself under --db.
func (l *linux) oracleInstances(facts *Facts, options Options) []*stack.Instance {
	if !options.QueryDatabases {
		return nil
	}
	var instances []*stack.Instance
	for _, sid := range sidsOf(facts, stack.Oracle) {
		if output := l.query(stack.Oracle, sid, ""); output != nil {
			instance := OracleScript(output).Host.Instances[0]
			instance.Name = cmp.Or(instance.Name, sid)
			if !strings.EqualFold(instance.Name, sid) {
				l.gap("Oracle %s is shown as the database %s, which answered for it.", sid, instance.Name)
			}
			if slices.ContainsFunc(instances, func(other *stack.Instance) bool { return strings.EqualFold(other.Name, instance.Name) }) {
				continue
			}
			l.followOraclePaths(instance.Oracle)
			instances = append(instances, instance)
		}
	}
	return instances
}

// addOracle keeps the names by which a script's output, saved apart, may know an ASM disk.
func (l *linux) addOracle(host *stack.Host) {
	for _, name := range slices.Sorted(maps.Keys(l.devices.byPath)) {
		if disks := host.DisksUnder(l.devices.byPath[name].DiskNames()); len(disks) == 1 && disks[0].Claim.Value.By == stack.ByASM {
			disks[0].Aliases = append(disks[0].Aliases, name)
		}
	}
}

// followOraclePaths resolves the directories of the files, which are few where the files are many.
func (l *linux) followOraclePaths(oracle *stack.OracleInstance) {
	resolved := map[string]string{}
	follow := func(places []stack.Place) {
		for i, place := range places {
			if !path.IsAbs(place.Path) {
				continue
			}
			dir := path.Dir(place.Path)
			if _, asked := resolved[dir]; !asked {
				resolved[dir] = ""
				if found, err := l.resolve(dir); err == nil {
					resolved[dir] = found.realPath
				}
			}
			if resolved[dir] != "" {
				places[i].RealPath = path.Join(resolved[dir], path.Base(place.Path))
			}
		}
	}
	follow(oracle.DataFiles)
	follow(oracle.TempFiles)
	for _, group := range oracle.RedoGroups.Value {
		follow(group.Members)
	}
	for _, group := range oracle.DiskGroups {
		for i, disk := range group.Disks {
			if !strings.HasPrefix(disk.Path, "/dev/") {
				continue
			}
			if names := l.deviceNamed(disk.Path).Value.DiskNames(); len(names) == 1 {
				group.Disks[i].Disk = names[0]
			}
		}
	}
}
