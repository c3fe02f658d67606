package view

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// Inline is the place of a vendor's fields in a struct, where it has the tag `json:"-"`.
// It holds a struct of exported fields, or nil.
type Inline any

// Open is a struct with Inline fields. In JSON their fields stand in their place.
type Open[T any] struct{ Value T }

func (Open[T]) open() {}

// MarshalJSON leaves the escaping to the encoder that calls it.
func (o Open[T]) MarshalJSON() ([]byte, error) { return o.AppendJSON(nil, "") }

// JSONSchemaAlias tells the library that writes docs/schemas to describe T.
func (o Open[T]) JSONSchemaAlias() any { return o.Value }

// AppendJSON writes what WriteJSON would at that indent. encoding/json knows no inline fields, and
// would go through a landscape's text three times; it is left all but structs, lists and plain text.
func (o Open[T]) AppendJSON(out []byte, indent string) ([]byte, error) {
	w := inliner{out: out, lineStart: []byte("\n" + indent)}
	value := reflect.ValueOf(o.Value)
	w.value(value, shapeOf(value.Type()))
	return w.out, w.err
}

// shape is how a type is written. Its kind is Invalid for one that is left to encoding/json.
type shape struct {
	kind   reflect.Kind
	open   bool
	item   *shape
	fields []field
}

type field struct {
	*shape
	index                       []int
	key                         string
	inline, omitEmpty, omitZero bool
}

var shapes sync.Map

// shapeOf takes no type that holds itself.
func shapeOf(t reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	s := &shape{}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer, kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8 && !spellsItself(t):
		s.kind, s.item = kind, shapeOf(t.Elem())
	case t.Implements(reflect.TypeFor[interface{ open() }]()):
		s.open, s.item = true, shapeOf(t.Field(0).Type)
	case spellsItself(t):
	case kind == reflect.Struct:
		s.kind, s.fields = kind, fieldsOf(t)
	case kind == reflect.String, kind == reflect.Bool, kind == reflect.Int, kind == reflect.Int64, kind == reflect.Float64:
		s.kind = kind
	}
	shapes.Store(t, s)
	return s
}

func spellsItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func fieldsOf(t reflect.Type) (fields []field) {
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Type == reflect.TypeFor[Inline]():
			fields = append(fields, field{index: f.Index, inline: true})
		case !f.Anonymous && f.IsExported() && name != "-":
			fields = append(fields, field{shapeOf(f.Type), f.Index, `"` + cmp.Or(name, f.Name) + `": `, false, options == "omitempty", options == "omitzero"})
		}
	}
	return fields
}

type inliner struct {
	out, lineStart []byte
	err            error
}

func (w *inliner) value(v reflect.Value, s *shape) {
	switch {
	case s.open:
		w.value(v.Field(0), s.item)
	case s.kind == reflect.String && w.plainText(v.String()):
	case s.kind == reflect.Bool:
		w.out = strconv.AppendBool(w.out, v.Bool())
	case s.kind == reflect.Int, s.kind == reflect.Int64:
		w.out = strconv.AppendInt(w.out, v.Int(), 10)
	case s.kind == reflect.Float64 && 1e-6 <= v.Float() && v.Float() < 1e21: // without an exponent
		w.out = strconv.AppendFloat(w.out, v.Float(), 'f', -1, 64)
	case s.kind == reflect.Pointer && !v.IsNil():
		w.value(v.Elem(), s.item)
	case s.kind == reflect.Slice && !v.IsNil():
		w.begin('[')
		for i := range v.Len() {
			w.next()
			w.value(v.Index(i), s.item)
		}
		w.end('[', ']')
	case s.kind == reflect.Struct:
		w.begin('{')
		w.fields(v, s)
		w.end('{', '}')
	default:
		text := bytes.NewBuffer(w.out)
		encoder := json.NewEncoder(text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent(string(w.lineStart[1:]), "  ")
		if err := encoder.Encode(v.Interface()); err != nil {
			w.err = err
		}
		w.out = bytes.TrimSuffix(text.Bytes(), []byte("\n"))
	}
}

func (w *inliner) fields(of reflect.Value, s *shape) {
	for i := range s.fields {
		f := &s.fields[i]
		v := of.Field(f.index[0])
		if len(f.index) > 1 {
			v, _ = of.FieldByIndexErr(f.index) // none, where an embedded pointer is nil
		}
		switch {
		case !v.IsValid(), f.inline && v.IsNil(), f.omitZero && v.IsZero(), f.omitEmpty && isEmpty(v):
		case f.inline:
			w.fields(v.Elem(), shapeOf(v.Elem().Type()))
		default:
			w.next()
			w.out = append(w.out, f.key...)
			w.value(v, f.shape)
		}
	}
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String, reflect.Slice, reflect.Map:
		return v.Len() == 0
	default:
		return v.Kind() != reflect.Struct && v.IsZero()
	}
}

// plainText writes a text of printable ASCII, and no other.
func (w *inliner) plainText(text string) bool {
	before, start := len(w.out), 0
	w.out = append(w.out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case standsForItself[c]:
		case c == '"' || c == '\\':
			w.out = append(w.out, text[start:i]...)
			w.out, start = append(w.out, '\\'), i
		default:
			w.out = w.out[:before]
			return false
		}
	}
	w.out = append(w.out, text[start:]...)
	w.out = append(w.out, '"')
	return true
}

var standsForItself = func() (table [256]bool) {
	for c := ' '; c <= '~'; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

func (w *inliner) begin(opening byte) {
	w.out, w.lineStart = append(w.out, opening), append(w.lineStart, "  "...)
}

func (w *inliner) next() {
	if last := w.out[len(w.out)-1]; last != '{' && last != '[' {
		w.out = append(w.out, ',')
	}
	w.out = append(w.out, w.lineStart...)
}

func (w *inliner) end(opening, closing byte) {
	if w.lineStart = w.lineStart[:len(w.lineStart)-2]; w.out[len(w.out)-1] != opening {
		w.out = append(w.out, w.lineStart...)
	}
	w.out = append(w.out, closing)
}
