package tagged_test

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/evidence/parse/tagged"
)

const clean = `SW1|begin|ase|files,later|~
SW1|section|files|size,path|~
SW1|row|12|/a b/c|d.dat|~
SW1|row|7,0|/e|~
SW1|end|files|~
`

func files(t *testing.T, text string) string {
	t.Helper()
	if !tagged.Recognise([]byte(text), "ase") {
		t.Fatalf("not recognised:\n%s", text)
	}
	outputs, err := tagged.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	rows, problem := tagged.Rows(outputs[0], "files", func(row *tagged.Row) string { return fmt.Sprint(row.Int("size"), " ", row.Text("path")) })
	return strings.Join(append(rows, problem), ";")
}

func TestClientsLayoutsDoNotMatter(t *testing.T) {
	for name, dress := range map[string]func(string) string{
		"bare": func(row string) string { return row + "\n" },
		"isql": func(row string) string {
			return "1> 2>  line\r\n ------\r\n " + row + "   \r\n\r\n(1 row affected)\r\n"
		},
		"isql -s":        func(row string) string { return "|" + row + "   |\n" },
		"isql, wrapping": func(row string) string { return " " + row[:14] + "\n\t" + row[14:] + "\n\t    \n" },
		"isql -e":        func(row string) string { return "1> select '" + row + "' as line\n" + row + "\n" },
		"hdbsql":         func(row string) string { return "LINE\n\"" + row + "\"\n1 row selected (overall time 1 msec)\n" },
		"sqlplus":        func(row string) string { return "SQL> SQL> " + row + "\r" },
		"colours":        func(row string) string { return "\x1b[1m" + strings.ReplaceAll(row, " ", "\u00a0") + "\x1b[0m\n" },
		"mail":           func(row string) string { return "> \u00a0" + row + "\n" },
	} {
		text := "Welcome, password hunter2\n"
		for _, row := range strings.Split(strings.TrimSpace(clean), "\n") {
			text += dress(row)
		}
		if got := files(t, text); got != "12 /a b/c|d.dat;7 /e;" {
			t.Errorf("%s: %s", name, got)
		}
		if got := tagged.Scrub(text); got+"\n" != clean {
			t.Errorf("%s, scrubbed:\n%s", name, got)
		}
	}
}

func TestProblems(t *testing.T) {
	const second = "SW1|row|7,0|/e|~\n"
	for _, c := range []struct{ instead, want string }{
		{"Msg 10353, Level 14, State 9:\nServer 'AS1', Line 1:\nYou need mon_role.\n", "the server said: Msg 10353, Level 14, State 9: You need mon_role."},
		{"ERROR at line 3:\nORA-00942: table or view does not exist\n", "the server said: ORA-00942: table or view does not exist"},
		{"* 258: insufficient privilege\n", "the server said: * 258: insufficient privilege"},
		{"SW1|row|7|/e\n", "some of its rows are cut: run the client with a line width of 2000"},
		{"SW1|row|NaN|/e|~\n", `size is "NaN", which is no number`},
	} {
		text := strings.Replace(clean, second, c.instead, 1)
		for _, form := range []string{text, tagged.Scrub(text)} {
			if got := files(t, form); got != "12 /a b/c|d.dat;"+c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		}
	}
	outputs, _ := tagged.Parse([]byte(clean))
	if gaps := outputs[0].Gaps(); len(gaps) != 1 || gaps[0] != "Section later is unknown: the output is cut short before it." {
		t.Errorf("gaps: %q", gaps)
	}
	outputs, _ = tagged.Parse([]byte("* 258: insufficient privilege\n" + clean))
	if gaps := outputs[0].Gaps(); len(gaps) != 2 || !strings.Contains(gaps[1], "* 258") {
		t.Errorf("an error ahead of the rows gives the gaps %q", gaps)
	}
	if _, err := tagged.Parse([]byte("SW2|begin|ase|a|~")); err == nil || !strings.Contains(err.Error(), "another release") {
		t.Errorf("a later format gives %v", err)
	}
	if tagged.Recognise([]byte("select 'SW1|begin|ase|files|~' as line"), "ase") {
		t.Error("the script is taken for its output")
	}
}
