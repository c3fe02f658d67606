package hana

import (
	"cmp"

	"sapwood/internal/judge/diff"
	"sapwood/internal/model/stack"
)

func comparedSettings(instance *stack.Instance) []diff.Property {
	hana := Of(instance)
	if hana == nil {
		return nil
	}
	properties := []diff.Property{{Name: "version", Value: hana.Version}, {Name: "memory", Value: diff.Known(hana.Memory)}}
	for _, path := range hana.BasePaths.Value {
		properties = append(properties, diff.Property{Name: path.Key, Value: path.Path})
	}
	if hana.FileIO.Known {
		var set []string
		for _, setting := range hana.FileIO.Value {
			set = append(set, setting.Key+"="+setting.Value)
		}
		properties = append(properties, diff.Property{Name: "fileio", Value: cmp.Or(diff.Listed(set), "defaults")})
	}
	return properties
}
