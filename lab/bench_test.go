//go:build lab

package lab

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"sapwood/internal/base/units"
)

// benchedVolume is two disks, whose throttles and catalog rows agree.
func benchedVolume(t testing.TB, g *Guest) (bench func(arguments ...string) Result) {
	disk, unlimited := Limits{IOPS: 150, BytesPerSecond: 4e6}, Limits{IOPS: 100_000, BytesPerSecond: 1e9}
	g.ThrottleVM(t, unlimited, unlimited)
	throttle := func(limits Limits) {
		g.ThrottleDisk(t, 0, limits)
		g.ThrottleDisk(t, 1, limits)
	}
	throttle(unlimited)
	g.Run(t, "sh", "-ec", "mkfs.xfs -q -K -l size=64m /dev/None/s2; mount --mkdir /dev/None/s2 "+ase+"/sapdata_1")
	throttle(disk)
	g.WriteFile(t, "/tmp/catalog/disks.csv", "tier,iops,mbps,source\nP30,150,4,confirmed\n")
	return func(arguments ...string) Result {
		result := g.Try(t, Root, Sapwood("bench", append(arguments, ase+"/sapdata_1", "--size", "64MiB", "--catalog", "/tmp/catalog", "--format", "json")...)...)
		if result.ExitCode != 0 {
			t.Fatalf("bench: exit %d\n%s", result.ExitCode, result.Stderr)
		}
		return result
	}
}

// testBench runs a job in bench, and then its job file in bare fio. Noise only lowers
// a throttled rate, so each side counts with its best of up to three turns.
func testBench(t *testing.T, g *Guest) {
	bench := benchedVolume(t, g)
	var bestBench, bestBare float64
	for range 3 {
		run := parseRuns(t, bench("--profile", "microsoft", "--runtime", "10s").Stdout)[0]
		if run.Cause != "disk-iops" {
			t.Errorf("bench names %s, want disk-iops", run.Cause)
		}
		g.WriteFile(t, "/tmp/job.fio", run.JobFile)
		bare := fioThroughput(t, []byte(g.Run(t, "env", "--chdir", ase+"/sapdata_1", "fio", "--output-format=json", "/tmp/job.fio"))).In(units.MiBps)
		t.Logf("bench %.3f MiB/s, bare fio %.3f", run.ReadMiBps, bare)
		bestBench, bestBare = max(bestBench, run.ReadMiBps), max(bestBare, bare)
		if math.Abs(bestBench/bestBare-1) <= 0.02 {
			return
		}
	}
	t.Error("they differ by more than 2%")
}

// BenchmarkCeiling times bench's default profile until it has named both limits.
func BenchmarkCeiling(b *testing.B) {
	bench := benchedVolume(b, bootStripes(b))
	var elapsed time.Duration
	for b.Loop() {
		result := bench()
		elapsed += result.Elapsed
		var document struct{ Ceilings [2]struct{ Cause string } }
		must(b, json.Unmarshal([]byte(result.Stdout), &document))
		if got := document.Ceilings; got[0].Cause != "disk-iops" || got[1].Cause != "disk-throughput" {
			b.Fatalf("bench names %v", got)
		}
	}
	b.ReportMetric(0, "ns/op") // hides it
	b.ReportMetric(elapsed.Seconds()/float64(b.N), "verdict-s")
}
