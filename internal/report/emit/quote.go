package emit

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
)

// ShellText quotes a text as one word for bash and ksh.
func ShellText(text string) string { return words(text)[0] }

var notASCII = regexp.MustCompile(`[^ -~]+`)

// PowerShellText quotes a text as an expression in plain ASCII. Windows
// PowerShell reads a saved script as ANSI, where UTF-8 can turn into quotes.
func PowerShellText(text string) string {
	if !notASCII.MatchString(text) {
		return literal(text)
	}
	return "('" + notASCII.ReplaceAllStringFunc(strings.ReplaceAll(text, "'", "''"), func(run string) string {
		spelt := "'"
		for _, unit := range utf16.Encode([]rune(run)) {
			spelt += fmt.Sprintf(" + [char]0x%04X", unit)
		}
		return spelt + " + '"
	}) + "')"
}
