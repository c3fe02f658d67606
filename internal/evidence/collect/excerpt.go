package collect

import (
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// Excerpt is the pasted output that Facts were made of. A mail and its reply show one host only together.
type Excerpt interface {
	// Contradicts reports whether both hold the same output, with different text.
	Contradicts(other Excerpt) bool
	// With adds a later excerpt.
	With(later Excerpt) Facts
}

// Pasted is what a platform knows of pasted text.
type Pasted struct {
	// Table reads the output of the platform's own tool at the start of some lines, none of them empty, and says
	// how many are its own. command is the line that was typed above it, if any. The Facts are views from outside.
	Table func(lines []string, command string, options Options) (facts []Facts, used int, err error)
	// Sizes finds the sizes of machines that a line names, in the platform's spelling.
	Sizes func(line string) []string
	// Link gives the path of one of its udev links, whose listing shows no directory.
	Link func(name string) string
}

// PastedLinux collects a host of which a source knows only some listings.
func PastedLinux(source *probe.Evidence, options Options) Facts {
	options.AskMetadata, options.QueryDatabases = false, false
	facts := Linux(source, options)
	// What was never asked for is no gap, and gives no finding.
	facts.Host.Gaps, facts.PlatformGap, facts.Host.Tuning = nil, "", &stack.Tuning{}
	facts.Host.Cluster = nil
	return facts
}
