package runreport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sapwood/internal/chart"
	"sapwood/internal/explain"
	"sapwood/internal/limits"
	"sapwood/internal/term"
	"sapwood/internal/units"
)

const gaugeWidth = 20

// gauge draws a share of a limit. A '>' marks one beyond it.
func gauge(share float64) string {
	filled := int(math.Round(min(max(share, 0), 1) * gaugeWidth))
	end := "|"
	if share > 1.13 {
		end = ">"
	}
	return strings.Repeat("#", filled) + strings.Repeat(".", gaugeWidth-filled) + end
}

func limitName(id limits.ID, burst bool) string {
	if burst {
		return string(id) + " (burst)"
	}
	return string(id)
}

func (p *printer) limits(v *explain.Verdict) {
	if len(v.Limits) == 0 {
		p.section("Limits", p.new(v.Unseen))
		return
	}
	p.title("How much of each limit it used" + assuming(v))
	doubts := false
	for _, d := range v.Limits {
		tone, mark := term.Plain, ""
		if d.Binds {
			tone, mark = term.Caution, " <"
		}
		if d.Doubtful {
			mark, doubts = mark+" ?", true
		}
		p.Line(term.Span{Tone: tone, Text: fmt.Sprintf("%s%-30s %13s %s %5s%s",
			indent, limitName(d.ID, d.Burst), explain.Side(d.ID, d.Rate), gauge(d.Used), explain.Percent(d.Used), mark)})
	}
	if doubts {
		p.Text(plain(indent+"? "), plain("The catalog's figure is doubtful, and may be off by a factor of two."))
	}
	if v.Assumed == "" {
		p.items(p.new(v.Unseen))
	}
}

func (p *printer) kpis(v *explain.Verdict) {
	if v.Run.HANA == nil {
		return
	}
	p.title("SAP's KPIs for HANA")
	if len(v.KPIs) == 0 {
		p.Line(plain(indent + "None applies to this test."))
	}
	for _, kpi := range v.KPIs {
		status := term.Span{Tone: term.Good, Text: indent + "PASS "}
		if !kpi.Met {
			status = term.Span{Tone: term.Bad, Text: indent + "FAIL "}
		}
		got, want := kpi.Figures()
		p.Text(status, plain(fmt.Sprintf("%s volume, %s: %s, want %s", kpi.Volume, strings.ReplaceAll(string(kpi.Metric), "-", " "), got, want)))
		for i, setting := range kpi.Governs {
			p.Text(plain(fmt.Sprintf("%s     %d. ", indent, i+1)), plain(setting))
		}
	}
}

// kpiTotals ends a report of many HANA tests with their count.
func (p *printer) kpiTotals(verdicts []explain.Verdict) {
	all, missed := 0, 0
	for _, v := range verdicts {
		for _, kpi := range v.KPIs {
			if all++; !kpi.Met {
				missed++
			}
		}
	}
	if all > 0 && len(verdicts) > 1 {
		p.title(fmt.Sprintf("HANA KPIs: %d met, %d missed. They bind production systems only.", all-missed, missed))
	}
}

const loadRow = "%s%s %9s %9s %9s %9s %9s"

func (p *printer) loads(v *explain.Verdict) {
	if len(v.Loads) == 0 {
		return
	}
	if lines := timeChart(v); lines != nil {
		p.Line()
		for _, line := range lines {
			p.Line(plain(indent + line))
		}
	}
	const nameWidth = 26
	p.Line()
	p.Line(term.Span{Tone: term.Strong, Text: fmt.Sprintf(loadRow, indent, term.Pad("", nameWidth), "IOPS p95", "peak", "MiB/s p95", "peak", "wait")})
	var idle []string
	for _, load := range v.Loads {
		if load.Peak.IOPS == 0 && load.Kind == explain.DiskLoad {
			idle = append(idle, load.Name)
			continue
		}
		name, wait := load.Name, "-"
		if term.Columns(name) > nameWidth {
			p.Text(plain(indent), plain(name))
			name = ""
		}
		if load.Wait > 0 {
			wait = explain.Elapsed(load.Wait)
		}
		p.Line(plain(fmt.Sprintf(loadRow, indent, term.Pad(name, nameWidth), chart.Number(float64(load.P95.IOPS)), chart.Number(float64(load.Peak.IOPS)),
			chart.Number(load.P95.Throughput.In(units.MiBps)), chart.Number(load.Peak.Throughput.In(units.MiBps)), wait)))
		p.usages(load)
	}
	if len(idle) > 0 {
		p.Text(plain(indent+"idle: "), plain(strings.Join(idle, ", ")))
	}
}

// usages shows the limit that a load came nearest to, and any other that it reached.
func (p *printer) usages(load explain.Load) {
	for i, usage := range load.Limits {
		if i > 0 && usage.AtLimit == 0 && load.Kind != explain.TotalLoad {
			break
		}
		tone, held := term.Faint, ""
		switch {
		case usage.TimeAtLimit > 0:
			tone, held = term.Caution, " for "+explain.Elapsed(usage.TimeAtLimit)
		case usage.AtLimit > 0:
			tone, held = term.Caution, fmt.Sprintf(" %d times", usage.AtLimit)
		}
		p.Line(term.Span{Tone: tone, Text: fmt.Sprintf("%s  %-30s %s %5s%s",
			indent, limitName(usage.ID, usage.Burst), gauge(usage.Peak), explain.Percent(usage.Peak), held)})
	}
}

// timeChart draws the use of the limit that was reached most, or else all disks' throughput.
func timeChart(v *explain.Verdict) []string {
	samples := v.Run.Samples
	if len(samples) < 5 || v.Run.Rate().IOPS == 0 {
		return nil
	}
	drawn := chart.Lines{Title: "All disks", XUnit: "s", YUnit: "MiB/s"}
	values := make([]float64, len(samples))
	for i, sample := range samples {
		values[i] = sample.Rate().Throughput.In(units.MiBps)
	}
	held := slices.DeleteFunc(slices.Clone(v.Loads), func(l explain.Load) bool { return len(l.Limits) == 0 || l.Limits[0].AtLimit == 0 })
	if len(held) > 0 {
		load := slices.MaxFunc(held, func(a, b explain.Load) int { return cmp.Compare(a.Limits[0].AtLimit, b.Limits[0].AtLimit) })
		usage := load.Limits[0]
		drawn.Title, drawn.YUnit = term.Wrap(load.Name, 50)[0], "% of the limit"
		drawn.Limits = []chart.Limit{{Name: limitName(usage.ID, usage.Burst), Value: 100}}
		for i, share := range usage.Shares {
			values[i] = 100 * share
		}
	}
	if v.Run.Duration == 0 {
		drawn.XUnit = "samples"
	}
	for i, sample := range samples {
		drawn.Points = append(drawn.Points, chart.Point{X: sample.At.Seconds(), Y: values[i]})
	}
	return drawn.Text()
}
