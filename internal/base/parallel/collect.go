package parallel

import (
	"runtime"
	"runtime/metrics"
	"sync"
)

const (
	// largeHeap is the goal from which a collection takes long enough to matter.
	largeHeap = 64 << 20
	// These say how far the heap has grown from what is live towards its goal. From late on, Go may have started by itself.
	due, late = 0.66, 0.7
)

var collector = struct {
	sync.Mutex
	heap []metrics.Sample
}{heap: []metrics.Sample{{Name: "/gc/heap/goal:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}}

// collectIfDue has all workers wait for a collection. Beside them it would slow each
// of their writes and keep what they allocate meanwhile, which costs both time and memory.
func collectIfDue() {
	collector.Lock()
	defer collector.Unlock()
	metrics.Read(collector.heap)
	bytes := func(i int) float64 { return float64(collector.heap[i].Value.Uint64()) }
	goal, live, used := bytes(0), bytes(1), bytes(2)
	if grown := (used - live) / (goal - live); goal >= largeHeap && due < grown && grown < late {
		runtime.GC()
	}
}
