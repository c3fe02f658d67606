package assemble

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"sapwood/internal/model/stack"
)

// mergeOracle takes from an older input what the newer lacks, and keeps the waits of both.
func mergeOracle(into, from *stack.OracleInstance, source stack.Source) {
	into.Release = cmp.Or(into.Release, from.Release)
	for _, period := range from.Periods {
		if source.Impossible {
			period.End = time.Time{}
		}
		// A longer period's average hides a busy hour here too.
		if !period.End.IsZero() && from.Switches.Value.PerHour > into.Switches.Value.PerHour &&
			!slices.ContainsFunc(into.Periods, func(later stack.WaitPeriod) bool { return later.End.IsZero() || later.SetsAside(period) }) {
			into.Switches = from.Switches
		}
		into.Periods = append(into.Periods, period)
	}
	fill(&into.RedoBlock, from.RedoBlock)
	fill(&into.DataBlock, from.DataBlock)
	fillList(&into.RedoGroups, from.RedoGroups)
	fill(&into.Switches, from.Switches)
	fill(&into.IOOptions, from.IOOptions)
	fill(&into.Demotions, from.Demotions)
	if len(into.DataFiles) == 0 {
		into.DataFiles, into.TempFiles = from.DataFiles, from.TempFiles
	}
	if len(into.DiskGroups) == 0 {
		into.DiskGroups = from.DiskGroups
	}
}

// joinOracle makes volumes of the ASM disk groups, and puts each file on its volume.
func joinOracle(host *stack.Host) {
	for _, instance := range host.InstancesOf(stack.Oracle) {
		oracle := instance.Oracle
		for _, group := range oracle.DiskGroups {
			if host.Volume("+"+group.Name) == nil {
				host.Volumes = append(host.Volumes, asmVolume(host, group))
			}
		}
		placeOracleFiles(host, instance.Name, stack.Data, oracle.DataFiles)
		placeOracleFiles(host, instance.Name, stack.Temp, oracle.TempFiles)
		for _, group := range oracle.RedoGroups.Value {
			placeOracleFiles(host, instance.Name, stack.Log, group.Members)
		}
	}
}

func placeOracleFiles(host *stack.Host, sid string, use stack.Use, files []stack.Place) {
	role := stack.RoleOf(stack.Oracle, use)
	for i, file := range files {
		volume, directory := oracleDirectory(host, file)
		if volume == nil {
			continue
		}
		files[i].Mount = volume.Mount
		named := slices.ContainsFunc(volume.Directories, func(other stack.Directory) bool {
			// SAP keeps temporary files among the data files.
			sameUse := other.Role == role || use == stack.Temp && other.Role.Use() == stack.Data
			configured := other.OriginKind == stack.OriginConfigured && other.Role.Use() != stack.Home && stack.Within(directory.RealPath, other.RealPath)
			return configured || sameUse && (other.SID == "" || strings.EqualFold(other.SID, sid))
		})
		if !named {
			directory.Role, directory.SID, directory.Origin, directory.OriginKind = role, strings.ToUpper(sid), "the database", stack.OriginObserved
			volume.Directories = append(volume.Directories, directory)
		}
	}
}

// oracleDirectory finds the volume of a file. A path whose links nobody
// followed is not put on the root file system, nor on a mount from a list that
// may lack the right one.
func oracleDirectory(host *stack.Host, file stack.Place) (*stack.Volume, stack.Directory) {
	if file.InASM() {
		group, _, _ := strings.Cut(strings.ToUpper(file.Path), "/")
		return host.Volume(group), stack.Directory{Path: group, RealPath: group}
	}
	directory := stack.Directory{Path: path.Dir(file.Path), RealPath: path.Dir(cmp.Or(file.RealPath, file.Path))}
	followed := file.RealPath != ""
	if !followed {
		if known := deepestNamed(host, file.Path); known.Path != "" {
			directory.RealPath, followed = path.Join(known.RealPath, strings.TrimPrefix(directory.Path, known.Path)), true
			if known.File {
				directory.RealPath = path.Dir(known.RealPath)
			}
		}
	}
	volume := host.Covering(directory.RealPath)
	if volume == nil || !followed && (volume.Mount == "/" || host.Volume("/") == nil && volume.Mount != directory.RealPath) {
		return nil, directory
	}
	return volume, directory
}

// deepestNamed returns the known data or log directory that a path lies in, whose links were followed.
func deepestNamed(host *stack.Host, name string) stack.Directory {
	var deepest stack.Directory
	for _, volume := range host.Volumes {
		for _, directory := range volume.Directories {
			if directory.Role.Use() != stack.Home && stack.Within(name, directory.Path) && len(directory.Path) > len(deepest.Path) {
				deepest = directory
			}
		}
	}
	return deepest
}
