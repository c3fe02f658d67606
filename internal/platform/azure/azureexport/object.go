package azureexport

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// object is a JSON object with its keys in one spelling. Azure's tools differ
// in letter case, in whether "properties" wraps the fields, and in whether a
// scalar is a string, so no struct fits them all.
type object map[string]any

// asObject returns nil for a value of another type.
func asObject(value any) object {
	fields, ok := value.(map[string]any)
	if !ok {
		return nil
	}
	o := make(object, len(fields))
	for key, field := range fields {
		if key = strings.ReplaceAll(strings.ToLower(key), "_", ""); o[key] == nil {
			o[key] = field
		}
	}
	for key, field := range asObject(o["properties"]) {
		if o[key] == nil {
			o[key] = field
		}
	}
	return o
}

func (o object) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { _, ok := o[key]; return ok })
}

func (o object) child(key string) object { return asObject(o[key]) }

func (o object) children(key string) []object {
	list, _ := o[key].([]any)
	var children []object
	for _, item := range list {
		if child := asObject(item); child != nil {
			children = append(children, child)
		}
	}
	return children
}

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }

// text returns the first scalar under one of the keys that is not empty.
func (o object) text(keys ...string) string {
	for _, key := range keys {
		switch value := o[key].(type) {
		case string:
			if value = strings.TrimSpace(value); value != "" {
				return value
			}
		case float64:
			return strconv.FormatFloat(value, 'f', -1, 64)
		case bool:
			return strconv.FormatBool(value)
		}
	}
	return ""
}

// number returns 0 for what is no number from 0 to limit.
func (o object) number(limit float64, keys ...string) float64 {
	number, err := strconv.ParseFloat(o.text(keys...), 64)
	if err != nil || math.IsNaN(number) || number < 0 || number > limit {
		return 0
	}
	return number
}

func (o object) truth(keys ...string) (value, ok bool) {
	value, err := strconv.ParseBool(strings.ToLower(o.text(keys...)))
	return value, err == nil
}

// isCutOff reports whether ConvertTo-Json has put a type's name in place of an object.
func isCutOff(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.HasPrefix(value, "Microsoft.Azure.") || strings.HasPrefix(value, "System.") || strings.HasPrefix(value, "@{")
	case []any:
		return len(value) > 0 && isCutOff(value[0])
	default:
		return false
	}
}

// Resource is what a resource ID names.
type Resource struct{ Subscription, Group, Type, Name string }

// ParseID reads as much of a resource ID as there is. Type is in lower case.
func ParseID(id string) Resource {
	var resource Resource
	parts := strings.Split(strings.Trim(id, "/"), "/")
	for i := 0; i+1 < len(parts); i += 2 {
		switch key := strings.ToLower(parts[i]); key {
		case "subscriptions":
			resource.Subscription = parts[i+1]
		case "resourcegroups":
			resource.Group = parts[i+1]
		case "providers":
			resource.Type = strings.ToLower(parts[i+1])
		default:
			resource.Type, resource.Name = resource.Type+"/"+key, parts[i+1]
		}
	}
	return resource
}
