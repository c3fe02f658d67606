package awr

import (
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
)

const cases = "../../../cli/testdata/cases/"

// wantMachine takes CPUs, busy CPUs, and the memory, SGA and PGA in MiB.
func wantMachine(t *testing.T, path string, want [5]float64) {
	t.Helper()
	got := parseOne(t, read(t, path)).Machine
	for i, value := range []float64{float64(got.CPUs), got.BusyCPUs, got.Memory.In(units.MiB), got.SGA.In(units.MiB), got.PGA.In(units.MiB)} {
		if !near(value, want[i]) {
			t.Errorf("%s: figure %d is %v, want %v", path, i, value, want[i])
		}
	}
}

func TestMachine(t *testing.T) {
	wantMachine(t, cases+"verdicts/awr-plan-ignores-cpu-and-sga.txt", [5]float64{92, 48.1, 725190, 512000, 0})
	wantMachine(t, "testdata/10g.txt", [5]float64{0, 2400.0 / 3600, 0, 4096, 0})
}

func TestCorpusMachines(t *testing.T) {
	for name, want := range map[string][5]float64{
		"awr-11.2.0.1-excerpts.txt":          {2, 0, 2007, 0, 0},
		"awr-12.2-rac-instance-resaved.html": {32, 32 * 0.309, 515477, 38912, 2897},
		"awr-12.2-slob.html":                 {96, 96 * 0.0039, 765526, 12576, 721},
		"awr-19c-idle.html":                  {3, 3 * 0.0415, 7465, 2240, 297},
		"awr-19c-rac-global.html":            {56, 9.48, 603458, 358400, 51200},
		"statspack-11.2.txt":                 {12, 12 * 0.0144, 32069, 1019, 439},
	} {
		wantMachine(t, testenv.Shared(t, "corpus", "oracle", name), want)
	}
}
