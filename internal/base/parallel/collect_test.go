package parallel_test

import (
	"runtime"
	"runtime/debug"
	"testing"

	"sapwood/internal/base/parallel"
)

var garbage []byte

func TestALargeHeapIsCollectedBetweenThePieces(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	collections := func(liveMiB int) (forced, others uint32) {
		live := make([]byte, liveMiB<<20)
		runtime.GC()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		parallel.Each(1000, 1, func(int) { garbage = make([]byte, 256<<10) })
		runtime.ReadMemStats(&after)
		runtime.KeepAlive(live)
		forced = after.NumForcedGC - before.NumForcedGC
		return forced, after.NumGC - before.NumGC - forced
	}
	if forced, _ := collections(1); forced > 0 {
		t.Errorf("a small heap was collected %d times", forced)
	}
	if forced, others := collections(64); forced == 0 || others > 0 {
		t.Errorf("a large heap was collected %d times between the pieces, and %d times beside them", forced, others)
	}
}
