package hana

import (
	"fmt"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/load/bench"
	"sapwood/internal/load/results"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

var benchVendor = bench.Vendor{
	Profiles: []bench.Profile{
		{Name: "hana", Summary: "SAP's KPIs for the volume's role; hana-data or hana-log picks one", Jobs: kpiJobsFor},
		{Name: "hana-data", Jobs: bench.Fixed(kpiJobs(true, false)...)},
		{Name: "hana-log", Jobs: bench.Fixed(kpiJobs(false, true)...)},
	},
	Services: []bench.Service{{Title: "HANA", Programs: []string{"hdbdaemon", "hdbnameserver", "hdbindexserver"}}},
}

func kpiJobsFor(_ *stack.Host, volume *stack.Volume) []bench.Job {
	data := volume != nil && volume.HasRole(stack.RoleOf(Kind, stack.Data))
	log := volume != nil && volume.HasRole(stack.RoleOf(Kind, stack.Log))
	return kpiJobs(data || !log, log || !data)
}

// defaultIODepth is HANA's default for max_parallel_io_requests.
const defaultIODepth = 64

// kpiJobs has a job for each cell of SAP's KPI table. The initial writes come
// last, since each empties the file.
func kpiJobs(data, log bool) []bench.Job {
	var jobs []bench.Job
	add := func(volume stack.Use, access measure.Access, latency bool, blocks ...units.Bytes) {
		for _, block := range blocks {
			jobs = append(jobs, kpiJob(results.HANATest{Volume: volume, Access: access, LatencyOnly: latency}, block))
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

func kpiJob(test results.HANATest, block units.Bytes) bench.Job {
	job := bench.Job{
		Name:    fmt.Sprint(test.Volume, "-", strings.Fields(string(test.Access))[0], "-", strings.ToLower(strings.TrimSuffix(strings.ReplaceAll(block.String(), " ", ""), "iB"))),
		Pattern: measure.SeqWrite, BlockSize: block, Depth: defaultIODepth, KPI: &test,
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
