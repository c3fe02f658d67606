package ase

import (
	"sapwood/internal/base/units"
	"sapwood/internal/load/bench"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

var benchVendor = bench.Vendor{
	Profiles: []bench.Profile{{Name: "ase", Summary: "16 and 128 KiB scans, random pages, log writes", Jobs: benchJobs}},
	Services: []bench.Service{{Title: "ASE", Programs: []string{"dataserver"}}, {Title: "SAP Replication Server", Programs: []string{"repserver"}}},
}

const (
	// defaultIODepth is ASE's default for "disk i/o structures".
	defaultIODepth = 256
	// deepestQueue is the most that a SCSI disk is known to offer.
	deepestQueue = 2048
)

func benchJobs(host *stack.Host, volume *stack.Volume) []bench.Job {
	depth := 0
	if volume != nil {
		for _, disk := range host.DisksOf(volume) {
			if queue := disk.QueueDepth.Value; queue > 0 && (depth == 0 || queue < depth) {
				depth = min(queue, deepestQueue)
			}
		}
	}
	if depth == 0 {
		depth = defaultIODepth
	}
	return []bench.Job{
		{Name: "scan-16k", Pattern: measure.SeqRead, BlockSize: 16 * units.KiB, Depth: depth},
		{Name: "scan-128k", Pattern: measure.SeqRead, BlockSize: 128 * units.KiB, Depth: depth},
		{Name: "random-pages", Pattern: measure.RandomRead, BlockSize: 16 * units.KiB, Depth: min(depth, 64)},
		{Name: "log-writes", Pattern: measure.SeqWrite, BlockSize: 16 * units.KiB, Depth: 1, Durable: true},
	}
}
