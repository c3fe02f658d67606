package chart

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

const (
	textRows     = 6
	longestLabel = 28
)

// Text draws a row for each bar, with '|' at each limit.
func (c Bars) Text() []string {
	top, near, far := scale(c.highest(), c.Limits)
	labels, values := 0, 0
	for _, bar := range c.Bars {
		labels = max(labels, term.Columns(term.Tail(bar.Label, longestLabel)))
		values = max(values, len(Number(bar.Value)))
	}
	columns := max(Width-labels-values-3, 1)
	column := func(value float64) int { return min(max(int(math.Round(value/top*float64(columns))), 0), columns) }
	table := view.Table{Align: "lrl", Tight: true}
	for _, bar := range c.Bars {
		row := bytes.Repeat([]byte{' '}, columns+1)
		copy(row, strings.Repeat("#", column(bar.Value)))
		for _, limit := range near {
			row[column(limit.Value)] = '|'
		}
		table.Add(term.Plain, term.Tail(bar.Label, longestLabel), Number(bar.Value), string(row))
	}
	return slices.Concat([]string{c.Title + " (" + c.Unit + ")"}, table.Text(), legend("|", near, far, c.Unit))
}

// Text draws columns over time, with '-' at each limit; or, for Steps, bars.
func (c Lines) Text() []string {
	if c.Steps || len(c.Points) == 0 {
		bars := Bars{Title: c.Title, Unit: c.YUnit, Limits: c.Limits}
		for _, point := range c.Points {
			bars.Bars = append(bars.Bars, Bar{Label: c.XUnit + " " + Number(point.X), Value: point.Y})
		}
		return bars.Text()
	}
	top, near, far := scale(c.highest(), c.Limits)
	margin := len(Number(top))
	columns := max(Width-margin-2, 1)
	points := peaks(c.Points, columns)
	each := columns / len(points)
	height := func(value float64) int { return int(math.Round(value / top * textRows)) }
	table := view.Table{Align: "rl", Tight: true}
	for row := textRows; row > 0; row-- {
		blank, label, cells := " ", "", ""
		for _, limit := range near {
			if max(height(limit.Value), 1) == row {
				blank = "-"
			}
		}
		for _, point := range points {
			switch {
			case height(point.Y) >= row && blank == "-":
				cells += strings.Repeat("=", each)
			case height(point.Y) >= row:
				cells += strings.Repeat("#", each)
			case row == 1 && point.Y > 0:
				cells += strings.Repeat(".", each)
			default:
				cells += strings.Repeat(blank, each)
			}
		}
		if row == textRows {
			label = Number(top)
		}
		table.Add(term.Plain, label, "|"+cells)
	}
	end := " " + Number(points[len(points)-1].X) + " " + c.XUnit
	table.Add(term.Plain, "0", "+"+strings.Repeat("_", max(each*len(points)-len(end), 0))+end)
	return slices.Concat([]string{c.Title + " (" + c.YUnit + ")"}, table.Text(), legend("-=", near, far, c.YUnit))
}

func legend(mark string, near, far []Limit, unit string) []string {
	lines := lists.Map(near, func(limit Limit) string { return mark + " " + limitText(limit, unit) })
	for _, limit := range far {
		lines = append(lines, "off the scale, "+limitText(limit, unit))
	}
	return lines
}
