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

// This is the whole policy for Go's collector. It aims to stay within 1 GiB.
const (
	// collectAt binds single inputs. Left alone, Go lets the heap grow to twice what is in use.
	collectAt = 700 * units.MiB
	// historyPercent is low, since a history's columns hold no pointers, and collecting them costs little.
	historyPercent = 25
	// A landscape is all pointers, so collecting is dear. Its heap grows towards landscapeHeap, by a share
	// between these two. The limit is only a last resort: it counts the gaps between hosts as full.
	landscapeHeap             = 700 * units.MiB
	landscapeLimit            = 930 * units.MiB
	leastPercent, mostPercent = 15, 200
)

var expected struct {
	sync.Mutex
	Workload
}

// Expect tunes the collector for the rest of the process, unless the user has with GOGC or GOMEMLIMIT.
func Expect(work Workload) {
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
		paceTowards(landscapeHeap)
	}
}

// paceTowards runs again after each collection.
func paceTowards(heap units.Bytes) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * uint64(heap) / max(live[0].Value.Uint64(), uint64(units.MiB))
	debug.SetGCPercent(min(max(int(percent)-100, leastPercent), mostPercent))
	debug.SetMemoryLimit(max(int64(landscapeLimit), int64(live[0].Value.Uint64())*3/2)) // else hosts that do not fit would never let it rest
	runtime.AddCleanup(new(*byte), paceTowards, heap)
}
