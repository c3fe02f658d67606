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
