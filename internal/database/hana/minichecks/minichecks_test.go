package minichecks

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const table = `Hello, here is this morning's run.
|CHID |DESCRIPTION                                 |HOST  |VALUE              |EXPECTED_VALUE|C|SAP_NOTE|
|M0008|System ID / database name                   |      |HN1 / HN1          |              | |        |
|M0010|Analysis date                               |      |2026/12/01 08:00:00|              | |        |
|M0313|I/O read latency data avg. (ms, short-term) |hana01|n/a                |<= 10.00      | | 1999930|
|M0329|I/O write latency log avg. (ms, short-term) |hana01|1.20               |<= 5.00       | | 1999930|
|     |                                            |hana02|12.50              |<= 5.00       |X| 1999930|
|M0340|Log switch wait count ratio (%)             |hana01|0                  |<= 1          | | 2215131|
|     |                                            |hana02|7                  |<= 1          |X| 2215131|
|M0361|Number of failed I/O writes                 |hana01|3                  |0             |X| 1999930|
Number of failed I/O writes is what worries us.
`

func rewritten(change func(cells []string) string) string {
	var lines []string
	for line := range strings.SplitSeq(table, "\n") {
		if inner, isRow := strings.CutPrefix(line, "|"); isRow {
			cells := strings.Split(strings.TrimSuffix(inner, "|"), "|")
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			line = change(cells)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestEachClientsColumns(t *testing.T) {
	const want = "HN1 hana01 12-01 [1 true] [5 false]; HN1 hana02 12-01 [1 false]; "
	for name, text := range map[string]string{
		"bars":      table,
		"tabs":      rewritten(func(cells []string) string { return strings.Join(cells, "\t") }),
		"spaces":    rewritten(func(cells []string) string { return strings.Join(cells, " ") }),
		"hdbsql":    rewritten(func(cells []string) string { return `"` + strings.Join(cells, ` ","`) + `"` }),
		"reversed":  rewritten(func(cells []string) string { slices.Reverse(cells); return `"` + strings.Join(cells, `","`) + `"` }),
		"no number": rewritten(func(c []string) string { return strings.Join([]string{c[2], c[1], c[4], c[3]}, "\t") }),
		"German":    strings.ReplaceAll(rewritten(func(cells []string) string { return strings.Join(cells, ";") }), "12.50", "12,50"),
	} {
		hosts, err := Parse([]byte(text))
		var got string
		for _, host := range hosts {
			got += host.SID + " " + host.Name + host.Date.Format(" 01-02")
			for _, check := range host.Checks {
				got += fmt.Sprint(" [", check.Topic, " ", check.Met, "]")
			}
			got += "; "
		}
		if got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestLostColumnsAreRefusedWithTheirLine(t *testing.T) {
	if _, err := Parse([]byte("Hello\nM0329 I/O write latency log avg. (ms, short-term)hana011.20<= 5.00")); err == nil || !strings.HasPrefix(err.Error(), "line 2:") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(table)
	f.Fuzz(func(t *testing.T, text string) {
		hosts, _ := Parse([]byte(text))
		for _, host := range hosts {
			if len(host.Checks) == 0 || host.Checks[0].Topic < Latency || host.Checks[0].Topic > FailedWrites {
				t.Errorf("got %+v", host)
			}
		}
	})
}
