package input_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv"
	"sapwood/internal/base/textfile"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
)

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func TestRunsPastALimitAreRefused(t *testing.T) {
	const header = "Device r/s rkB/s wkB/s\n"
	for want, text := range map[string]string{
		"5,000,000":          strings.Repeat("\n", textfile.MaxLines+1),
		"100 levels":         `{"fio version": "3", "jobs": ` + strings.Repeat("[", 200),
		"50,000":             `{"fio version": "3", "jobs": [` + strings.Repeat("{},", 50_000),
		"500,000":            `{"format": "sapwood-bench", "steps": [` + strings.Repeat("{},", 500_000) + "{}]}",
		"5,000: split it":    strings.Repeat(runTexts["HWCCT"], measure.MaxRuns+1),
		"10,000":             header + numbered("d%d 1 1 1\n", measure.MaxDevices+1),
		"1,000,000 readings": numbered(header+"d%d 1 1 1\n", 1001),
	} {
		if _, err := readRuns(text); err == nil || !strings.Contains(err.Error(), "limit of "+want) {
			t.Errorf("got %v, want the limit of %s", err, want)
		}
	}
}

func TestHostsPastALimitAreRefused(t *testing.T) {
	for want, text := range map[string]string{
		"100 levels": strings.Repeat("[", 200),
		"1,500,000":  "[" + strings.Repeat("{},", 1_500_000),
		"256 KiB":    numbered("[domain/d%d]\n", 20_000),
		"1000":       strings.Repeat(scriptHead, 1001),
	} {
		if _, err := readHost(text); err == nil || !strings.Contains(err.Error(), "limit of "+want) {
			t.Errorf("got %v, want the limit of %s", err, want)
		}
	}
}

// BenchmarkTenfold reads an input and one ten times as long.
// Neither ratio may exceed 12.
func BenchmarkTenfold(b *testing.B) {
	host := func(text string) error { _, err := readHost(text); return err }
	runs := func(text string) error {
		file, err := readRuns(text)
		if err == nil && len(app.Explainer.All(file.Runs, explain.Setting{})) == 0 {
			b.Fatal("no verdict")
		}
		return err
	}
	repeated := func(head, part, foot string, count int) func(int) string {
		return func(times int) string { return head + strings.Repeat(part, count*times) + foot }
	}
	inserted := func(file, before string, bulk func(int) string) func(int) string {
		return func(times int) string {
			return strings.Replace(content(b, testenv.Repository(file)), before, bulk(times)+before, 1)
		}
	}
	for _, c := range []struct {
		name  string
		read  func(string) error
		input func(times int) string
	}{
		{"fio", runs, repeated("", fioNormal, "", 450)},
		{"fio-json", runs, func(times int) string {
			return numbered(strings.Replace(fioJSON, `"scan"`, `"scan%d"`, 1), 450*times)
		}},
		{"iostat", runs, repeated("", iostatReport, "", 6000)},
		{"iostat-json", runs, repeated(`{"sysstat": {"hosts": [{"statistics": [`, iostatJSONReport+",\n", "{}]}]}}", 6000)},
		{"sar", runs, repeated("10:00:00 DEV tps rkB/s wkB/s aqu-sz\n", sarRows, "", 10_000)},
		{"aix-iostat", runs, repeated("avgserv\n", aixDisk, "", 10_000)},
		{"watch", runs, func(times int) string {
			counted := numbered(`"sd%d": [2300, 36800, 20000, 0, 0, 0, 1000, 20000], `, 16) + `"sdc": []`
			return strings.Replace(runTexts["watch"], `"devices": [`, `"devices": [`+numbered(`{"name": "sd%d"}, `, 16), 1) +
				numbered(`{"ms": 1%04d000, "counted": {`+counted+"}}\n", 990*times)
		}},
		{"awr-text", host, inserted("internal/database/oracle/awr/testdata/10g.txt", "Top 5",
			repeated("Statistic         Total\n------------ ----------\n", "table scans   1,234,567\n", "\n", 40_000))},
		{"awr-html", host, inserted("internal/database/oracle/awr/testdata/10g.html", "<P>Top 5",
			repeated("<table><tr><th>Statistic</th><th>Total</th></tr>\n", "<tr><td>table scans</td><td>1,234,567</td></tr>\n", "</table>", 20_000))},
		{"sql-script", host, func(times int) string { return scriptHead + numbered("SW1|row|setting %d|1|~\n", 2400*times) }},
		{"trcrpt", host, repeated("", traceLine, "", 15_000)},
		{"azure-export", host, func(times int) string {
			return "[" + numbered(strings.Replace(azureVM, `"db"`, `"db%d"`, 1)+",\n", 1000*times) + azureVM + "]"
		}},
		{"recording", host, inserted("examples/ase-sound.json", `"/proc/sys/kernel/hostname"`, func(times int) string {
			return numbered(`"/sys/block/sd%d/size": "1073741824",`+"\n", 10_000*times)
		})},
	} {
		b.Run(c.name, func(b *testing.B) {
			small, large := c.input(1), c.input(10)
			var times, memories []float64
			for b.Loop() {
				// Ten small readings take as long as the large one, and so meet as much noise.
				smallTime, smallMemory := cost(b, c.read, small, 10)
				largeTime, largeMemory := cost(b, c.read, large, 1)
				times, memories = append(times, 10*largeTime/smallTime), append(memories, 10*largeMemory/smallMemory)
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2], "x-time")
			b.ReportMetric(slices.Max(memories), "x-memory")
		})
	}
}

func cost(b *testing.B, read func(string) error, text string, count int) (seconds, allocated float64) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	for range count {
		if err := read(text); err != nil {
			b.Fatal(err)
		}
	}
	seconds = time.Since(start).Seconds()
	runtime.ReadMemStats(&after)
	return seconds, float64(after.TotalAlloc - before.TotalAlloc)
}
