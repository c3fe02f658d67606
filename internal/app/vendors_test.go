package app

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/database"
)

// undeclared lists the parts that are neither given nor in lacks, and those that are both.
// Each field is a part, but where inner names parts within it.
func undeclared[Part ~string](vendor any, lacks map[Part]string, inner ...Part) []Part {
	value, parts := reflect.ValueOf(vendor), slices.Concat(inner, slices.Collect(maps.Keys(lacks)))
	for field := range value.Type().Fields() {
		if field.Name != "Lacks" && !slices.ContainsFunc(inner, func(part Part) bool { return strings.HasPrefix(string(part), field.Name+".") }) {
			parts = append(parts, Part(field.Name))
		}
	}
	slices.Sort(parts)
	return slices.DeleteFunc(slices.Compact(parts), func(part Part) bool {
		field := value
		for name := range strings.SplitSeq(string(part), ".") {
			field = field.FieldByName(name)
		}
		return field.IsValid() && field.IsZero() == (lacks[part] != "")
	})
}

func TestEachVendorGivesEachPartOrSaysWhyNot(t *testing.T) {
	const fault = "%s: give each of %v, or say in Lacks why not, but not both"
	for _, product := range Databases {
		if parts := undeclared(product, product.Lacks, database.Paths, database.Script); len(parts) > 0 {
			t.Errorf(fault, product.Kind, parts)
		}
	}
	for _, platform := range Platforms {
		if parts := undeclared(platform, platform.Lacks); len(parts) > 0 {
			t.Errorf(fault, platform.Name, parts)
		}
	}
}

func TestAForgottenPartIsFound(t *testing.T) {
	product := Databases[0]
	product.Control, product.Collect.Script, product.Lacks = nil, nil, maps.Clone(product.Lacks)
	product.Lacks[database.Layout] = "no longer true"
	want := []database.Part{database.Script, database.Control, database.Layout}
	if got := undeclared(product, product.Lacks, database.Paths, database.Script); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
