// Package stack is the model that everything else builds or judges: database
// directory → mount → volume → segment → disk → attachment → VM.
package stack

// Fact is a value that knows where it was seen, or why it is missing.
// The zero Fact is unknown.
type Fact[T any] struct {
	Value T
	Known bool
	// Origin says where the value was seen or, if it is unknown, why.
	Origin string
	basis  OriginKind
}

// OriginKind is how a value came to be known. Code asks it, and never the origin's sentence.
type OriginKind int

// The kinds of origin.
const (
	// OriginObserved is what a host, an export or a database showed.
	OriginObserved OriginKind = iota
	// OriginConfigured is what the user said in sapwood.yaml.
	OriginConfigured
	// OriginInferred is what a name or a convention suggests.
	OriginInferred
	// OriginPlanned is what a plan proposes.
	OriginPlanned
	// OriginMissing is the kind of an unknown fact.
	OriginMissing
)

// OriginKind is the kind of the fact's origin.
func (f Fact[T]) OriginKind() OriginKind {
	if !f.Known {
		return OriginMissing
	}
	return f.basis
}

// Asked reports whether any input spoke of the fact, even if only to say why it
// is missing. A rule gives no finding on a fact that nobody asked for.
func (f Fact[T]) Asked() bool { return f.Known || f.Origin != "" }

// Given makes a known fact that was configured, inferred or planned.
func Given[T any](kind OriginKind, value T, origin string) Fact[T] {
	return Fact[T]{Value: value, Known: true, Origin: origin, basis: kind}
}

// Seen makes a fact that was observed.
func Seen[T any](value T, origin string) Fact[T] {
	return Fact[T]{Value: value, Known: true, Origin: origin}
}

// Missing makes an unknown fact.
func Missing[T any](why string) Fact[T] { return Fact[T]{Origin: why} }

// Is reports whether the fact is known to have the value.
func Is[T comparable](fact Fact[T], value T) bool { return fact.Known && fact.Value == value }
