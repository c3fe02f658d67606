package measure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/model/history"
)

// maxRunReadings bounds the samples times the devices of a run, which holds each several times as large as a timeline does.
const maxRunReadings = 150_000

// RunOf is a timeline as an observed run; of a long one, the stretch that moved most.
// A device goes by the host's name for it, if it is tied to one.
func RunOf(t *history.Timeline) Run {
	from, to := busiest(t, max(maxRunReadings/max(len(t.Series), 1), 1))
	var devices []Device
	var partial []string
	lacking := map[int]bool{}
	for _, disk := range t.Disks() {
		for i := from; i < to; i++ {
			if disk.Partial(i) {
				lacking[i], partial = true, lists.AppendNew(partial, disk.Device.Label())
			}
		}
	}
	for _, series := range t.Series {
		device := Device{Name: series.Tie.Device, Stacked: !series.Tie.Whole}
		if device.Name == "" {
			device.Name = series.Device.Label()
		}
		for i := from; i < to; i++ {
			if sample, ok := series.Sample(i); ok && !lacking[i] {
				span := t.Spans[i]
				sample.At, sample.Interval, sample.Ended = span.End.Sub(t.Spans[from].Start()), span.Length, TimeOfDayAt(span.End)
				device.Samples = append(slices.Grow(device.Samples, to-i), sample)
			}
		}
		if len(device.Samples) > 0 {
			devices = append(devices, device)
		}
	}
	run := Observed(Tool(cmp.Or(strings.Join(slices.Sorted(slices.Values(t.Tools)), "+"), string(Sar))), devices)
	if run.Partial = len(partial) > 0; run.Partial {
		run.Notes = append(run.Notes, fmt.Sprintf("Left out of these figures: %s without both the requests and the bytes of %s.",
			prose.Count(len(lacking), "sample"), prose.AtMost(5, partial)))
	}
	if run.Name = t.Host; t.Host != "" {
		run.Hosts = []string{t.Host}
	}
	if to-from < len(t.Spans) {
		run.Excerpt = fmt.Sprintf("Of %s samples, these figures are of the %s in a row that moved most, from %s to %s.",
			units.Grouped(float64(len(t.Spans))), units.Grouped(float64(to-from)), t.Spans[from].Start().Format("2006-01-02 15:04"), t.Spans[to-1].End.Format("2006-01-02 15:04"))
		run.Notes = append(run.Notes, run.Excerpt)
	}
	return run
}

func busiest(t *history.Timeline, length int) (from, to int) {
	if len(t.Spans) <= length {
		return 0, len(t.Spans)
	}
	sums := make([]units.Throughput, len(t.Spans)+1)
	for _, disk := range t.Disks() {
		for i := range t.Spans {
			if own, ok := disk.Throughput(i); ok {
				sums[i+1] += own
			}
		}
	}
	for i := 1; i < len(sums); i++ {
		if sums[i] += sums[i-1]; i > length && sums[i]-sums[i-length] > sums[from+length]-sums[from] {
			from = i - length
		}
	}
	return from, from + length
}
