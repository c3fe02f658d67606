package runreport

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/prose"
	"sapwood/internal/base/units"
	"sapwood/internal/judge/compare"
	"sapwood/internal/judge/explain"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/historyreport"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/chart"
	"sapwood/internal/report/view/term"
)

// CompareDocument is the JSON report of compare.
type CompareDocument struct {
	Document
	Comparisons []Comparison `json:"comparisons"`
}

// Comparison is a compare.Comparison.
type Comparison struct {
	Workload string         `json:"workload"`
	Sides    []ComparedSide `json:"sides"`
	Notes    []string       `json:"notes,omitempty"`
}

// ComparedSide is a compare.Row. Its shares run from 0 to 1.
type ComparedSide struct {
	Input   string `json:"input"`
	Repeats int    `json:"repeats"`
	*Rate
	Latency   float64  `json:"latency_us,omitempty"`
	Noise     *float64 `json:"noise,omitempty"`
	Change    *float64 `json:"change,omitempty"`
	Percent   *float64 `json:"percent_of_baseline,omitempty"`
	Threshold *float64 `json:"threshold,omitempty"`
	// LatencyRatio and its threshold are factors, of LatencyDevice or else of all disks.
	LatencyRatio     float64         `json:"latency_ratio,omitempty"`
	LatencyThreshold float64         `json:"latency_threshold,omitempty"`
	LatencyDevice    string          `json:"latency_device,omitempty"`
	Verdict          compare.Verdict `json:"verdict"`
	// Changes give the verdict where both sides are histories.
	Changes []historyreport.Change `json:"changes,omitempty"`
}

// NewCompareDocument makes the report.
func NewCompareDocument(verdicts []explain.Verdict, comparisons []compare.Comparison) CompareDocument {
	document := CompareDocument{Document: NewDocument(verdicts), Comparisons: []Comparison{}}
	known := func(fact stack.Fact[float64]) *float64 {
		fact.Value = rounded(fact.Value)
		return view.IfKnown(fact)
	}
	for _, c := range comparisons {
		comparison := Comparison{Workload: c.Workload, Notes: c.Notes}
		for _, row := range c.Rows {
			side := ComparedSide{
				Input: row.Side, Repeats: len(row.Runs), Latency: microseconds(row.Latency),
				Noise: known(row.Noise), Change: known(row.Change), Threshold: known(row.Threshold), Verdict: row.Verdict,
				LatencyRatio: rounded(row.Shift.Ratio), LatencyThreshold: rounded(row.Shift.Threshold), LatencyDevice: row.Shift.Device,
			}
			if row.Hourly != nil {
				side.Changes = view.Each(row.Hourly.Changes, historyreport.ChangeJSON)
			}
			if share := row.Share(); share.Known {
				side.Percent = new(rounded(100 * share.Value))
			}
			if hasRates(row.Runs[0]) {
				side.Rate = new(rateOf(row.Rate))
			}
			comparison.Sides = append(comparison.Sides, side)
		}
		document.Comparisons = append(document.Comparisons, comparison)
	}
	return document
}

// ComparedHistories gives each side's history its changes against the first's.
func ComparedHistories(page Page) []historyreport.History {
	histories := historyreport.JSON(page.Histories)
	for _, c := range page.Comparisons {
		for _, row := range c.Rows {
			if row.Hourly != nil {
				histories[slices.Index(page.Histories, row.History)].Changes = view.Each(row.Hourly.Changes, historyreport.ChangeJSON)
			}
		}
	}
	return histories
}

func hourly(row compare.Row) bool { return row.Hourly != nil }

// hourlyNotes say what differs between histories, and which of them stood at a limit.
func hourlyNotes(rows []compare.Row) (notes []string) {
	if !slices.ContainsFunc(rows, hourly) {
		return nil
	}
	for _, row := range rows {
		if row.History != nil && len(row.History.Troubles) > 0 {
			notes = append(notes, row.Side+": "+strings.Join(row.History.Brief(), " "))
		}
		if row.Hourly != nil {
			for _, change := range row.Hourly.Changes {
				notes = append(notes, row.Side+", on "+change.Label()+": "+change.What())
			}
		}
	}
	return append(notes, "Hours are in "+rows[0].History.Clock.Label(rows[0].History.To())+".")
}

type comparisonView struct {
	Title string
	Table view.Table
	Notes []string
	// Decisive is the figure that the verdicts go by.
	Decisive chart.Bars
	Charts   []chart.Drawing
}

// viewOfComparison needs the verdicts into which the comparison's runs point.
func viewOfComparison(c compare.Comparison, verdicts []explain.Verdict) comparisonView {
	shown := comparisonView{Title: prose.Capital(c.Workload), Notes: append(hourlyNotes(c.Rows), c.Notes...), Table: figuresTable("", "IOPS", "MiB/s", "noise", "latency", "99% under")}
	rates, means := chart.Bars{Title: "Rate", Unit: "MiB/s"}, chart.Bars{Title: "Mean latency", Unit: "ms"}
	tails := chart.Bars{Title: "99% of the requests took under", Unit: "ms"}
	for _, row := range c.Rows {
		mibps := row.Rate.Throughput.In(units.MiBps)
		side, noise, tone := row.Side, "unknown", term.Faint
		if row.Noise.Known {
			noise = "+/-" + explain.Percent(row.Noise.Value)
		}
		if (hourly(row) || row.Index == 0) && slices.ContainsFunc(c.Rows, hourly) {
			noise = "-"
		}
		if len(row.Runs) > 1 {
			side += fmt.Sprintf(" (%d runs)", len(row.Runs))
		}
		if row.Verdict == compare.Higher || row.Verdict == compare.Lower || byLatency(row) {
			tone = term.Caution
		}
		added := shown.Table.Add(term.Plain, side, chart.Number(float64(row.Rate.IOPS)), chart.Number(mibps), noise, elapsedOrDash(row.Latency), elapsedOrDash(row.P99))
		cause := "; cause: " + causesOf(row, verdicts)
		if causesOf(row, verdicts) == string(explain.Unknown) && slices.ContainsFunc(c.Rows, hourly) { // the notes tell it
			cause = ""
		}
		added.Below = tone.Of(changeText(row) + cause)
		rates.Bars = append(rates.Bars, chart.Bar{Label: row.Side, Value: mibps, Error: mibps * row.Noise.Value})
		if row.Latency > 0 {
			means.Bars = append(means.Bars, chart.Bar{Label: row.Side, Value: 1000 * row.Latency.Seconds()})
		}
		if row.P99 > 0 {
			tails.Bars = append(tails.Bars, chart.Bar{Label: row.Side, Value: 1000 * row.P99.Seconds()})
		}
	}
	if shown.Decisive = rates; slices.ContainsFunc(c.Rows, byLatency) {
		shown.Decisive, shown.Charts = means, []chart.Drawing{means.Drawing()}
	}
	rates.Title = "Rate, with its noise"
	if shown.Charts = append(shown.Charts, rates.Drawing()); len(tails.Bars) > 1 {
		shown.Charts = append(shown.Charts, tails.Drawing())
	}
	return shown
}

func elapsedOrDash(d time.Duration) string {
	if d <= 0 {
		return "-"
	}
	return explain.Elapsed(d)
}

func causesOf(row compare.Row, verdicts []explain.Verdict) string {
	var causes []string
	for i := range verdicts {
		if v := &verdicts[i]; slices.Contains(row.Runs, &v.Run) {
			for _, cause := range append([]explain.Cause{v.Cause}, v.Also...) {
				causes = lists.AppendNew(causes, string(cause))
			}
		}
	}
	return strings.Join(causes, " or ")
}

func byLatency(row compare.Row) bool {
	return row.Verdict == compare.Slower || row.Verdict == compare.Faster
}

func shiftText(shift compare.LatencyShift) string {
	text := chart.Number(shift.Ratio) + "x the latency"
	if shift.Ratio < 0.5 {
		text = "1/" + chart.Number(1/shift.Ratio) + " of the latency"
	}
	return prose.Join(" on ", text, shift.Device)
}

func changeText(row compare.Row) string {
	size, sign := explain.Percent(math.Abs(row.Change.Value)), "+"
	if row.Change.Value < 0 {
		sign = "-"
	}
	switch {
	case row.Verdict == compare.Baseline:
		return "the baseline"
	case row.Hourly != nil && len(row.Hourly.Changes) == 0:
		return "no change shown, hour by hour"
	case row.Hourly != nil:
		return fmt.Sprintf("%s, hour by hour, with changes on %s", row.Verdict, prose.Count(len(row.Hourly.Changes), "volume"))
	case byLatency(row):
		return fmt.Sprintf("%s: %s, beyond the noise of %sx, with the rate at %s%s", row.Verdict, shiftText(row.Shift), chart.Number(row.Shift.Threshold), sign, size)
	case row.Verdict == compare.WithinNoise && row.Shift.Threshold > 0:
		return fmt.Sprintf("no change shown: %s%s is within the noise of %s, and %s within that of %sx",
			sign, size, explain.Percent(row.Threshold.Value), shiftText(row.Shift), chart.Number(row.Shift.Threshold))
	case row.Verdict == compare.WithinNoise:
		return fmt.Sprintf("no change shown: %s%s is within the noise of %s", sign, size, explain.Percent(row.Threshold.Value))
	case row.Verdict != compare.Unknown:
		return fmt.Sprintf("%s %s, beyond the noise of %s", size, row.Verdict, explain.Percent(row.Threshold.Value))
	case row.Change.Known:
		return "no verdict on " + sign + size
	}
	return "no verdict"
}

// CompareText writes the comparisons for a terminal.
func CompareText(w io.Writer, page Page) error {
	verdicts, comparisons := page.Verdicts, page.Comparisons
	p := &printer{Page: term.NewPage(w), said: map[string]bool{}}
	p.unread(page)
	for i, comparison := range comparisons {
		shown := viewOfComparison(comparison, verdicts)
		if i > 0 {
			p.Line()
		}
		p.Text(plain(""), term.Span{Tone: term.Strong, Text: shown.Title})
		shown.Table.Write(p.Page)
		if len(comparison.Rows) > 1 {
			p.verbatim(shown.Decisive.Text())
		}
		p.items(p.new(shown.Notes))
	}
	p.tables(append(percentTables(comparisons), summaries(verdicts)...))
	p.section(notesTitle, inputNotes(verdicts))
	return p.Flush()
}
