// Package acceptance holds the tests of sapwood as a whole: its promises, its
// guides, the properties of its model and the direction of its imports.
package acceptance
