// Package azuremonitor reads a VM's disk metrics from Azure Monitor, saved or live.
package azuremonitor

import (
	"fmt"
	"strings"
	"time"

	"sapwood/internal/judge/limits"
	"sapwood/internal/model/history"
	"sapwood/internal/platform/azure/catalog"
	"sapwood/internal/report/emit"
)

// Kind is the format in prose.
const Kind = "Azure Monitor metrics"

// meaning is what one of Azure's metrics measures.
type meaning struct {
	name string
	slot history.Slot
	// metric counts only without a gauge, whose values are percentages.
	metric history.Metric
	gauge  history.Gauge
}

func used(limit limits.ID) history.Gauge { return history.Gauge{Limit: string(limit)} }

func credits(limit limits.ID) history.Gauge {
	return history.Gauge{Limit: string(limit), Credits: true}
}

func diskMetrics(prefix string, slot history.Slot) []meaning {
	all := []meaning{
		{name: "Read Operations/Sec", metric: history.Reads},
		{name: "Write Operations/Sec", metric: history.Writes},
		{name: "Read Bytes/sec", metric: history.ReadBytes},
		{name: "Write Bytes/sec", metric: history.WriteBytes},
		{name: "Latency", metric: history.Wait},
		{name: "Queue Depth", metric: history.Queue},
		{name: "IOPS Consumed Percentage", gauge: used(limits.DiskIOPS)},
		{name: "Bandwidth Consumed Percentage", gauge: used(limits.DiskThroughput)},
		{name: "Used Burst IO Credits Percentage", gauge: credits(limits.DiskIOPS)},
		{name: "Used Burst BPS Credits Percentage", gauge: credits(limits.DiskThroughput)},
	}
	for i := range all {
		all[i].name, all[i].slot = prefix+all[i].name, slot
	}
	return all
}

// Azure refuses to split a metric by a dimension that it lacks, so these take a call each.
var (
	byLUN = diskMetrics("Data Disk ", history.DataDisk)
	whole = append([]meaning{
		{name: "VM Uncached IOPS Consumed Percentage", slot: history.WholeVM, gauge: used(catalog.VMUncachedIOPS)},
		{name: "VM Uncached Bandwidth Consumed Percentage", slot: history.WholeVM, gauge: used(catalog.VMUncachedThroughput)},
		{name: "VM Cached IOPS Consumed Percentage", slot: history.WholeVM, gauge: used(catalog.VMCachedIOPS)},
		{name: "VM Cached Bandwidth Consumed Percentage", slot: history.WholeVM, gauge: used(catalog.VMCachedThroughput)},
		{name: "VM Remote Used Burst IO Credits Percentage", slot: history.WholeVM, gauge: credits(catalog.VMUncachedIOPS)},
		{name: "VM Remote Used Burst BPS Credits Percentage", slot: history.WholeVM, gauge: credits(catalog.VMUncachedThroughput)},
		{name: "VM Local Used Burst IO Credits Percentage", slot: history.WholeVM, gauge: credits(catalog.VMCachedIOPS)},
		{name: "VM Local Used Burst BPS Credits Percentage", slot: history.WholeVM, gauge: credits(catalog.VMCachedThroughput)},
	}, diskMetrics("OS Disk ", history.OSDisk)...)
)

func meaningOf(name string) (meaning, bool) {
	for _, list := range [][]meaning{byLUN, whole} {
		for _, m := range list {
			if strings.EqualFold(m.name, name) {
				return m, true
			}
		}
	}
	return meaning{}, false
}

const (
	// defaultSeries is where a reply stops unless more are asked for. No VM has more than maxDisks.
	defaultSeries, maxDisks = 10, 64
	// Retention is how long Azure keeps metrics.
	Retention = 93 * 24 * time.Hour
)

// grainFor keeps a long history small: Azure would give 93 days by the minute.
func grainFor(period time.Duration) time.Duration {
	if period > 7*24*time.Hour {
		return 5 * time.Minute
	}
	return time.Minute
}

func isoMinutes(grain time.Duration) string { return fmt.Sprintf("PT%dM", grain/time.Minute) }

// command gets the data disks' metrics by LUN, for 30 days if the period is empty.
func command(resource string, from, to time.Time) string {
	period := "--offset 30d --interval PT5M"
	if to.After(from) {
		period = fmt.Sprintf("--start-time %s --end-time %s --interval %s", from.Format(time.RFC3339), to.Format(time.RFC3339), isoMinutes(grainFor(to.Sub(from))))
	}
	var names []string
	for _, m := range byLUN {
		names = append(names, emit.ShellText(m.name))
	}
	return fmt.Sprintf("az monitor metrics list --resource %s --dimension LUN --top %d --aggregation Average %s --metrics %s",
		emit.ShellText(resource), maxDisks, period, strings.Join(names, " "))
}
