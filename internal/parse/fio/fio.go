// Package fio reads fio's output: normal from version 2.0 on, JSON, JSON+ and
// terse, also from a client of several servers, and any number of runs to a file.
package fio

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sapwood/internal/measure"
	"sapwood/internal/parse/pasted"
	"sapwood/internal/units"
)

// ErrNoResult says that the text holds no output of fio.
var ErrNoResult = errors.New("no output of fio")

// maxListed bounds the jobs and disks of a file.
const maxListed = 50_000

var errTooManyJobs = fmt.Errorf("fio's output lists more jobs than the limit of %s", units.Grouped(maxListed))

// report is what one call of fio printed in one format.
type report struct {
	line     int // where it starts
	version  string
	ended    time.Time
	failure  string
	hosts    []string
	jobs     []job
	disks    []measure.Device
	samples  []measure.Sample
	progress []units.Throughput
}

// Parse returns the runs in fio's output, in their order. A call of fio gives
// one run, or one for each group if it ran several in turn.
func Parse(text []byte) ([]measure.Run, error) {
	if !pasted.Mentions(text, "fio", "(g=", "(groupid=", "IOPS=", "runt=", "%=") {
		return nil, ErrNoResult
	}
	lines := pasted.AllLines(text)
	// Each reader blanks the lines that it used, so that the next sees the rest.
	fromJSON, err := readJSON(lines)
	if err != nil {
		return nil, err
	}
	fromTerse, err := readTerse(pasted.Short(lines))
	if err != nil {
		return nil, err
	}
	fromNormal, err := readNormal(lines)
	if err != nil {
		return nil, err
	}
	reports := withoutRepeats(fromJSON, fromNormal, fromTerse)
	if len(reports) == 0 {
		return nil, ErrNoResult
	}
	var runs []measure.Run
	for _, r := range reports {
		for _, j := range r.jobs {
			if !j.possible() {
				return nil, fmt.Errorf("line %d: fio's job %.40q has a negative or impossibly large figure", r.line+1, j.name)
			}
		}
		runs = append(runs, r.runs()...)
	}
	return runs, nil
}

// withoutRepeats drops what --output-format=normal,json printed twice, keeping
// the format that is named first, and restores the order of the file.
func withoutRepeats(formats ...[]report) []report {
	type identity struct {
		name    string
		runtime time.Duration
	}
	var kept []report
	seen := map[identity]bool{}
	for _, reports := range formats {
		var added []identity
		for _, r := range reports {
			if id := (identity{r.jobs[0].name, r.jobs[0].runtime()}); !seen[id] {
				kept, added = append(kept, r), append(added, id)
			}
		}
		for _, id := range added {
			seen[id] = true
		}
	}
	slices.SortStableFunc(kept, func(a, b report) int { return cmp.Compare(a.line, b.line) })
	return kept
}

var (
	signalled = regexp.MustCompile(`^(?:<\S+> )?fio: terminating on signal (\d+)`)
	jobError  = regexp.MustCompile(`^(?:<\S+> )?fio: pid=\d+, err=\d+.*error=(.*)`)
)

// complaint returns the failure that a line of fio's log tells of, or "".
func complaint(line string) string {
	if !strings.Contains(line, "fio: ") {
		return ""
	}
	if match := signalled.FindStringSubmatch(line); match != nil {
		return "fio was interrupted by signal " + match[1]
	}
	if match := jobError.FindStringSubmatch(line); match != nil {
		return "fio failed: " + match[1]
	}
	return ""
}

// firstComplaint looks through the lines that came before a report.
func firstComplaint(lines []string) string {
	for _, line := range lines {
		if failure := complaint(line); failure != "" {
			return failure
		}
	}
	return ""
}
