package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"sapwood/internal/base/units"
)

// Workload is what fills the memory. A later one outranks an earlier.
type Workload int

// The workloads.
const (
	// AnyInput is how every command starts.
	AnyInput Workload = iota
	longHistory
	largeLandscape
)

// manyHosts make a largeLandscape.
const manyHosts = 200

// These are all the goals of Go's collector. They aim to stay within 1 GiB.
const (
	// collectAt binds single inputs. Left alone, Go lets the heap grow to twice what is in use.
	collectAt = 700 * units.MiB
	// historyPercent is low, since a history's columns hold no pointers, and collecting them costs little.
	historyPercent = 25
	// A landscape is all pointers, so collecting is dear. Its heap grows towards landscapeHeap, to growth times
	// what is in use, and by at least leastPercent. The limit holds it while the pace lags behind a jump: it counts the gaps between hosts as full.
	landscapeHeap        = 800 * units.MiB
	heapPerHost          = 128 * units.KiB
	landscapeLimit       = 850 * units.MiB
	growth, leastPercent = 3, 15
)

var expected struct {
	sync.Mutex
	Workload
}

// Expect tunes the collector for the rest of the process, unless the user has with GOGC or GOMEMLIMIT.
func Expect(work Workload) { expect(work, 0) }

func expectHosts(count int) { expect(largeLandscape, units.Bytes(count)*heapPerHost) }

func expect(work Workload, heap units.Bytes) {
	expected.Lock()
	defer expected.Unlock()
	if work != AnyInput && work <= expected.Workload {
		return
	}
	expected.Workload = work
	switch ownPace, ownLimit := os.Getenv("GOGC") != "", os.Getenv("GOMEMLIMIT") != ""; {
	case work == AnyInput && !ownLimit:
		debug.SetMemoryLimit(int64(collectAt))
	case work == longHistory && !ownPace:
		debug.SetGCPercent(historyPercent)
	case work == largeLandscape && !ownPace && !ownLimit:
		paceTowards(heap)
	}
}

// paceTowards runs again after each collection. The goal never falls: that memory has been taken anyway.
func paceTowards(goal units.Bytes) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(units.Bytes(sample[0].Value.Uint64()), units.MiB)
	goal = min(max(goal, growth*live), landscapeHeap)
	debug.SetGCPercent(max(int(100*goal/live)-100, leastPercent))
	debug.SetMemoryLimit(int64(max(landscapeLimit, live*3/2))) // else hosts that do not fit would never let it rest
	runtime.AddCleanup(new(*byte), paceTowards, goal)
}
