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
}

// Seen makes a known fact.
func Seen[T any](value T, origin string) Fact[T] {
	return Fact[T]{Value: value, Known: true, Origin: origin}
}

// Missing makes an unknown fact.
func Missing[T any](why string) Fact[T] { return Fact[T]{Origin: why} }

// Is reports whether the fact is known to have the value.
func Is[T comparable](fact Fact[T], value T) bool { return fact.Known && fact.Value == value }
