package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
)

func describeDatabases(host check.Host) ([]item, bool) {
	var items []item
	for _, instance := range host.Instances {
		properties := []property{{"product", string(instance.Kind)}}
		switch {
		case instance.ASE != nil:
			properties = append(properties, aseProperties(instance.ASE)...)
		case instance.HANA != nil:
			properties = append(properties, hanaProperties(instance.HANA)...)
		case instance.Oracle != nil:
			properties = append(properties, oracleProperties(instance.Oracle)...)
		}
		items = append(items, item{subject: "db:" + instance.Name, summary: string(instance.Kind), properties: properties})
	}
	return items, len(items) > 0
}

func aseProperties(ase *stack.ASEInstance) []property {
	properties := []property{{"version", ase.Version}, {"page size", known(ase.PageSize)}}
	for _, name := range slices.Sorted(maps.Keys(ase.Settings.Value)) {
		properties = append(properties, property{name, fmt.Sprint(ase.Settings.Value[name])})
	}
	if ase.Devices.Known {
		var devices []string
		for _, device := range ase.Devices.Value {
			devices = append(devices, fmt.Sprintf("%s (directio %t)", device.Size, device.DirectIO))
		}
		properties = append(properties, property{"devices", tallied(devices)})
	}
	return properties
}

func hanaProperties(hana *stack.HANAInstance) []property {
	properties := []property{{"version", hana.Version}, {"memory", known(hana.Memory)}}
	for _, path := range hana.BasePaths.Value {
		properties = append(properties, property{path.Key, path.Path})
	}
	if hana.FileIO.Known {
		var set []string
		for _, setting := range hana.FileIO.Value {
			set = append(set, setting.Key+"="+setting.Value)
		}
		properties = append(properties, property{"fileio", cmp.Or(listed(set), "defaults")})
	}
	return properties
}

func oracleProperties(oracle *stack.OracleInstance) []property {
	var groups []string
	for _, group := range oracle.RedoGroups.Value {
		groups = append(groups, group.Size.String())
	}
	properties := []property{
		{"version", oracle.Release}, {"redo block", known(oracle.RedoBlock)}, {"data block", known(oracle.DataBlock)},
		{"redo groups", tallied(groups)}, {"filesystemio_options", knownOrNone(oracle.IOOptions)},
	}
	if period := oracle.Period(); period != nil {
		average := func(wait stack.Fact[stack.Wait]) string {
			return unlessZero(wait.Value.Average.Round(10 * time.Microsecond))
		}
		properties = append(properties,
			property{"commit", average(period.Commit)}, property{"redo write", average(period.RedoWrite)}, property{"block read", average(period.BlockRead)})
	}
	return properties
}
