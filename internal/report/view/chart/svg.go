package chart

import (
	_ "embed" // for Template
	"fmt"
	"math"
	"strings"

	"sapwood/internal/report/view/term"
)

// Template defines the html/template "chart", which renders a Drawing. The
// page styles its classes: grid, data, bar, error, and limit0 to limit3.
//
//go:embed chart.html
var Template string

// Drawing is a chart as shapes, in the coordinates of its own view box.
type Drawing struct {
	Title         string
	Width, Height float64
	Strokes       []Stroke
	Boxes         []Box
	// Path is the points attribute of the data's polyline.
	Path string
	// Trace is the d attribute of a line with breaks, and Spots show its values on hover.
	Trace  string
	Spots  []Box
	Dots   []Label
	Labels []Label
	Legend []Key
}

// Stroke is a straight line.
type Stroke struct {
	X1, Y1, X2, Y2 float64
	Class          string
}

// Box is a bar, unless it has a Class. Text is shown on hover.
type Box struct {
	X, Y, Width, Height float64
	Class, Text         string
}

// Label is text at a place. Anchor is SVG's start, middle or end.
type Label struct {
	X, Y         float64
	Text, Anchor string
}

// Key explains a limit's line; its Class is empty if it is off the scale.
type Key struct{ Class, Text string }

const (
	viewWidth   = 520
	mostPoints  = 460
	limitStyles = 4
)

func tenth(value float64) float64 { return math.Round(value*10) / 10 }

func (d *Drawing) stroke(x1, y1, x2, y2 float64, class string) {
	d.Strokes = append(d.Strokes, Stroke{tenth(x1), tenth(y1), tenth(x2), tenth(y2), class})
}

func (d *Drawing) label(x, y float64, text, anchor string) {
	d.Labels = append(d.Labels, Label{tenth(x), tenth(y), text, anchor})
}

func (d *Drawing) limits(near, far []Limit, unit string, draw func(value float64, class string)) {
	for i, limit := range near {
		class := fmt.Sprint("limit", i%limitStyles)
		draw(limit.Value, class)
		d.Legend = append(d.Legend, Key{class, limitText(limit, unit)})
	}
	for _, limit := range far {
		d.Legend = append(d.Legend, Key{Text: "off the scale, " + limitText(limit, unit)})
	}
}

// Drawing implements Chart.
func (c Lines) Drawing() Drawing {
	const left, right, top, bottom = 62.0, viewWidth - 18.0, 10.0, 190.0
	d := Drawing{Title: c.Title + " (" + c.YUnit + ")", Width: viewWidth, Height: bottom + 38}
	highest, near, far := scale(c.highest(), c.Limits)
	values := ticks(highest)
	y := func(value float64) float64 { return bottom - value/values[len(values)-1]*(bottom-top) }
	for _, value := range values {
		d.stroke(left, y(value), right, y(value), "grid")
		d.label(left-6, y(value)+4, Number(value), "end")
	}
	d.limits(near, far, c.YUnit, func(value float64, class string) { d.stroke(left, y(value), right, y(value), class) })
	d.label((left+right)/2, bottom+33, c.XUnit, "middle")
	points := peaks(c.Points, mostPoints)
	if len(points) == 0 {
		return d
	}
	end := max(points[len(points)-1].X, 1e-3)
	for _, value := range ticks(end) {
		if !c.Steps && value <= end*1.01 {
			d.label(left+value/end*(right-left), bottom+17, Number(value), "middle")
		}
	}
	var path []string
	for i, point := range points {
		x := left + point.X/end*(right-left)
		if c.Steps {
			x = left + (float64(i)+0.5)/float64(len(points))*(right-left)
			d.label(x, bottom+17, Number(point.X), "middle")
		}
		if len(points) <= 30 {
			d.Dots = append(d.Dots, Label{X: tenth(x), Y: tenth(y(point.Y)), Text: Number(point.Y) + " " + c.YUnit})
		}
		path = append(path, fmt.Sprint(tenth(x), ",", tenth(y(point.Y))))
	}
	d.Path = strings.Join(path, " ")
	return d
}

// Drawing implements Chart.
func (c Bars) Drawing() Drawing {
	const right, row, letter = viewWidth - 66.0, 22.0, 7.0
	left, bottom := 0.0, row*float64(len(c.Bars))+4
	for _, bar := range c.Bars {
		left = max(left, 10+letter*float64(len([]rune(term.Tail(bar.Label, longestLabel)))))
	}
	d := Drawing{Title: c.Title + " (" + c.Unit + ")", Width: viewWidth, Height: bottom + 4}
	highest, near, far := scale(c.highest(), c.Limits)
	x := func(value float64) float64 { return left + max(value, 0)/highest*(right-left) }
	d.stroke(left, 0, left, bottom, "grid")
	for i, bar := range c.Bars {
		middle := row*float64(i) + row/2 + 2
		d.Boxes = append(d.Boxes, Box{X: tenth(left), Y: middle - 8, Width: tenth(x(bar.Value) - left), Height: 16})
		if bar.Error > 0 {
			d.stroke(x(bar.Value-bar.Error), middle, x(bar.Value+bar.Error), middle, "error")
		}
		d.label(left-6, middle+4, term.Tail(bar.Label, longestLabel), "end")
		d.label(viewWidth-4, middle+4, Number(bar.Value), "end")
	}
	d.limits(near, far, c.Unit, func(value float64, class string) { d.stroke(x(value), 0, x(value), bottom, class) })
	return d
}
