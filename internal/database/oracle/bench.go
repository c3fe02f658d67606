package oracle

import (
	"sapwood/internal/base/units"
	"sapwood/internal/load/bench"
	"sapwood/internal/model/measure"
)

var benchVendor = bench.Vendor{
	Profiles: []bench.Profile{{Name: "oracle", Summary: "block reads and writes, a full scan, redo", Jobs: bench.Fixed(benchJobs...)}},
	Services: []bench.Service{
		{Title: "Oracle", Programs: []string{"ora_pmon_", "asm_pmon_", "db_pmon_", "xe_pmon_"}},
		{Title: "Oracle Clusterware", Programs: []string{"ocssd.bin"}},
	},
}

var benchJobs = []bench.Job{
	{Name: "single-block", Pattern: measure.RandomRead, BlockSize: 8 * units.KiB, Depth: 1},
	{Name: "block-reads", Pattern: measure.RandomRead, BlockSize: 8 * units.KiB, Depth: 64},
	{Name: "full-scan", Pattern: measure.SeqRead, BlockSize: units.MiB, Depth: 16},
	{Name: "block-writes", Pattern: measure.RandomWrite, BlockSize: 8 * units.KiB, Depth: 64},
	{Name: "redo", Pattern: measure.SeqWrite, BlockSize: 4 * units.KiB, Depth: 1, Durable: true},
}
