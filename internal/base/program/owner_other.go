//go:build !unix

package program

import "io/fs"

// ownedBySystem is never asked where there is no root.
func ownedBySystem(fs.FileInfo) bool { return false }
