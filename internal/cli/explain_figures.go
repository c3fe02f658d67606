package cli

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/measure"
)

// figureFlags are a run that is typed rather than read.
type figureFlags struct {
	iops, mibps, blockSize, pattern string
	depth, readPercent              int
	latency                         time.Duration
	sync                            bool
}

func (f *figureFlags) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.iops, "iops", "", "figures: `N` requests per second")
	flags.StringVar(&f.mibps, "mibps", "", "figures: `N` MiB per second")
	flags.StringVar(&f.blockSize, "bs", "", "figures: block `SIZE`")
	flags.IntVar(&f.depth, "depth", 0, "figures: `N` requests in flight, over all jobs")
	flags.StringVar(&f.pattern, "rw", "", "figures: `PATTERN`, as in fio (default randread)")
	flags.IntVar(&f.readPercent, "rwmixread", 50, "figures: `PERCENT` reads in a mix")
	flags.DurationVar(&f.latency, "latency", 0, "figures: mean `TIME` of a request, such as 2ms")
	flags.BoolVar(&f.sync, "sync", false, "figures: each write waited to be durable")
}

// given returns the name of a flag that was used, or "".
func (f *figureFlags) given(command *cobra.Command) string {
	for _, name := range []string{"iops", "mibps", "bs", "depth", "rw", "rwmixread", "latency", "sync"} {
		if command.Flags().Changed(name) {
			return name
		}
	}
	return ""
}

func (a *session) explainedFigures(s site, where settingFlags, figures figureFlags, mixGiven bool) ([]explain.Verdict, error) {
	run, err := figures.run()
	if err != nil {
		return nil, err
	}
	setting, err := a.setting(s, where)
	if err != nil {
		return nil, err
	}
	if where.mount != "" && setting.Model == nil {
		return nil, misuse("--mount needs --host")
	}
	verdict := app.Explainer.Explain(run, setting)
	verdict.Unused = append(verdict.Unused, where.idleFlags(&run, setting)...)
	if pattern := run.Job.Pattern; mixGiven && pattern != measure.SeqMixed && pattern != measure.RandomMixed {
		verdict.Unused = append(verdict.Unused, idleFlag("--rwmixread", "only --rw rw and randrw mix reads and writes"))
	}
	if figures.sync && !run.Write.Active() {
		verdict.Unused = append(verdict.Unused, idleFlag("--sync", "the run has no writes"))
	}
	return []explain.Verdict{verdict}, nil
}

// typedRate reads a rate, which may end in k as fio prints it. It is 0 if empty.
func typedRate(flag, text string) (float64, error) {
	if text == "" {
		return 0, nil
	}
	digits, thousands := strings.CutSuffix(strings.ToLower(text), "k")
	number, err := strconv.ParseFloat(digits, 64)
	if thousands {
		number *= 1000
	}
	if err != nil || !(number >= 1e-3 && number <= 1e9) {
		return 0, misuse("--%s takes a number above 0 without commas, such as 16300 or 127.5, not %q", flag, text)
	}
	return number, nil
}

// rate completes the two figures and the block size from any two of them.
func (f *figureFlags) rate() (rate units.Rate, size units.Bytes, err error) {
	iops, err := typedRate("iops", f.iops)
	if err != nil {
		return rate, 0, err
	}
	mibps, err := typedRate("mibps", f.mibps)
	if err != nil {
		return rate, 0, err
	}
	rate = units.Rate{IOPS: units.IOPS(iops), Throughput: units.Throughput(mibps) * units.MiBps}
	if f.blockSize != "" {
		if size, err = units.ParseBytes(f.blockSize); err != nil {
			return rate, 0, misuse("--bs: %w", err)
		}
		if size < units.Sector || size > units.GiB {
			return rate, 0, misuse("--bs takes 512 bytes to 1 GiB, such as 8k, not %s", size)
		}
	}
	implied := units.Throughput(iops * float64(size))
	switch {
	case size == 0 && rate.Known():
	case size == 0 || iops == 0 && mibps == 0:
		return rate, 0, misuse("figures need two of --iops, --mibps and --bs")
	case mibps == 0:
		rate.Throughput = implied
	case iops == 0:
		rate.IOPS = units.IOPS(rate.Throughput) / units.IOPS(size)
	case math.Abs(float64(implied/rate.Throughput)-1) > 0.1:
		return rate, 0, misuse("%s of %s each are %s, not %s", rate.IOPS, size, implied, rate.Throughput)
	}
	return rate, size, nil
}

func (f *figureFlags) run() (measure.Run, error) {
	rate, size, err := f.rate()
	if err != nil {
		return measure.Run{}, err
	}
	pattern, ok := measure.ParsePattern(f.pattern)
	switch {
	case f.pattern == "":
		pattern = measure.RandomRead
	case !ok:
		return measure.Run{}, misuse("--rw takes read, write, rw, randread, randwrite or randrw, not %q", f.pattern)
	}
	if f.depth < 0 || f.latency < 0 || f.readPercent < 0 || f.readPercent > 100 {
		return measure.Run{}, misuse("--depth and --latency cannot be negative, and --rwmixread lies between 0 and 100")
	}
	// Little's law, with room for rounded figures.
	if inFlight := float64(rate.IOPS) * f.latency.Seconds(); f.depth > 0 && inFlight > 1.5*float64(f.depth) {
		return measure.Run{}, misuse("%s that take %s each need %.0f requests in flight, not %d: --depth counts those of all jobs",
			rate.IOPS, f.latency, inFlight, f.depth)
	}
	run := measure.Run{Tool: measure.Figures, Job: measure.Job{Pattern: pattern, BlockSize: size, Depth: f.depth, Sync: f.sync}}
	part := func(share float64) measure.Direction {
		if share == 0 {
			return measure.Direction{}
		}
		return measure.Direction{Rate: measure.Scaled(rate, share), Latency: measure.Latency{Mean: f.latency}}
	}
	reads := pattern.ReadShare(float64(f.readPercent) / 100)
	run.Read, run.Write = part(reads), part(1-reads)
	return run, nil
}
