// Package pastedtest does to a tool's output what mail programs and web pages do.
package pastedtest

import (
	"regexp"
	"strings"

	"sapwood/internal/evidence/parse/pasted"
)

var decimalPoint = regexp.MustCompile(`([\s=;]\d+)\.(\d+[kM%]?(?:[\s,;]|$))`)

// Variants returns the text in each form that must read like the original,
// by name, and as a parser would get it.
func Variants(text string) map[string]string {
	eachLine := func(change func(string) string) string {
		lines := strings.Split(text, "\n")
		for i := range lines {
			lines[i] = change(lines[i])
		}
		return strings.Join(lines, "\n")
	}
	commas := decimalPoint.ReplaceAllString(text, "$1,$2")
	forms := map[string]string{
		"CRLF":           strings.ReplaceAll(text, "\n", "\r\n"),
		"double spaced":  strings.ReplaceAll(text, "\n", "\n\n"),
		"in a mail":      "Hello,\n\nhere are the 2 results from db 01:\n\n" + text + "\n\nRegards\n",
		"quoted":         eachLine(func(line string) string { return "> > " + line }),
		"indented":       eachLine(func(line string) string { return "\t  " + line }),
		"collapsed":      eachLine(func(line string) string { return strings.Join(strings.Fields(line), " ") }),
		"no-break space": strings.ReplaceAll(text, "  ", "\u00a0 "),
		"wrapped at 72":  eachLine(func(line string) string { return wrap(line, 72) }),
		"wrapped at 50":  eachLine(func(line string) string { return wrap(line, 50) }),
		"decimal commas": decimalPoint.ReplaceAllString(commas, "$1,$2"),
	}
	for name, form := range forms {
		forms[name] = string(pasted.Plain([]byte(form)))
	}
	return forms
}

func wrap(line string, width int) string {
	if len(line) <= width {
		return line
	}
	at := strings.LastIndexByte(line[:width], ' ')
	if at <= 0 {
		return line
	}
	return line[:at] + "\n" + wrap(line[at+1:], width)
}
