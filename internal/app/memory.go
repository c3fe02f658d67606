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

// collecting is the whole policy for Go's collector: by how many percent the heap may
// outgrow what is in use, and the size at which it is collected anyway, so as to stay within 1 GiB.
var collecting = map[Workload]struct {
	percent int
	limit   units.Bytes
}{
	AnyInput: {100, 700 * units.MiB},
	// Its columns hold no pointers, so collecting often costs little.
	longHistory: {25, 700 * units.MiB},
	// Hosts are all pointers and live to the end, so collecting is dear and frees little.
	largeLandscape: {300, 850 * units.MiB},
}

var expected struct {
	sync.Mutex
	Workload
}

// Expect tunes the collector for the rest of the process. GOGC and GOMEMLIMIT outrank it.
func Expect(work Workload) {
	expected.Lock()
	defer expected.Unlock()
	if work != AnyInput && work <= expected.Workload {
		return
	}
	expected.Workload = work
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(collecting[work].percent)
	}
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	if debug.SetMemoryLimit(int64(collecting[work].limit)); work == largeLandscape {
		keepLimitAboveUse(collecting[work].limit)
	}
}

// keepLimitAboveUse raises the limit after each collection for hosts that do not fit it. The collector would else never rest.
func keepLimitAboveUse(least units.Bytes) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(int64(least), int64(live[0].Value.Uint64())*13/10))
	runtime.AddCleanup(new(*byte), keepLimitAboveUse, least)
}
