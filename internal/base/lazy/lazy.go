// Package lazy puts off work that most commands never need.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp gives an expression, which the first call compiles.
type Regexp func() *regexp.Regexp

// Compile is regexp.MustCompile for a package's variable.
func Compile(pattern string) Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
