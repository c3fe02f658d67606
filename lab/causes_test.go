//go:build lab

package lab

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
	"sapwood/internal/platform/azure/azurevm"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/platform/azure/layout"
)

var (
	causeRuns = flag.Int("runs", 8, "how many seeded runs TestMeasuring makes")
	causeSeed = flag.Uint64("seed", 1, "the seed of TestMeasuring")
)

// trueCauses are dealt in turn. The last two are bound by no limit: one request
// at a time, and a load that fio paces.
var trueCauses = []string{
	"disk-iops", "disk-throughput", "vm-uncached-iops", "vm-uncached-throughput", "vm-cached-iops", "vm-cached-throughput",
	"queue-depth", "unknown",
}

// throttledSize is the VM size whose catalog row holds a trial's throttles.
const throttledSize = "Standard_Lab1"

// trial is one fio run, with throttles that make its cause known.
type trial struct {
	cause, rw, caching         string
	blockKiB, depth            int
	stripes, stripeKiB         int
	runtime                    time.Duration
	disk, vmUncached, vmCached Limits
}

func newTrial(random *rand.Rand, cause string) trial {
	shape := [][2]int{{1, 0}, {2, 64}, {3, 128}, {4, 32}}[random.IntN(4)]
	r := trial{
		cause: cause, caching: []string{"None", "ReadOnly"}[random.IntN(2)], stripes: shape[0], stripeKiB: shape[1],
		rw:       []string{"randread", "randread", "randwrite", "randrw"}[random.IntN(4)],
		blockKiB: []int{4, 8, 16, 64, 128}[random.IntN(5)], depth: []int{8, 16, 32, 64}[random.IntN(4)], runtime: 6 * time.Second,
	}
	if cause == "vm-cached-iops" || cause == "vm-cached-throughput" {
		r.caching = "ReadOnly"
	}
	pieces := 1
	if r.stripes > 1 {
		pieces = max(1, r.blockKiB/r.stripeKiB)
	}
	// Emulation manages a few thousand IOPS, so the binding limit stays far below.
	requests := float64(120+random.IntN(240)) / float64(pieces)
	if cause == "queue-depth" {
		r.depth, r.rw, requests = 1, "randread", 20_000
	}
	allow := func(limit string, share float64) Limits {
		headroom := func(side string) float64 {
			if cause == limit+side {
				return 1
			}
			return 1.3 + 2*random.Float64()
		}
		return Limits{
			IOPS:           int(math.Round(requests * share * float64(pieces) * headroom("-iops"))),
			BytesPerSecond: 1000 * int(math.Round(requests*share*float64(r.blockKiB)*1.024*headroom("-throughput"))),
		}
	}
	r.disk, r.vmUncached, r.vmCached = allow("disk", 1/float64(r.stripes)), allow("vm-uncached", 1), allow("vm-cached", 1)
	return r
}

func (r trial) volume() string { return fmt.Sprintf("/dev/%s/s%d", r.caching, r.stripes) }

// catalogDir hands the throttles over as a user's own figures.
func (r trial) catalogDir(t *testing.T) string {
	dir := t.TempDir()
	figures := func(l Limits) string { return fmt.Sprintf("%d,%.6f", l.IOPS, float64(l.BytesPerSecond)/1e6) }
	must(t, os.WriteFile(filepath.Join(dir, "vm-sizes.csv"), fmt.Appendf(nil,
		"size,uncached_iops,uncached_mbps,cached_iops,cached_mbps,source\n%s,%s,%s,confirmed\n", throttledSize, figures(r.vmUncached), figures(r.vmCached)), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "disks.csv"), fmt.Appendf(nil, "tier,iops,mbps,source\nP30,%s,confirmed\n", figures(r.disk)), 0o600))
	return dir
}

func (r trial) run(t *testing.T, g *Guest) string {
	for lun := range 8 {
		g.ThrottleDisk(t, lun, r.disk)
	}
	g.ThrottleVM(t, r.vmCached, r.vmUncached)
	job := []string{"fio", "--name=trial", "--filename=" + r.volume(), "--rw=" + r.rw, fmt.Sprintf("--bs=%dk", r.blockKiB), "--direct=1",
		"--ioengine=libaio", fmt.Sprint("--iodepth=", r.depth), "--ramp_time=2", fmt.Sprint("--runtime=", r.runtime.Seconds()), "--time_based", "--output-format=json"}
	if r.cause == "unknown" {
		job = append(job, "--rate_iops=10")
	}
	return g.Save(t, "trial.json", g.Run(t, job...))
}

func (r trial) predicted(t *testing.T, dir string) units.Throughput {
	figures, err := catalog.Load(dir)
	must(t, err)
	disks := slices.Repeat([]azurevm.Attachment{{SKU: azurevm.PremiumSSD, Size: units.TiB, Caching: azurevm.Caching(r.caching)}}, r.stripes)
	host := layout.Host(throttledSize, layout.Volume{Disks: disks, Stripe: units.Bytes(r.stripeKiB) * units.KiB})
	load := limits.Workload{BlockSize: units.Bytes(r.blockKiB) * units.KiB, ReadShare: map[string]float64{"randread": 1, "randrw": 0.5}[r.rw]}
	lowest, _ := limits.New(host, figures).Bounds(host.Volumes[0].Device, load).Lowest()
	return lowest.Rate.Throughput
}

// deviation is how far the prediction lies above the rate of the run in file.
func (r trial) deviation(t *testing.T, dir, file string) float64 {
	output, err := os.ReadFile(file)
	must(t, err)
	return float64(r.predicted(t, dir)/fioThroughput(t, output)) - 1
}

// saturating is the trial as it surely reaches its ceiling. Random requests leave
// some disks of a stripe idle if the queue is short, and fall unevenly if the run is.
func (r trial) saturating() trial {
	r.depth, r.runtime = 64, 20*time.Second
	return r
}

// explained is a run in the JSON of explain and bench.
type explained struct {
	ReadMiBps  float64 `json:"read_mibps"`
	WriteMiBps float64 `json:"write_mibps"`
	Cause      string
	Also       []string
	JobFile    string `json:"job_file"`
}

func parseRuns(t *testing.T, output string) []explained {
	var document struct{ Runs []explained }
	must(t, json.Unmarshal([]byte(output), &document))
	if len(document.Runs) == 0 {
		t.Fatalf("no runs in %s", output)
	}
	return document.Runs
}

// fioThroughput goes by bytes: after a ramp, fio's IOPS leave out what was in flight.
func fioThroughput(t *testing.T, output []byte) units.Throughput {
	type direction struct {
		Bytes float64 `json:"bw_bytes"`
	}
	var document struct {
		Jobs []struct{ Read, Write direction }
	}
	must(t, json.Unmarshal(output, &document))
	last := document.Jobs[len(document.Jobs)-1]
	return units.Throughput(last.Read.Bytes + last.Write.Bytes)
}

func bootStripes(t testing.TB) *Guest {
	g := Boot(t, VM{Size: "Standard_E64s_v3", Disks: slices.Concat(P30.At(Range(0, 3)...), P30.Cached("ReadOnly").At(Range(4, 7)...))})
	g.Script(t, "layouts/stripes.sh")
	return g
}

// TestMeasuring runs alone, since a busy machine bends its figures.
func TestMeasuring(t *testing.T) {
	g := bootStripes(t)
	t.Run("causes", func(t *testing.T) { testCauses(t, g) })
	t.Run("bench", func(t *testing.T) { testBench(t, g) })
}

// testCauses shows that explain names the throttle that was set, and that the
// model predicts the rate.
func testCauses(t *testing.T, g *Guest) {
	random := rand.New(rand.NewPCG(*causeSeed, 0))
	right, worst := 0, 0.0
	for i := range *causeRuns {
		r := newTrial(random, trueCauses[i%len(trueCauses)])
		file, dir := r.run(t, g), r.catalogDir(t)
		arguments := []string{"explain", file, "--format", "json", "--catalog", dir, "--vm", throttledSize, "--disks", fmt.Sprint(r.stripes, "xP30"), "--caching", r.caching}
		if r.stripes > 1 {
			arguments = append(arguments, "--stripe", fmt.Sprint(r.stripeKiB, "k"))
		}
		got := parseRuns(t, g.Outside(t, arguments...))[0]
		switch {
		case got.Cause == r.cause:
			right++
		case got.Cause != "unknown" && got.Cause != "throttled" && !slices.Contains(got.Also, r.cause):
			t.Errorf("run %d names only wrong causes, %s and %q: %+v", i, got.Cause, got.Also, r)
		}
		deviation := 0.0
		if limits.ID(r.cause).Valid() {
			if deviation = r.deviation(t, dir, file); deviation > 0.05 {
				t.Logf("run %d stays below its prediction (%+.1f%%), and is repeated deeper and longer", i, 100*deviation)
				deviation = r.deviation(t, dir, r.saturating().run(t, g))
			}
			if worst = max(worst, math.Abs(deviation)); math.Abs(deviation) > 0.05 {
				t.Errorf("run %d: the prediction is off by %+.1f%%: %+v", i, 100*deviation, r)
			}
		}
		t.Logf("%2d %-22s %-9s %3d KiB, depth %2d, %d stripes: %s %v, %+.1f%%", i, r.cause, r.rw, r.blockKiB, r.depth, r.stripes, got.Cause, got.Also, 100*deviation)
	}
	t.Logf("%d of %d runs name the right cause first; predictions are within %.1f%%", right, *causeRuns, 100*worst)
	if right < *causeRuns*9/10 {
		t.Errorf("only %d of %d runs name the right cause", right, *causeRuns)
	}
}
