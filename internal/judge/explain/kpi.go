package explain

import (
	"fmt"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// Target is a cell of a Standard's table.
type Target struct {
	Volume     stack.Use
	BlockSize  units.Bytes
	Access     measure.Access
	Throughput units.Throughput
	// Latency is the most that a single request may take, or 0.
	Latency time.Duration
}

// Metric is what a KPI measures.
type Metric string

// The metrics.
const (
	KPIThroughput   Metric = "throughput"
	KPILatency      Metric = "latency"
	KPITriggerRatio Metric = "trigger-ratio"
)

// KPI is one of a Standard's figures held against a run.
type KPI struct {
	Volume stack.Use
	Metric Metric
	// Got and Want are in MiB/s, in microseconds, or a ratio.
	Got, Want float64
	Met       bool
	// Governs lists what governs a missed KPI, the likeliest first.
	Governs []string
}

// Figures writes Got and Want with their unit.
func (k KPI) Figures() (got, want string) {
	switch k.Metric {
	case KPIThroughput:
		return fmt.Sprintf("%.1f MiB/s", k.Got), fmt.Sprintf("at least %.0f MiB/s", k.Want)
	case KPILatency:
		return units.Grouped(k.Got) + " µs", "at most " + units.Grouped(k.Want) + " µs"
	}
	return fmt.Sprintf("%.3f", k.Got), fmt.Sprintf("at most %.1f", k.Want)
}
