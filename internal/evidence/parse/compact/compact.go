// Package compact is the form in which a recording keeps a day of load. It is a
// stored format: add kinds of line, and change none.
//
// Lines name the restarts and devices, for people and for redaction. The last
// holds only figures, as Base64 of deflated varints: the number of spans; for
// each its end as seconds since the one before, its length, and its offset
// from UTC; then for each device and metric a step from the code before.
package compact

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"sapwood/internal/model/history"
)

// Figures starts the line that holds no name.
const Figures = "figures "

// metrics are those of sysstat's files, in their stored order.
var metrics = []history.Metric{history.Requests, history.ReadBytes, history.WriteBytes, history.Wait, history.Queue, history.Busy}

// A code is the logarithm of a value, which keeps it to 0.07%. Those below are for a gap and for zero.
const (
	gapCode, zeroCode, firstCode = 0, 1, 2
	stepsToDouble                = 512
	smallest                     = 1.0 / 1024
)

func codeOf(value float64, has bool) int64 {
	switch {
	case !has:
		return gapCode
	case value < smallest:
		return zeroCode
	}
	return firstCode + int64(math.Round(stepsToDouble*math.Log2(value/smallest)))
}

// Encode leaves out the host's name. The recording's clock is history.Zoned.
func Encode(r *history.Recording) string {
	var text strings.Builder
	for _, note := range r.Notes {
		fmt.Fprintln(&text, "note", note)
	}
	for _, restart := range r.Restarts {
		fmt.Fprintln(&text, "restart", restart.Format(time.RFC3339))
	}
	numbers := binary.AppendVarint(nil, int64(len(r.Spans)))
	var before int64
	for _, span := range r.Spans {
		_, offset := span.End.Zone()
		for _, number := range []int64{span.End.Unix() - before, int64(span.Length / time.Second), int64(offset)} {
			numbers = binary.AppendVarint(numbers, number)
		}
		before = span.End.Unix()
	}
	for _, series := range r.Series {
		fmt.Fprintln(&text, strings.TrimSpace("device "+series.Device.Number+" "+series.Device.Stable))
		for _, metric := range metrics {
			before = 0
			for span := range r.Spans {
				code := codeOf(series.Columns[metric].At(span))
				numbers, before = binary.AppendVarint(numbers, code-before), code
			}
		}
	}
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestSpeed) // neither the level nor a buffer can fail
	_, _ = packer.Write(numbers)
	_ = packer.Close()
	return text.String() + Figures + base64.StdEncoding.EncodeToString(packed.Bytes())
}

var errDamaged = errors.New("its figures are damaged")

// Decode reads what Encode wrote. beside counts the readings that were decoded before.
func Decode(text string, beside int) (*history.Recording, error) {
	r := &history.Recording{Clock: history.Zoned}
	text, figures, _ := strings.Cut(text, Figures)
	for line := range strings.Lines(text) {
		switch kind, rest, _ := strings.Cut(strings.TrimSpace(line), " "); kind {
		case "note":
			r.Notes = append(r.Notes, rest)
		case "restart":
			moment, err := time.Parse(time.RFC3339, rest)
			if err != nil {
				return nil, errDamaged
			}
			r.Restarts = append(r.Restarts, moment)
		case "device":
			number, stable, _ := strings.Cut(rest, " ")
			device := history.Named("dev" + strings.Replace(number, ":", "-", 1))
			device.Stable = stable
			r.Series = append(r.Series, &history.Series{Device: device})
		}
	}
	numbers, sound := bufio.NewReader(flate.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(figures)))), true
	next := func() int64 {
		number, err := binary.ReadVarint(numbers)
		sound = sound && err == nil
		return number
	}
	var end int64
	for count := next(); count > 0 && sound; count-- {
		end += next()
		length, offset := next(), next()
		sound = sound && end > 0 && end < 1<<33 && length > 0 && length < 1<<30 && offset > -1<<16 && offset < 1<<16
		r.Add(time.Unix(end, 0).In(time.FixedZone("", int(offset))), time.Duration(length)*time.Second)
		if err := r.CheckSize(beside); err != nil {
			return nil, err
		}
	}
	for _, series := range r.Series {
		for _, metric := range metrics {
			var code int64
			for span := 0; span < len(r.Spans) && sound; span++ {
				if code += next(); code == zeroCode {
					series.Set(metric, span, 0)
				} else if code >= firstCode {
					series.Set(metric, span, smallest*math.Exp2(float64(code-firstCode)/stepsToDouble))
				}
			}
		}
	}
	if !sound {
		return nil, errDamaged
	}
	return r, nil
}
