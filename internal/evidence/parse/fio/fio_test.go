package fio_test

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/fio"
	"sapwood/internal/model/measure"
)

const normal = `$ fio --name=scan --direct=1 --size=2g --rw=randrw --bs=16k --ioengine=libaio --iodepth=8 --numjobs=2 --group_reporting
scan: (g=0): rw=randrw, bs=(R) 16.0KiB-16.0KiB, (W) 16.0KiB-16.0KiB, (T) 16.0KiB-16.0KiB, ioengine=libaio, iodepth=8
...
fio-3.33
Starting 2 processes
Jobs: 2 (f=2): [m(2)][100.0%][r=160MiB/s,w=40.0MiB/s][r=10.2k,w=2560 IOPS][eta 00m:00s]
scan: (groupid=0, jobs=2): err= 0: pid=7: Fri Dec 25 20:25:16 2026
  read: IOPS=10.2k, BW=160MiB/s (168MB/s)(1600MiB/10000msec)
    slat (nsec): min=900, max=2.5M, avg=5000.00, stdev=10.00
    clat (usec): min=300, max=9000, avg=1195.00, stdev=200.50
     lat (usec): min=305, max=9005, avg=1200.00, stdev=200.50
    clat percentiles (usec):
     |  1.00th=[  400], 50.00th=[ 1100], 99.00th=[ 2500]
   bw (  KiB/s): min=160000, max=168000, per=100.00%, avg=163840.00, stdev=1024.00, samples=40
  write: IOPS=2560, BW=40.0MiB/s (41.9MB/s)(400MiB/10000msec); 0 zone resets
     lat (msec): min=1, max=9, avg= 1.45, stdev= 0.20
  lat (usec)   : 500=5.00%, 1000=35.00%
  lat (msec)   : 2=59.00%, >=2000=1.00%
  cpu          : usr=2.50%, sys=7.50%, ctx=99000, majf=0, minf=12
  IO depths    : 1=0.1%, 2=0.1%, 4=0.1%, 8=100.0%, 16=0.0%, 32=0.0%, >=64=0.0%
     issued rwts: total=102400,25600,0,0 short=0,0,0,0 dropped=0,0,0,0

Run status group 0 (all jobs):

Disk stats (read/write):
    dm-1: ios=102000/25000, merge=0/0, ticks=1/1, in_queue=2, util=99.00%, aggrios=51000/12500, aggrmerge=0/0, aggrticks=1/1, aggrin_queue=2, aggrutil=99.00%
  sdc: ios=102000/25000, merge=3/4, ticks=1/1, in_queue=2, util=99.00%
`

func TestNormalOutput(t *testing.T) {
	run := parse(t, normal)[0]
	for what, c := range map[string][2]any{
		"reads":      {run.Read.Rate, units.Rate{IOPS: 10240, Throughput: 160 * units.MiBps}},
		"writes":     {run.Write.Rate, units.Rate{IOPS: 2560, Throughput: 40 * units.MiBps}},
		"pattern":    {run.Job.Pattern, measure.RandomMixed},
		"block size": {run.Job.BlockSize, 16 * units.KiB},
		"depths":     {[3]int{run.Job.Jobs, run.Job.Depth, run.Job.DepthReached}, [3]int{2, 16, 16}},
		"direct":     {run.Job.Direct.Value, true},
		"size":       {run.Job.Size, 4 * units.GiB},
		"latency":    {[3]time.Duration{run.Read.Latency.Mean, run.Read.Latency.Submit, run.Read.Latency.At(99)}, [3]time.Duration{1200e3, 5e3, 2500e3}},
		"in flight":  {run.InFlight(), 16.0},
		"deviation":  {run.Read.Spread.Deviation, units.MiBps},
		"progress":   {run.Progress[0], 200 * units.MiBps},
		"open tail":  {run.Distribution[3].UpTo, measure.Forever},
		"CPU":        {run.CPU.Value, measure.CPU{User: 0.025, System: 0.075, Switches: 99000}},
		"devices":    {fmt.Sprint(run.Devices[0].Stacked, run.Devices[1].Stacked, run.Devices[1].Merged), "true false 7"},
		"failure":    {run.Failure, ""},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %v, want %v", what, c[0], c[1])
		}
	}
	expectSameWhenPasted(t, "normal", normal)
	if runs := parse(t, normal+normal); len(runs) != 2 {
		t.Errorf("two calls gave %d runs", len(runs))
	}
}

func TestFailures(t *testing.T) {
	for want, text := range map[string]string{
		"interrupted by signal 2": strings.Replace(normal, "fio-3.33\n", "fio-3.33\nfio: terminating on signal 2\n", 1),
		"No space left on device": strings.Replace(normal, "err= 0", "err=28 (file:io_u.c:1, func=io_u error, error=No space left on device)", 1),
		"only 2 of its 3 jobs":    strings.Replace(normal, "Starting 2", "Starting 3", 1),
		"ends inside a job":       strings.Split(normal, "  write:")[0],
		"stopped after 10s of 1m": strings.Replace(normal, "--direct=1", "--direct=1 --time_based --runtime=60", 1),
	} {
		if run := parse(t, text)[0]; !strings.Contains(run.Failure, want) || run.Read.Rate.IOPS < 10000 {
			t.Errorf("got %q at %s, want %q and the figures", run.Failure, run.Rate(), want)
		}
	}
}

func TestBadInput(t *testing.T) {
	for text, want := range map[string]string{
		`{"fio version": "fio-3.33", "jobs": [{"jobname"`:                  "cut short",
		`{"fio version": "fio-3.33", "jobs": []}`:                          "lists no job",
		`{"fio version": "fio-3.33", "jobs": [{"read": {"iops": "x"}}]}`:   "a string in jobs",
		`{"fio version": "fio-3.33", "jobs": [{"read": {"iops": -1}}]}`:    "negative",
		`{"fio version": "fio-3.33", "jobs": [{"read": {"bw": 1e308}}]}`:   "impossibly large",
		"title\n{\"fio version\": \"fio-3.33\",\n\"jobs\": [}":             "line 3",
		"3;fio-3.33;a;0;0;100;200;3":                                       "cut short after 8 fields",
		"3;fio-3.33;a;0;0;100;200;x;4":                                     `"x" in field 8`,
		"a: (groupid=0, jobs=1): err= 0: pid=1\n read: IOPS=10, BW=40KiB/": "line 2",
	} {
		if _, err := fio.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"", "fio-3.33", "{}", "1;2;3"} {
		if _, err := fio.Parse([]byte(text)); !errors.Is(err, fio.ErrNoResult) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func realFio(t *testing.T, arguments ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the jobs are written for Linux")
	}
	command := exec.Command(testenv.Program(t, "fio"), append([]string{"--filename=data", "--size=1m", "--time_based=1", "--runtime=300ms"}, arguments...)...)
	command.Dir = t.TempDir()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func TestRealFioSaysTheSameInEveryFormat(t *testing.T) {
	for _, version := range []string{"2", "3", "4", "5"} {
		t.Run("terse "+version, func(t *testing.T) {
			t.Parallel()
			all := realFio(t, "--output-format=normal,terse,json+", "--terse-version="+version, "--name=mix", "--rw=randrw", "--bs=8k", "--numjobs=2")
			open, end := strings.Index(all, "\n{"), strings.LastIndex(all, "\n}")+2
			terse := all[strings.Index(all, "\n"+version+";"):open]
			want := parse(t, all[open:end])[0]
			if want.Job.Jobs != 2 || want.Job.BlockSize != 8*units.KiB || !want.Write.Active() {
				t.Fatalf("JSON: got %+v", want.Job)
			}
			for format, text := range map[string]string{"all": all, "terse": terse, "normal": strings.Replace(all, all[open-len(terse):end], "", 1)} {
				runs := parse(t, text)
				if got := runs[0]; len(runs) != 1 || got.Job.Jobs != 2 || got.Failure != "" ||
					!near(float64(got.Read.Rate.IOPS), float64(want.Read.Rate.IOPS), 0.01) ||
					!near(float64(got.Write.Rate.Throughput), float64(want.Write.Rate.Throughput), 0.01) ||
					!near(float64(got.Latency().Mean), float64(want.Latency().Mean), 0.02) ||
					!near(got.CPU.Value.Busy(), want.CPU.Value.Busy(), 0.02) {
					t.Errorf("%s: got %s, want %s", format, describe(runs), describe([]measure.Run{want}))
				}
			}
		})
	}
}

func TestRealFioGroups(t *testing.T) {
	for _, format := range []string{"normal", "json", "terse"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			runs := parse(t, realFio(t, "--output-format="+format, "--name=a", "--rw=write", "--fdatasync=1", "--name=b", "--stonewall", "--rw=read"))
			if len(runs) != 2 || runs[1].Stage != 2 || runs[0].Read.Active() || runs[1].Write.Active() || runs[0].Job.Sync != (format != "terse") {
				t.Errorf("got %s", describe(runs))
			}
		})
	}
}

func TestRealFioStatusIntervalIsOneRun(t *testing.T) {
	for _, format := range []string{"normal", "json"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			runs := parse(t, realFio(t, "--output-format="+format, "--status-interval=1", "--runtime=2300ms", "--name=a", "--rate_iops=200"))
			if len(runs) != 1 || runs[0].Duration < 2*time.Second || format == "json" && len(runs[0].Samples) < 2 {
				t.Errorf("got %s", describe(runs))
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(normal)
	f.Add(`{"fio version": "3", "jobs": [{"job_runtime": 9, "read": {"iops": 1, "runtime": 0.1}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if runs, err := fio.Parse([]byte(text)); err == nil && len(runs) == 0 {
			t.Errorf("got %d runs and %v", len(runs), err)
		}
	})
}
