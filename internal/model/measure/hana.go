package measure

import (
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// KPITest is one cell of a vendor's storage test: a volume, a kind of access, and
// the run's block size. The run's rate is that of the asynchronous pass.
type KPITest struct {
	Standard Standard
	// Volume is stack.Data or stack.Log, and empty where the output does not say.
	Volume stack.Use
	Access Access
	// Latency is that of the pass with a single request in flight.
	Latency time.Duration
	// LatencyOnly marks a run that is that pass alone, so that no throughput KPI applies.
	LatencyOnly bool
	// TriggerRatio is the time to submit the requests over the time they took.
	TriggerRatio stack.Fact[float64]
	// Settings are the [fileio] parameters of the test.
	Settings []Setting
}

// Access is a column of SAP's KPI table.
type Access string

// The kinds of access.
const (
	InitialWrite Access = "initial write"
	Overwrite    Access = "overwrite"
	HANARead     Access = "read"
)

// Setting is a named parameter with its value as the tool printed it.
type Setting struct{ Name, Value string }

// Standard names a table of KPIs.
type Standard struct {
	Author, Product string
	// Scope is a sentence on whom it binds.
	Scope string
}

// Title is "SAP's KPIs for HANA".
func (s Standard) Title() string { return s.Author + "'s KPIs for " + s.Product }

// HANAStandard is that of SAP's tools, and of the stored results of bench.
var HANAStandard = Standard{"SAP", "HANA", "They bind production systems only."}

// HANARun starts the run of one of SAP's tools. It counts as failed until SetHANAResult.
func HANARun(tool Tool, test KPITest, block units.Bytes) Run {
	test.Standard = HANAStandard
	return Run{
		Name: strings.TrimSpace(string(test.Volume) + " " + block.String() + " " + string(test.Access)),
		Tool: tool, KPITest: &test, Job: Job{BlockSize: block}, Failure: "the test gave no throughput",
	}
}

// SetHANAResult sets what the asynchronous pass moved.
func (r *Run) SetHANAResult(throughput units.Throughput, lasted time.Duration) {
	if throughput <= 0 {
		return
	}
	direction := &r.Write
	if r.KPITest.Access == HANARead {
		direction = &r.Read
	}
	direction.Rate = units.Rate{IOPS: units.IOPS(throughput) / units.IOPS(r.Job.BlockSize), Throughput: throughput}
	r.Duration, r.Failure = max(lasted, 0), ""
}
