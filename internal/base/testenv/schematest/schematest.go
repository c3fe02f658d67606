// Package schematest keeps a JSON Schema in docs/schemas true to the type that
// writes the JSON, and keeps that type from losing what was published.
package schematest

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"sapwood/internal/base/testenv"
)

// Pin compares docs/schemas/NAME.json with a document's type. With
// UPDATE_SCHEMAS=1 it writes the file anew, unless a field is lost. The
// samples show which vendors' fields may stand in the place of a view.Inline.
func Pin(t *testing.T, name, title string, document any, samples ...any) {
	t.Helper()
	file, current := testenv.Repository("docs", "schemas", name+".json"), reflected(document, samples)
	current.Title = title
	text, err := json.MarshalIndent(current, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	text = append(text, '\n')

	publishedText, _ := os.ReadFile(file) // a new schema has no file yet
	var published jsonschema.Schema
	if err := json.Unmarshal(publishedText, &published); err != nil && publishedText != nil {
		t.Fatal(err)
	}
	kept := promises(current)
	for _, promise := range slices.Sorted(maps.Keys(promises(&published))) {
		if !kept[promise] {
			t.Errorf("scripts rely on %s, and the JSON of %s no longer gives that", promise, name)
		}
	}
	switch {
	case t.Failed() || bytes.Equal(text, publishedText):
	case os.Getenv("UPDATE_SCHEMAS") == "":
		t.Errorf("docs/schemas/%s.json is stale; run this test with UPDATE_SCHEMAS=1", name)
	default:
		if err := os.WriteFile(file, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// gatherInline notes, by the struct that holds them, the fields that are inlined anywhere in a value.
func gatherInline(value reflect.Value, found map[reflect.Type][]reflect.StructField) {
	switch value.Kind() {
	case reflect.Slice:
		for _, element := range value.Seq2() {
			gatherInline(element, found)
		}
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if inner.Kind() == reflect.Interface && field.Tag.Get("json") == "-" && !inner.IsNil() {
				found[value.Type()] = slices.AppendSeq(found[value.Type()], inner.Elem().Type().Fields())
			}
			gatherInline(inner, found)
		}
	}
}

func reflected(document any, samples []any) *jsonschema.Schema {
	inline := map[reflect.Type][]reflect.StructField{}
	for _, sample := range samples {
		gatherInline(reflect.ValueOf(sample), inline)
	}
	types := map[string]reflect.Type{}
	reflector := jsonschema.Reflector{
		Anonymous: true, AllowAdditionalProperties: true,
		AdditionalFields: func(t reflect.Type) []reflect.StructField { return inline[t] },
		Namer: func(t reflect.Type) string {
			if t.Name() == "" {
				return ""
			}
			name := path.Base(t.PkgPath()) + "." + strings.ToLower(strings.TrimSuffix(t.Name(), "JSON"))
			types[name] = t
			return name
		},
		Mapper: func(t reflect.Type) *jsonschema.Schema {
			// The shape of what encodes itself does not show in its fields.
			if t.Kind() == reflect.Struct && t.PkgPath() != "time" && t.Implements(reflect.TypeFor[json.Marshaler]()) {
				return &jsonschema.Schema{Description: "See the format's page."}
			}
			return nil
		},
	}
	schema := reflector.Reflect(document)
	for name, definition := range schema.Definitions {
		definition.Required = slices.DeleteFunc(definition.Required, func(key string) bool { return mayBeAbsent(types[name], key) })
	}
	// What even an empty document writes is always there, whatever its tag allows.
	var written map[string]json.RawMessage
	if text, err := json.Marshal(document); err == nil && json.Unmarshal(text, &written) == nil {
		root := schema.Definitions[path.Base(schema.Ref)]
		root.Required = nil
		for property := root.Properties.Oldest(); property != nil; property = property.Next() {
			if written[property.Key] != nil {
				root.Required = append(root.Required, property.Key)
			}
		}
	}
	return schema
}

// mayBeAbsent covers what the library takes for required: the fields of an
// embedded pointer, omitzero, and what a vendor adds.
func mayBeAbsent(owner reflect.Type, key string) bool {
	for _, field := range reflect.VisibleFields(owner) {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); name == key {
			_, nilOnTheWay := reflect.Zero(owner).FieldByIndexErr(field.Index)
			return nilOnTheWay != nil || strings.Contains(options, "omitzero")
		}
	}
	return true
}

// promises lists each field by its path and type, and again if it is always there.
func promises(root *jsonschema.Schema) map[string]bool {
	found := map[string]bool{}
	var walk func(at string, schema *jsonschema.Schema, within []string)
	walk = func(at string, schema *jsonschema.Schema, within []string) {
		if schema == nil || slices.Contains(within, schema.Ref) {
			return
		}
		if schema.Ref != "" {
			schema, within = root.Definitions[path.Base(schema.Ref)], append(within, schema.Ref)
		}
		if schema.Type != "" {
			found[at+" as "+schema.Type] = true
		}
		for _, key := range schema.Required {
			found[at+"."+key+" being there"] = true
		}
		walk(at+"[]", schema.Items, within)
		if schema.Properties != nil {
			for property := schema.Properties.Oldest(); property != nil; property = property.Next() {
				walk(at+"."+property.Key, property.Value, within)
			}
		}
	}
	walk("$", root, nil)
	return found
}
