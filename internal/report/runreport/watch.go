package runreport

import (
	"fmt"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/explain"
	"sapwood/internal/report/view/chart"
	"sapwood/internal/report/view/term"
)

// mostLiveRows keeps the live view within a terminal of 24 lines.
const mostLiveRows = 18

// WatchLines shows one interval: each volume, and all disks together, against
// the nearest limit. Where no volume is known it shows the disks. No line is
// as wide as the terminal, so that the caller can draw over them.
func WatchLines(v *explain.Verdict) []string {
	const row, nameWidth = "%s %7s %6s %-11s %5s %s", 21
	var volumes, disks, total []string
	for _, load := range v.Loads {
		name, bar, share, limit := []rune(term.Clean(load.Name)), "", "", ""
		for term.Columns(string(name)) > nameWidth { // mounts differ at their ends
			name = append([]rune(".."), name[3:]...)
		}
		if len(load.Limits) > 0 {
			usage := load.Limits[0]
			filled := int(min(usage.Peak, 1)*10 + 0.5)
			bar, share, limit = strings.Repeat("#", filled)+strings.Repeat(".", 10-filled)+"|", explain.Percent(usage.Peak), string(usage.ID)
			if usage.Burst {
				limit = "burst limit"
			}
		}
		line := strings.TrimRight(fmt.Sprintf(row, term.Pad(string(name), nameWidth),
			chart.Number(float64(load.Mean.IOPS)), chart.Number(load.Mean.Throughput.In(units.MiBps)), bar, share, limit), " ")
		switch load.Kind {
		case explain.VolumeLoad:
			volumes = append(volumes, line)
		case explain.DiskLoad:
			disks = append(disks, line)
		case explain.TotalLoad:
			total = append(total, line)
		}
	}
	if len(volumes) == 0 {
		volumes = disks
	}
	if more := len(volumes) - mostLiveRows; more > 1 {
		volumes = append(volumes[:mostLiveRows], fmt.Sprintf("and %d more, which the report will show", more))
	}
	heading := strings.TrimRight(fmt.Sprintf(row, term.Pad("", nameWidth), "IOPS", "MiB/s", "", "used", "of the nearest limit"), " ")
	return append(append([]string{heading}, volumes...), total...)
}
