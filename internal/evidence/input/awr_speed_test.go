package input_test

import (
	"bytes"
	"os"
	"runtime"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
	"sapwood/internal/database/oracle"
	"sapwood/internal/evidence/collect"
)

// BenchmarkAWR reads reports of 50 MB, which must take under 5 s and 500 MiB.
// The bulk comes before the waits, and is the densest that a report has: table rows.
func BenchmarkAWR(b *testing.B) {
	for _, c := range []struct{ file, before, head, row, foot string }{
		{"10g.html", "<P>Top 5", "<table><tr><th>Statistic</th><th>Total</th><th>per Second</th></tr>\n",
			`<tr><td scope="row" class='awrc'>table fetch by rowid</td><td align="right" class='awrc'>1,234,567</td><td class='awrc'>342.94</td></tr>` + "\n", "</table>"},
		{"10g.txt", "Top 5", "Statistic                   Total  per Second\n-------------------- ------------ -----------\n",
			"table fetch by rowid    1,234,567      342.94\n", "\n"},
	} {
		b.Run(c.file, func(b *testing.B) {
			small, err := os.ReadFile(testenv.Repository("internal", "database", "oracle", "awr", "testdata", c.file))
			if err != nil {
				b.Fatal(err)
			}
			report := bytes.Replace(small, []byte(c.before), append(append([]byte(c.head), bytes.Repeat([]byte(c.row), 50_000_000/len(c.row))...), c.foot+c.before...), 1)
			for b.Loop() {
				text, _ := textfile.Read(bytes.NewReader(report), 64*units.MiB)
				facts, err := app.Reader.Read(text, collect.Options{})
				if err != nil || oracle.Of(facts[0].Host.Instances[0]).Period().Commit.Value.Count != 100000 {
					b.Fatal("misread: ", err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(units.Bytes(memory.Sys).In(units.MiB), "peak-MiB")
		})
	}
}
