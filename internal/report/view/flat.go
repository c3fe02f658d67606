package view

import (
	"reflect"
	"slices"
	"strconv"
	"sync"
)

// Flat copies a struct into one that has the fields of its Inline and embedded structs in their place.
func Flat(document any) any {
	parts := flatParts{values: make([]reflect.Value, 0, 24), fields: make([]*reflect.StructField, 0, 24), shape: &flatShapes}
	parts.gather(reflect.ValueOf(document))
	shape := parts.shape
	shape.once.Do(func() { shape.build(parts.fields) })
	flat := reflect.New(shape.flat)
	for i, from := range shape.from {
		flat.Elem().Field(i).Set(parts.values[from])
	}
	return flat.Interface()
}

// flatShape is a node in the tree of the types that documents are made of. A flat type is dear to make.
type flatShape struct {
	// next goes by the type of the next part, which is nil for an empty Inline.
	next sync.Map
	// own are the fields of the type that led here.
	own  []reflect.StructField
	once sync.Once
	flat reflect.Type
	// from has the place among the document's fields of each field of flat.
	from []int
}

var flatShapes flatShape

func (s *flatShape) after(part reflect.Type) *flatShape {
	next, ok := s.next.Load(part)
	if !ok {
		made := &flatShape{}
		if part != nil {
			made.own = slices.Collect(part.Fields())
		}
		next, _ = s.next.LoadOrStore(part, made)
	}
	return next.(*flatShape)
}

func (s *flatShape) build(all []*reflect.StructField) {
	var fields []reflect.StructField
	for i, field := range all {
		// As in encoding/json, a struct's own field hides that of the one that it embeds.
		if !slices.ContainsFunc(all[i+1:], func(later *reflect.StructField) bool { return later.Tag == field.Tag }) {
			// The tags name them, and two parts may share a name in Go.
			fields, s.from = append(fields, reflect.StructField{Name: field.Name + strconv.Itoa(i), Type: field.Type, Tag: field.Tag}), append(s.from, i)
		}
	}
	s.flat = reflect.StructOf(fields)
}

type flatParts struct {
	fields []*reflect.StructField
	values []reflect.Value
	shape  *flatShape
}

func (p *flatParts) gather(part reflect.Value) {
	p.shape = p.shape.after(part.Type())
	own := p.shape.own
	for i := range own {
		switch value := part.Field(i); {
		case own[i].Anonymous:
			p.gather(value)
		case own[i].Type != reflect.TypeFor[Inline]():
			p.fields, p.values = append(p.fields, &own[i]), append(p.values, value)
		case value.IsNil():
			p.shape = p.shape.after(nil)
		default:
			p.gather(value.Elem())
		}
	}
}
