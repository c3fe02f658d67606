// Package lists adds what the slices package lacks.
package lists

import "slices"

// AppendNew appends those of the items that the list does not have yet.
func AppendNew[List ~[]T, T comparable](list List, items ...T) List {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Map converts each item. It gives nil for none.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Filter returns the items to keep, in a new list. It gives nil for none.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// All reports whether every item passes a test, which holds for none too.
func All[T any](items []T, passes func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !passes(item) })
}
