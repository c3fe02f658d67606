package oracle

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

var redoDirectory = collect.Named(`(?:orig|mirr)log[A-Z]?`, stack.Log)

// collector finds Oracle in the directories that SAP's installer makes, with their usual variants.
var collector = collect.Database{
	Paths: collect.Paths{
		Root: "/oracle",
		Directories: []collect.PathPattern{
			collect.Named(`sapdata`, stack.Data), redoDirectory, collect.Named(`oraarch`, stack.Archive),
			collect.Named(`saptemp`, stack.Temp), collect.Named(`backups?`, stack.Backup),
		},
		AIXMounts: []collect.PathPattern{redoDirectory},
	},
	Script:    &Script,
	Instances: findInstances,
	RunsOnAIX: true,
	DiskManager: &collect.DiskManager{
		Claim: byASM, Content: "oracleasm", Head: probe.DiskSignature{Answer: "asm", Offset: 32, Magic: "ORCLDISK"},
	},
}

// findInstances gives what each Oracle database says of itself under --db.
func findInstances(in *collect.Inspection, facts *collect.Facts) []*stack.Instance {
	var instances []*stack.Instance
	for _, sid := range facts.SIDs(Kind) {
		if output := in.Query(Script, sid, ""); output != nil {
			instance := fromScript(output).Host.Instances[0]
			instance.Name = cmp.Or(instance.Name, sid)
			if !strings.EqualFold(instance.Name, sid) {
				in.Gap("Oracle %s is shown as the database %s, which answered for it.", sid, instance.Name)
			}
			if slices.ContainsFunc(instances, func(other *stack.Instance) bool { return strings.EqualFold(other.Name, instance.Name) }) {
				continue
			}
			followPaths(in, Of(instance))
			instances = append(instances, instance)
		}
	}
	return instances
}

// followPaths resolves the directories of the files, which are few where the files are many.
func followPaths(in *collect.Inspection, oracle *Database) {
	resolved := map[string]string{}
	follow := func(places []stack.Place) {
		for i, place := range places {
			if !path.IsAbs(place.Path) {
				continue
			}
			dir := path.Dir(place.Path)
			if _, asked := resolved[dir]; !asked {
				resolved[dir] = ""
				if found, err := in.RealPath(dir); err == nil {
					resolved[dir] = found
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
			if names := in.DisksBehind(disk.Path); len(names) == 1 {
				group.Disks[i].Disk = names[0]
			}
		}
	}
}
