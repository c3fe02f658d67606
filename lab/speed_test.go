//go:build lab

package lab

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkCheck sets check against the two commands that an engineer would
// type instead. They take turns in one guest, so that load affects both alike.
func BenchmarkCheck(b *testing.B) {
	g := Boot(b, VM{Size: "Standard_E64s_v3", Disks: P30.At(Range(0, 29)...)})
	g.Script(b, "layouts/thirty-disks.sh")
	run := func(args ...string) Result {
		result := g.Try(b, Root, args...)
		if result.ExitCode != 0 {
			b.Fatalf("%s: exit %d\n%s", args[0], result.ExitCode, result.Stderr)
		}
		return result
	}
	for _, args := range [][]string{Sapwood("check"), {"lsblk"}, {"lvs"}} {
		run(args...) // fills the page cache
	}

	var ours, theirs time.Duration
	var peakKiB int64
	for b.Loop() {
		check := run(Sapwood("check")...)
		ours += check.Elapsed
		peakKiB = max(peakKiB, check.PeakKiB)
		theirs += run("lsblk").Elapsed + run("lvs").Elapsed
	}
	b.ReportMetric(0, "ns/op") // hides it
	b.ReportMetric(ours.Seconds()/float64(b.N), "check-s")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "lsblk+lvs-s")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "ratio")
	b.ReportMetric(float64(peakKiB)/1024, "resident-MiB")
	b.ReportMetric(coldPeakMiB(b, g), "cold-total-MiB")
}

// coldPeakMiB covers check's children too, and with an empty page cache the
// programs' files.
func coldPeakMiB(b *testing.B, g *Guest) float64 {
	bytes, err := strconv.ParseFloat(strings.TrimSpace(g.Script(b, "layouts/peak-memory.sh", Sapwood("check")...)), 64)
	must(b, err)
	return bytes / (1 << 20)
}
