package pasted

import (
	"strings"
	"testing"
)

func TestPlain(t *testing.T) {
	const table = "Event  Waits\n  sync     7\n"
	for text, want := range map[string]string{
		"Event\u00a0 Waits\r\r\n  sync     7\r":          table,
		"> > Event  Waits\n> >   sync     7\n":           table,
		"\t Event  Waits\n\t   \x1b[1msync     7\n":      table,
		"Hello\n\tEvent\n":                               "Hello\n\tEvent\n",
		"<table\n><tr>\n<td>\n1\n</td>\n</tr>\n</table>": "<table\n><tr>\n<td>\n1\n</td>\n</tr>\n</table>",
		"> 32=0.0%,\n>=64=100.0%\n":                      "32=0.0%,\n>=64=100.0%\n",
	} {
		if got := string(Plain([]byte(text))); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add("> a\u00a0b\r\n>\t\x1b[0m{\"c\": 1,5}\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines := Lines([]byte(text))
		if !strings.Contains(text, "\r") && len(lines) != strings.Count(text, "\n")+1 {
			t.Errorf("the lines have moved: %q", lines)
		}
		if len(JSON(lines)) != len(strings.Join(lines, "\n")) {
			t.Errorf("the bytes have moved: %q", JSON(lines))
		}
	})
}
