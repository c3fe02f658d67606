package iostat_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/iostat"
	"sapwood/internal/evidence/parse/pasted/pastedtest"
	"sapwood/internal/model/measure"
)

// summary lists the samples of all disks together.
func summary(t *testing.T, text string) string {
	t.Helper()
	runs, err := iostat.Parse([]byte(text))
	if err != nil {
		return err.Error()
	}
	return samplesOf(runs)
}

func samplesOf(runs []measure.Run) string {
	var parts []string
	for _, run := range runs {
		parts = append(parts, string(run.Tool))
		for _, s := range run.Samples {
			parts = append(parts, fmt.Sprintf("%s:%.0f/%.1f", s.Interval, s.Rate().IOPS, s.Rate().Throughput.In(units.MiBps)))
		}
	}
	return strings.Join(parts, " ")
}

const (
	banner = "Linux 5.14.21 (db1) \t12/25/2026 \t_x86_64_\t(8 CPU)\n\n"
	header = "Device r/s rkB/s rrqm/s %rrqm r_await rareq-sz w/s wkB/s wrqm/s %wrqm w_await wareq-sz aqu-sz %util\n"
	aix    = `hdisk4         xfer:  %tm_act      bps      tps      bread      bwrtn
                         99.0     10.5M   300.0       8.4M       2.1M
               read:      rps  avgserv  minserv  maxserv   timeouts      fails
                        200.0      4.0      0.3     1.2S           0          1
              write:      wps  avgserv  minserv  maxserv   timeouts      fails
                        100.0      1.0      0.2      0.7           0          0
              queue:  avgtime  mintime  maxtime  avgwqsz    avgsqsz     sqfull
                          7.0      0.0     35.3      2.0        1.0       250.0
`
)

func row(name string, reads float64) string {
	return fmt.Sprintf("%s %.2f %.2f 0.00 0.00 2.00 8.00 0.00 0.00 0.00 0.00 0.00 0.00 1.00 50.00\n", name, reads, 8*reads)
}

func report(stamp string, rows ...string) string {
	return stamp + "\navg-cpu: %user %nice %system %iowait %steal %idle\n 1.00 0.00 1.00 9.00 0.00 89.00\n\n" + header + strings.Join(rows, "") + "\n"
}

func TestFormats(t *testing.T) {
	boot := banner + report("12/25/2026 11:59:55 PM", row("sda", 1))
	const sar = "23:50:00 DEV tps rkB/s wkB/s areq-sz aqu-sz await %util\n"
	for name, c := range map[string]struct{ text, want string }{
		"each request once, past midnight": {
			boot + report("12/26/2026 12:00:00 AM", row("dm-0", 256), row("mpatha", 256), row("md0", 256), row("sda", 128), row("sda1", 128), row("nvme0n1", 128), row("nvme0n1p1", 9)),
			"iostat 5s:256/2.0",
		},
		"idle rows left out": {boot + report("2026-12-26T00:00:00+0100") + report("2026-12-26T00:00:05+0100", row("sda", 128)), "iostat 5s:0/0.0 5s:128/1.0"},
		"a counter reset":    {boot + report("", row("sda", 4e17)) + report("", row("sda", 128)), "iostat 0s:128/1.0"},
		"only since boot":    {boot, "iostat"},
		"with -y":            {"# iostat -xy 10 1\n" + banner + report("", row("sda", 128)), "iostat 10s:128/1.0"},
		"one table, quoted":  {header + row("sda", 128), "iostat 0s:128/1.0"},
		"only volumes":       {header + row("dm-3", 128), "iostat 0s:128/1.0"},
		"two calls":          {boot + report("", row("sda", 128)) + boot + report("", row("sda", 256)), "iostat 0s:128/1.0 iostat 0s:256/2.0"},
		"cut in a row":       {boot + report("", row("sda", 128)) + header + row("sda", 256) + "sdb 1.00 2.00 3.", "iostat 0s:128/1.0"},
		"sectors, long name": {"Device: r/s w/s rsec/s wsec/s avgqu-sz await\ncciss/c0d0\n 100.00 28.00 1024.00 1024.00 1.00 2.00\n", "iostat 0s:128/1.0"},
		"human, two tables":  {"r/s rkB/s %rrqm Device\n100.00 1.5M 0.0% sda\n\nw/s wkB/s %wrqm Device\n28.00 512.0k 0.0% sda\n", "iostat 0s:128/2.0"},
		"sar, restarted": {
			banner + sar + "00:00:00 dev8-16 128.00 512.00 512.00 8.00 1.00 2.00 9.00\n00:00:00 dev254-0 128.00 512.00 512.00 8.00 1.00 2.00 9.00\n" +
				"Durchschn.: dev8-16 1.00 1.00 1.00 8.00 1.00 2.00 9.00\n\n00:07:00 LINUX RESTART (8 CPU)\n\n" +
				strings.Replace(sar, "23:50", "00:10", 1) + "00:20:00 dev8-16 64.00 512.00 0.00 8.00 1.00 2.00 9.00\n\n" +
				"00:10:00 IFACE rxpck/s txpck/s rxkB/s txkB/s rxcmp/s txcmp/s %ifutil\n00:20:00 eth0 9.00 9.00 9.00 9.00 9.00 9.00 9.00\n",
			"sar 10m0s:128/1.0 10m0s:64/0.5",
		},
		"AIX":      {"$ iostat -D 5 2\n" + aix + aix, "aix-iostat 5s:300/10.0 5s:300/10.0"},
		"AIX, -Dl": {"Disks: xfers read write queue\n serv qfull\nhdisk4 99.0 10.5M 300.0 8.4M 2.1M 200.0 4.0 0.3 1.2S 0 1 100.0 1.0 0.2 0.7 0 0 7.0 0.0 35.3 2.0 1.0 250.0 10:00:05\n", "aix-iostat 0s:300/10.0"},
		"JSON": {
			`{"sysstat": {"hosts": [{"nodename": "db1", "statistics": [{"timestamp": "12/25/26 10:00:00", "disk": []},
			{"timestamp": "12/25/26 10:00:02", "disk": [{"disk_device": "sda", "r/s": 100.00, "w/s": 28.00, "rMB/s": 0.50, "wMB/s": 0.50 }]}]}]}}`,
			"iostat 2s:128/1.0",
		},
	} {
		if got := summary(t, c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		for form, variant := range pastedtest.Variants(c.text) {
			if got := summary(t, variant); got != c.want && name != "cut in a row" {
				t.Errorf("%s, %s: got %q, want %q", name, form, got, c.want)
			}
		}
	}
}

func TestAIXQueueAndErrors(t *testing.T) {
	runs, err := iostat.Parse([]byte(strings.Replace(aix, "fails\n", "fails <- 42 here\n", 1)))
	if err != nil {
		t.Fatal(err)
	}
	disk := runs[0].Devices[0]
	if got := fmt.Sprint(disk.QueueFull, disk.Errors, disk.Samples[0].Wait, disk.Samples[0].Queue); got != "250 1 10ms 3" {
		t.Errorf("got %s", got)
	}
}

func TestSarNumbersBecomeNames(t *testing.T) {
	for number, want := range map[string]string{"dev8-0": "sda", "dev8-240": "sdp", "dev65-160": "sdaa", "dev8-17": "dev8-17"} {
		runs, err := iostat.Parse([]byte("10:00:00 DEV tps rkB/s wkB/s\n10:10:00 " + number + " 1.00 1.00 1.00\n"))
		if err != nil || runs[0].Devices[0].Name != want {
			t.Errorf("%s: got %v, %v", number, runs, err)
		}
	}
}

func TestBadInput(t *testing.T) {
	for text, want := range map[string]string{
		header + "sda 1.00 2.00 3.00\n" + row("sdb", 1):                        "line 2: the row does not have a number",
		header + strings.Replace(row("sda", 1), "2.00", "NaN", 1) + header:     "line 2: the row does not have a number",
		"Device tps kB/s await\nsda 1.00 2.00 3.00\n":                          "without -s",
		strings.Split(aix, "queue:")[0]:                                        "only 17 of the 23 values",
		`{"sysstat": {"hosts": [{"statistics": [`:                              "cut short",
		`{"sysstat": {"hosts": [{"statistics": [{"disk": [{"r/s": "x"}]}]}]}}`: `has "x" for "r/s"`,
	} {
		if got := summary(t, text); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if _, err := iostat.Parse([]byte("Device Boot Start End\n/dev/sda1 * 2048 4096\n")); !errors.Is(err, iostat.ErrNoResult) {
		t.Errorf("got %v", err)
	}
}

func TestSamples(t *testing.T) {
	for file, want := range map[string]string{
		"iostat-x-centos7.txt":      "iostat",
		"iostat-mx-ubuntu2010.txt":  "iostat",
		"iostat-xmdz-commas.txt":    "iostat 0s:8/0.2 0s:0/0.0",
		"iostat-xt-sectors-el6.txt": "iostat 1s:0/0.0 ",
		"iostat-xmt-11.7.3.txt":     "iostat 1s:0/0.0 1s:2/0.1 1s:0/0.0 1s:577/72.0 1s:0/0.0 1s:5583/692.9 ",
		"iostat-x.json":             "iostat 0s:",
		"sar-d-10.1.5.txt":          "sar 10m0s:1/0.0 10m0s:24/0.4 ",
		"aix-iostat-D.txt":          "aix-iostat 0s:0/0.0",
	} {
		text, err := os.ReadFile(testenv.Shared(t, "corpus", "iostat", file))
		if err != nil {
			t.Fatal(err)
		}
		if got := summary(t, string(text)); !strings.HasPrefix(got, want) || want == "iostat" && got != want {
			t.Errorf("%s: got %.200q, want %q", file, got, want)
		}
		original, _ := iostat.Parse(text)
		for form, variant := range pastedtest.Variants(string(text)) {
			if got, err := iostat.Parse([]byte(variant)); !reflect.DeepEqual(got, original) {
				t.Errorf("%s, %s: reads differently: %v", file, form, err)
			}
		}
	}
}

func TestRealSysstat(t *testing.T) {
	for _, line := range []string{"iostat -xt 1 2", "iostat -xth 1 2", "iostat -xtm -o JSON 1 2", "sar -d 1 1", "sar -dph 1 1", "sar -A 1 1"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(line)
			output, err := exec.Command(testenv.Program(t, words[0]), words[1:]...).Output()
			if err != nil {
				t.Fatal(err)
			}
			runs, err := iostat.Parse(output)
			if err != nil || len(runs) != 1 || len(runs[0].Samples) != 1 || runs[0].Duration == 0 || runs[0].Tool != measure.Tool(words[0]) {
				t.Errorf("got %+v and %v from\n%s", runs, err, output)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(banner + report("10:00:00", row("sda", 1)))
	f.Add("10:00:00 DEV tps rkB/s wkB/s\n10:10:00 dev8-0 1.00 1.00 1.00\n")
	f.Add(aix)
	f.Fuzz(func(t *testing.T, text string) {
		if runs, err := iostat.Parse([]byte(text)); err == nil && len(runs) == 0 {
			t.Errorf("got %d runs and %v", len(runs), err)
		}
	})
}

func TestDatesOfOtherLocales(t *testing.T) {
	for _, stamp := range []string{
		"12/26/2026 10:00:%02d PM", "26.12.2026 22:00:%02d", "2026-12-26T22:00:%02d+0100", "26 Dec 2026 22:00:%02d",
		"2026年12月26日 22時00分%02d秒", "2026년 12월 26일 22시 00분 %02d초",
	} {
		text := banner + fmt.Sprintf(stamp, 10) + "\n" + header + row("sda", 1) + fmt.Sprintf(stamp, 15) + "\n" + header + row("sda", 1)
		if got := summary(t, text); !strings.HasPrefix(got, "iostat 5s:") {
			t.Errorf("%s: got %s", stamp, got)
		}
	}
	if got := summary(t, "10时00分00秒 DEV tps rkB/s wkB/s\n10时10分00秒 sda 1.00 1.00 1.00\n"); !strings.HasPrefix(got, "sar 10m0s:") {
		t.Errorf("got %s", got)
	}
}
