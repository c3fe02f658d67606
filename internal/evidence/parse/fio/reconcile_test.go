package fio_test

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/fio"
	"sapwood/internal/model/measure"
)

// outcome is each run's rate and notes, and then the error.
func outcome(text string) string {
	runs, err := fio.Parse([]byte(text))
	var parts []string
	for _, run := range runs {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(run.Rate(), " ", strings.Join(run.Notes, " "), run.Failure)))
	}
	if err != nil {
		parts = append(parts, "error: "+err.Error())
	}
	return strings.Join(parts, "; ")
}

func TestFiguresMustAgree(t *testing.T) {
	const (
		header = "t: (g=0): rw=read, bs=(R) 64.0KiB-64.0KiB, (W) 64.0KiB-64.0KiB, ioengine=libaio, iodepth=1\n"
		job    = "t: (groupid=0, jobs=1): err= 0: pid=1\n"
		sound  = "read: IOPS=9168, BW=573MiB/s (601MB/s)(101GiB/180002msec)\n"
		issued = "issued rwts: total=1650319,0,0,0 short=0,0,0,0\n"
		right  = "9,168 IOPS and 573 MiB/s"
	)
	edited := strings.NewReplacer
	for name, c := range map[string]struct{ text, want string }{
		"grouped rate":    {job + "read: io=103145MB, bw=586,774 KB/s, iops=9168, runt=180002msec", right},
		"all grouped":     {job + "read: io=103,145MB, bw=586,774KB/s, iops=9,168, runt=180,002msec", right},
		"grouped by dots": {job + "read: io=103.145MB, bw=586.774KB/s, iops=9.168, runt=180.002msec", right},
		"several groups":  {job + "read: io=105,620,480KB, bw=586'774KB/s, iops=9168, runt=180002msec", right},
		"a true fraction": {job + "read: io=103145MB, bw=573,021MB/s, iops=9168, runt=180002msec", right},
		"old bits":        {job + "read: io=103145MB, bw=4584.2Mbit/s, iops=9168, runt=180002msec", right},
		"kb_base":         {edited("64.0KiB", "65.5kB").Replace(header) + job + "read: IOPS=9168, BW=601MB/s (573MiB/s)(108GB/180002msec)", right},
		"a lost carry":    {job + "read: IOPS=175, BW=10.0MiB/s (11.5MB/s)(110MiB/10000msec)", "175 IOPS and 11 MiB/s"},
		"rate outvoted":   {header + job + edited("BW=573", "BW=57").Replace(sound), right + " fio's output says 57 MiB/s, but"},
		"IOPS outvoted":   {header + job + edited("9168", "916").Replace(sound) + issued, right + " fio's output says 916 IOPS, but"},
		"after a ramp":    {edited("iodepth=1", "iodepth=64").Replace(header) + job + "read: IOPS=96, BW=10.0MiB/s (10.5MB/s)(10.0MiB/1000msec)", "160 IOPS and 10 MiB/s"},
		"announced first": {header + terseLine("t", 8000, 4000, 500, 2000), "500 IOPS and 3.9 MiB/s"},
		"other sizes":     {edited("64.0", "16.0").Replace(header) + job + sound + issued, right + " fio's requests do not all have"},
		"one against one": {job + edited("BW=573", "BW=57").Replace(sound), "error: line 1: the figures of fio's job"},
		"wrong IOPS":      {header + job + edited("9168", "916").Replace(sound), "error: line 1: the figures of fio's job"},
		"wrong time":      {header + job + edited("180002", "18002").Replace(sound), "error: line 1: the figures of fio's job"},
		"terse":           {terseLine("t", 16000, 799, 999, 2001), "error: line 1: the figures of fio's job"},
		"JSON":            {`{"fio version": "fio-3.33", "jobs": [{"read": {"io_bytes": 8192000, "io_kbytes": 8000, "bw": 40, "iops": 500, "runtime": 2000}}]}`, "error: line 1: the figures"},
	} {
		if got := outcome(c.text); !strings.HasPrefix(got, c.want) || c.want == right && got != right {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	grouped := parse(t, job+sound+"lat (usec): min=602, max=37,520, avg=1,744.37, stdev=732.58")[0].Read.Latency
	if got := fmt.Sprint(grouped.Mean, grouped.Max); got != "1.74437ms 37.52ms" {
		t.Errorf("grouped latencies: got %s", got)
	}
}

// terseLine is one of version 3 that only reads, and names no disk.
func terseLine(name string, kib, rate, iops, millis int) string {
	rest := strings.Repeat("0;", 8) + strings.Repeat("0%=0;", 20) + strings.Repeat("0;", 9)
	return fmt.Sprintf("3;fio-3.33;%s;0;0;%d;%d;%d;%d;%s0;0;0;0;%s1%%;1%%;0;0;0%s\n", name, kib, rate, iops, millis, rest, rest, strings.Repeat(";0%", 29))
}

func TestTerseLooksAreOneRunAndClonesAddUp(t *testing.T) {
	look := func(millis int) string { return terseLine("j", 4*millis, 4000, 500, millis) }
	twice := func(millis int) string { return look(millis) + look(millis) }
	for text, want := range map[string]string{
		look(872) + look(1872) + look(2872) + look(3001):     "500 IOPS and 3.9 MiB/s",
		twice(872) + twice(1872) + twice(2872) + twice(3001): "1,000 IOPS and 7.8 MiB/s",
		look(3000) + look(3001):                              "1,000 IOPS and 7.8 MiB/s",
		look(3000) + look(9000):                              "500 IOPS and 3.9 MiB/s; 500 IOPS and 3.9 MiB/s",
	} {
		if got := outcome(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSoundCallsOutliveDamagedOnes(t *testing.T) {
	const object = `{"fio version": "fio-3.33", "jobs": [{"read": {"bw": 4000, "iops": 500, "runtime": 2000}}]}` + "\n"
	for text, want := range map[string]string{
		strings.Replace(normal, "(400MiB/10000msec)", "", 1) + normal:    "12,800 IOPS and 200 MiB/s; error: line 15: fio's write line",
		object[:60] + "\n" + object:                                      "500 IOPS and 3.9 MiB/s; error: line 2: fio's JSON is damaged",
		object + object[:60]:                                             "500 IOPS and 3.9 MiB/s; error: fio's JSON from line 2 on is cut short",
		terseLine("j", 8000, 4000, 500, 2000) + "3;fio-3.33;j;0;0;1;2;3": "500 IOPS and 3.9 MiB/s a damaged line beside it may be one of its jobs; error: line 2",
	} {
		if got := outcome(text); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRealFioInOtherUnitsAndUnified(t *testing.T) {
	for option, split := range map[string]measure.Split{
		"--unit_base=1": measure.MeasuredSplit, "--kb_base=1000": measure.MeasuredSplit, "--significant_figures=2": measure.MeasuredSplit,
		"--unified_rw_reporting=1": measure.EstimatedAll, "--unified_rw_reporting=both": measure.MeasuredSplit,
	} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			for _, version := range []string{"3", "5"} {
				all := realFio(t, "--output-format=normal,terse,json", "--terse-version="+version, "--name=mix", "--rw=randrw", "--bs=1048576", "--rate_iops=200", option)
				open, end := strings.Index(all, "\n{"), strings.LastIndex(all, "\n}")+2
				terse := all[strings.Index(all, "\n"+version+";"):open]
				want := parse(t, all[open:end])[0].Rate()
				for format, text := range map[string]string{"all": all, "terse": terse, "normal": strings.Replace(all, all[open-len(terse):end], "", 1)} {
					runs := parse(t, text)
					if got := runs[0]; len(runs) != 1 || got.Split != split || !near(float64(got.BlockSize()), float64(units.MiB), 0.03) ||
						!near(float64(got.Rate().Throughput), float64(want.Throughput), 0.03) {
						t.Errorf("%s: got %s with split %q, want %s", format, describe(runs), got.Split, want)
					}
				}
			}
		})
	}
}
