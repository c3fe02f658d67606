package view

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"

	"sapwood/internal/model/stack"
)

// Envelope starts the JSON of every report. The types that embed it are a
// contract: fields may be added, and none may change. What is unknown is left out.
type Envelope struct {
	Schema int `json:"schema"`
	// Errors are left out if nil, but not if empty.
	Errors []InputError `json:"errors,omitzero"`
	Notes  []string     `json:"notes,omitempty"`
}

// InputError is an input that could not be read.
type InputError struct {
	Input   string `json:"input"`
	Message string `json:"message"`
}

// NewEnvelope has today's version.
func NewEnvelope(errors []InputError, notes []string) Envelope { return Envelope{1, errors, notes} }

// Escaping says how <, > and & are spelt. Each command keeps the spelling that it was released with.
type Escaping bool

// The spellings.
const (
	Literal Escaping = false
	Escaped Escaping = true
)

// WriteJSON writes a struct that embeds an Envelope.
func WriteJSON(w io.Writer, document any, escaping Escaping) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(bool(escaping))
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// Inline is the place of a vendor's fields in a struct, where it has the tag `json:"-"`.
// It holds a struct of exported fields, or nil.
type Inline any

// Open is a struct with Inline fields. In JSON their fields stand in their place.
type Open[T any] struct{ Value T }

// MarshalJSON leaves the escaping to the encoder that calls it.
func (o Open[T]) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(Flat(o.Value))
	return text.Bytes(), err
}

// JSONSchemaAlias tells the library that writes docs/schemas to describe T.
func (o Open[T]) JSONSchemaAlias() any { return o.Value }

// Flat copies a struct into one that has the fields of its Inline and embedded structs in their place.
func Flat(document any) any {
	var fields []reflect.StructField
	var values []reflect.Value
	var gather func(reflect.Value)
	gather = func(part reflect.Value) {
		for field, value := range part.Fields() {
			switch {
			case field.Anonymous:
				gather(value)
			case field.Type != reflect.TypeFor[Inline]():
				// As in encoding/json, a struct's own field hides that of the one that it embeds.
				if i := slices.IndexFunc(fields, func(earlier reflect.StructField) bool { return earlier.Tag == field.Tag }); i >= 0 {
					fields, values = slices.Delete(fields, i, i+1), slices.Delete(values, i, i+1)
				}
				fields, values = append(fields, reflect.StructField{Name: field.Name, Type: field.Type, Tag: field.Tag}), append(values, value)
			case !value.IsNil():
				gather(value.Elem())
			}
		}
	}
	gather(reflect.ValueOf(document))
	for i := range fields {
		fields[i].Name += strconv.Itoa(i) // the tags name them, and two parts may share a name in Go
	}
	flat := reflect.New(reflect.StructOf(fields)).Elem()
	for i, value := range values {
		flat.Field(i).Set(value)
	}
	return flat.Interface()
}

// Each never returns nil, so that an empty list is written as [].
func Each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// IfKnown is nil for what is unknown.
func IfKnown[T any](fact stack.Fact[T]) *T {
	if !fact.Known {
		return nil
	}
	return &fact.Value
}

// Rounded keeps so many decimals.
func Rounded(number float64, decimals int) float64 {
	return math.Round(number*math.Pow10(decimals)) / math.Pow10(decimals)
}
