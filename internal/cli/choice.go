package cli

import (
	"fmt"
	"slices"
	"strings"
)

// choice is a flag that takes one of a few words, in any letter case.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.allowed, "|") }

func (c *choice) Set(text string) error {
	i := slices.IndexFunc(c.allowed, func(word string) bool { return strings.EqualFold(word, text) })
	if i < 0 {
		return fmt.Errorf("choose from %s", strings.Join(c.allowed, ", "))
	}
	c.value = c.allowed[i]
	return nil
}
