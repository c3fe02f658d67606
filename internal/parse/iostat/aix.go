package iostat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/measure"
	"sapwood/internal/parse/pasted"
	"sapwood/internal/units"
)

// The values of a disk, in the order in which iostat -D and -Dl print them.
const (
	aixActive, aixBytesRead, aixBytesWritten                 = 0, 3, 4
	aixReads, aixReadTime, aixReadTimeouts, aixReadFails     = 5, 6, 9, 10
	aixWrites, aixWriteTime, aixWriteTimeouts, aixWriteFails = 11, 12, 15, 16
	aixQueueTime, aixWaiting, aixInService, aixQueueFull     = 17, 20, 21, 22
	aixValues                                                = 23
)

var aixDisk = regexp.MustCompile(`^(?:hdisk|hdiskpower|vpath|dlmfdrv|cd)\d+$`)

// readAIX takes the 23 values that follow each disk's name, whatever headings
// and line ends stand between them.
func readAIX(lines []string) ([]*call, error) {
	c := &call{tool: measure.AIXIostat}
	var name string
	var values []float64
	var stamp clock
	var first, readings int
	seen := map[string]bool{}
	for number, line := range lines {
		if found, ok := commandIn(line); ok {
			c.command = found
			continue
		}
		// -T prints the time in the heading, or after each disk with -l.
		if found := clockIn(line); found.known {
			stamp = found
		}
		words := strings.Fields(line)
		// The values go by position, so a number in a heading or in prose must not count.
		prose := slices.ContainsFunc(words, func(word string) bool {
			_, isFigure := aixFigure(word)
			return !isFigure && !aixDisk.MatchString(word) && !clockIn(word).known
		})
		for _, word := range words {
			if aixDisk.MatchString(word) {
				if len(values) > 0 {
					return nil, fmt.Errorf("line %d: %s has only %d of the %d values of iostat -D", first, name, len(values), aixValues)
				}
				name, first = word, number+1
			} else if value, ok := aixFigure(word); ok && name != "" && !prose {
				values = append(values, value)
			}
			if len(values) < aixValues {
				continue
			}
			if readings++; readings > MaxReadings {
				return nil, errTooManyReadings
			}
			if len(c.reports) == 0 || seen[name] {
				c.reports, seen = append(c.reports, &report{}), map[string]bool{}
			}
			last := c.reports[len(c.reports)-1]
			last.readings, last.ended, seen[name] = append(last.readings, aixReading(name, values)), stamp, true
			name, values = "", nil
		}
	}
	if len(values) > 0 {
		if len(c.reports) == 0 {
			return nil, fmt.Errorf("line %d: %s has only %d of the %d values of iostat -D", first, name, len(values), aixValues)
		}
		c.notes = append(c.notes, "The last disk is left out: its values are cut short.")
	}
	return []*call{c}, nil
}

// aixFigure reads a value with its suffix, which is decimal for a size. Times
// are in milliseconds, and in seconds after an S.
func aixFigure(word string) (float64, bool) {
	factor := 1.0
	if i := slices.Index([]byte("KMGTS"), word[len(word)-1]); i >= 0 {
		word, factor = word[:len(word)-1], []float64{1e3, 1e6, 1e9, 1e12, 1e3}[i]
	}
	number, ok := pasted.Number(word)
	return number * factor, ok
}

func aixReading(name string, v []float64) reading {
	sample := measure.Sample{
		Read:  units.Rate{IOPS: units.IOPS(v[aixReads]), Throughput: units.Throughput(v[aixBytesRead])},
		Write: units.Rate{IOPS: units.IOPS(v[aixWrites]), Throughput: units.Throughput(v[aixBytesWritten])},
		Queue: v[aixWaiting] + v[aixInService], Busy: min(v[aixActive]/100, 1),
	}
	if requests := v[aixReads] + v[aixWrites]; requests > 0 {
		sample.Wait = milliseconds(v[aixQueueTime] + (v[aixReads]*v[aixReadTime]+v[aixWrites]*v[aixWriteTime])/requests)
	}
	found := reading{name: name, sample: sample, errors: int64(v[aixReadTimeouts] + v[aixReadFails] + v[aixWriteTimeouts] + v[aixWriteFails])}
	// A full queue that delays nothing is no finding.
	if v[aixQueueTime] > 0 {
		found.queueFull = v[aixQueueFull]
	}
	return found
}
