package explain

import (
	"fmt"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/limits"
)

// Elapsed writes a time to two or three digits, as in "137 µs" and "4.3 ms".
func Elapsed(d time.Duration) string {
	value, unit := d.Seconds(), "s"
	switch {
	case d >= 2*time.Hour:
		value, unit = d.Hours(), "h"
	case d >= 2*time.Minute:
		value, unit = d.Minutes(), "min"
	case d < time.Millisecond:
		value, unit = d.Seconds()*1e6, "µs"
	case d < time.Second:
		value, unit = d.Seconds()*1e3, "ms"
	}
	if value < 10 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + " " + unit
	}
	return units.Grouped(value) + " " + unit
}

// Percent writes a share, with a decimal if it is small.
func Percent(share float64) string {
	if share > 0 && share < 0.095 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", share*100), ".0") + "%"
	}
	return units.Grouped(share*100) + "%"
}

// Side writes the side of a rate that a limit counts.
func Side(id limits.ID, rate units.Rate) string {
	if id.CountsBytes() {
		return rate.Throughput.String()
	}
	if rate.IOPS < 20 {
		return fmt.Sprintf("%.1f IOPS", float64(rate.IOPS))
	}
	return rate.IOPS.String()
}

// limitTitle names a limit or its burst figure.
func limitTitle(id limits.ID, burst bool) string {
	if burst {
		return id.BurstTitle()
	}
	return id.Title()
}
