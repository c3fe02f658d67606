package ase

import (
	"fmt"
	"maps"
	"slices"

	"sapwood/internal/judge/diff"
	"sapwood/internal/model/stack"
)

func comparedSettings(instance *stack.Instance) []diff.Property {
	ase := Of(instance)
	if ase == nil {
		return nil
	}
	properties := []diff.Property{{Name: "version", Value: ase.Version}, {Name: "page size", Value: diff.Known(ase.PageSize)}}
	for _, name := range slices.Sorted(maps.Keys(ase.Settings.Value)) {
		properties = append(properties, diff.Property{Name: name, Value: fmt.Sprint(ase.Settings.Value[name])})
	}
	if ase.Devices.Known {
		var devices []string
		for _, device := range ase.Devices.Value {
			devices = append(devices, fmt.Sprintf("%s (directio %t)", device.Size, device.DirectIO))
		}
		properties = append(properties, diff.Property{Name: "devices", Value: diff.Tallied(devices)})
	}
	return properties
}
