package azure

import (
	"sapwood/internal/base/units"
	"sapwood/internal/load/bench"
	"sapwood/internal/model/measure"
)

var benchVendor = bench.Vendor{Profiles: []bench.Profile{{
	Name: "microsoft", Summary: "8 KiB random reads by 4 jobs at depth 256 each",
	Jobs: bench.Fixed(bench.Job{Name: "random-8k", Pattern: measure.RandomRead, BlockSize: 8 * units.KiB, Depth: 1024, Threads: 4}),
}}}
