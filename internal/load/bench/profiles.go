package bench

import (
	"fmt"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/load/results"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// Profiles names the profiles, the default first.
var Profiles = []string{"ceiling", "ase", "microsoft", "oracle", "hana", "hana-data", "hana-log", backupProfile}

// profileJobs returns a profile's jobs before they are fitted to a volume, which may be nil.
func profileJobs(profile string, host *stack.Host, volume *stack.Volume) ([]Job, error) {
	switch profile {
	case "ceiling":
		return append(ladder("iops", 4*units.KiB, 1, 4, 16, 64, 256, 1024), ladder("throughput", 256*units.KiB, 1, 4, 16, 64, 256)...), nil
	case "ase":
		return aseJobs(host, volume), nil
	case "microsoft":
		return []Job{{Name: "random-8k", Pattern: measure.RandomRead, BlockSize: 8 * units.KiB, Depth: 1024, Threads: 4}}, nil
	case "oracle":
		return oracleJobs, nil
	case "hana":
		data := volume != nil && volume.HasRole(stack.RoleOf(stack.HANA, stack.Data))
		log := volume != nil && volume.HasRole(stack.RoleOf(stack.HANA, stack.Log))
		return hanaJobs(data || !log, log || !data), nil
	case backupProfile:
		return backupJobs(), nil
	case "hana-data", "hana-log":
		return hanaJobs(profile == "hana-data", profile == "hana-log"), nil
	}
	return nil, fmt.Errorf("there is no profile %q: use %s", profile, strings.Join(Profiles, ", "))
}

// ladder reads at random, which keeps the kernel from merging requests.
func ladder(series string, block units.Bytes, depths ...int) []Job {
	var jobs []Job
	for _, depth := range depths {
		job := Job{
			Name:   fmt.Sprint(series, "-depth-", depth),
			Series: series, Pattern: measure.RandomRead, BlockSize: block, Depth: depth,
		}
		if depth >= 256 { // one core may not keep such a queue full
			job.Threads = 4
		}
		jobs = append(jobs, job)
	}
	return jobs
}

const (
	// aseDepth is ASE's default for "disk i/o structures".
	aseDepth = 256
	// deepestQueue is the depth of Azure's SCSI disks.
	deepestQueue = 2048
)

func aseJobs(host *stack.Host, volume *stack.Volume) []Job {
	depth := 0
	if volume != nil {
		for _, disk := range host.DisksOf(volume) {
			if queue := disk.QueueDepth.Value; queue > 0 && (depth == 0 || queue < depth) {
				depth = min(queue, deepestQueue)
			}
		}
	}
	if depth == 0 {
		depth = aseDepth
	}
	return []Job{
		{Name: "scan-16k", Pattern: measure.SeqRead, BlockSize: 16 * units.KiB, Depth: depth},
		{Name: "scan-128k", Pattern: measure.SeqRead, BlockSize: 128 * units.KiB, Depth: depth},
		{Name: "random-pages", Pattern: measure.RandomRead, BlockSize: 16 * units.KiB, Depth: min(depth, 64)},
		{Name: "log-writes", Pattern: measure.SeqWrite, BlockSize: 16 * units.KiB, Depth: 1, Durable: true},
	}
}

var oracleJobs = []Job{
	{Name: "single-block", Pattern: measure.RandomRead, BlockSize: 8 * units.KiB, Depth: 1},
	{Name: "block-reads", Pattern: measure.RandomRead, BlockSize: 8 * units.KiB, Depth: 64},
	{Name: "full-scan", Pattern: measure.SeqRead, BlockSize: units.MiB, Depth: 16},
	{Name: "block-writes", Pattern: measure.RandomWrite, BlockSize: 8 * units.KiB, Depth: 64},
	{Name: "redo", Pattern: measure.SeqWrite, BlockSize: 4 * units.KiB, Depth: 1, Durable: true},
}

// hanaDepth is HANA's default for max_parallel_io_requests.
const hanaDepth = 64

// hanaJobs has a job for each cell of SAP's KPI table. The initial writes come
// last, since each empties the file.
func hanaJobs(data, log bool) []Job {
	var jobs []Job
	add := func(volume stack.Use, access measure.HANAAccess, latency bool, blocks ...units.Bytes) {
		for _, block := range blocks {
			jobs = append(jobs, hanaJob(results.HANATest{Volume: volume, Access: access, LatencyOnly: latency}, block))
		}
	}
	const k, m = units.KiB, units.MiB
	if log {
		add(stack.Log, measure.Overwrite, false, 4*k, 16*k, m)
		add(stack.Log, measure.Overwrite, true, 4*k, 16*k)
		add(stack.Log, measure.HANARead, false, m)
	}
	if data {
		add(stack.Data, measure.Overwrite, false, 16*k, 64*k, m, 16*m, 64*m)
		add(stack.Data, measure.HANARead, false, 64*k, m, 16*m, 64*m)
		add(stack.Data, measure.InitialWrite, false, 16*k, 64*k, m, 16*m, 64*m)
	}
	return jobs
}

func hanaJob(test results.HANATest, block units.Bytes) Job {
	job := Job{
		Name:    fmt.Sprint(test.Volume, "-", strings.Fields(string(test.Access))[0], "-", strings.ToLower(strings.TrimSuffix(strings.ReplaceAll(block.String(), " ", ""), "iB"))),
		Pattern: measure.SeqWrite, BlockSize: block, Depth: hanaDepth, HANA: &test,
	}
	if test.Access == measure.HANARead {
		job.Pattern = measure.SeqRead
	}
	if test.Volume == stack.Data {
		job.Pattern = "rand" + job.Pattern
	}
	if test.LatencyOnly {
		job.Name, job.Depth = job.Name+"-latency", 1
	}
	job.Initial = test.Access == measure.InitialWrite
	job.Once = job.Initial
	return job
}
