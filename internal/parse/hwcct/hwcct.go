// Package hwcct reads the output of fstest, the storage test of SAP HANA's
// hardware configuration check tool.
package hwcct

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"sapwood/internal/measure"
	"sapwood/internal/parse/pasted"
	"sapwood/internal/stack"
	"sapwood/internal/units"
)

// ErrNoResult says that the text holds no output of fstest.
var ErrNoResult = errors.New("no output of HWCCT's fstest")

// MaxSize has room for the tests of dozens of hosts.
const MaxSize = 4 * units.MiB

// A number may touch the dots that lead to it: "time:.2.8e-06" is 2.8e-06.
const number = `[.\s]*(\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)`

// statement matches each thing that fstest says, however it is wrapped.
var statement = regexp.MustCompile(strings.ReplaceAll(`(?i)`+
	`Output of Results for (\S+) blocksize`+
	`|Results of (Initial Write|Overwrite|Read) Test`+
	`|(Throughput|Latency) Test:`+
	`|Ratio trigger time to I/O time:`+number+
	`|I/O time:`+number+` s \(Throughput:`+number+` MB/s\)`+
	`|Latency:`+number+` us`, " ", `\s+`))

// The groups of statement.
const (
	blockGroup = iota + 1
	accessGroup
	passGroup
	ratioGroup
	secondsGroup
	throughputGroup
	latencyGroup
)

// Parse returns a run for each block size and kind of access.
func Parse(text []byte) ([]measure.Run, error) {
	if !pasted.Mentions(text, "Results") || !pasted.Mentions(text, "blocksize", "Overwrite", "Initial", "Read Test") {
		return nil, ErrNoResult
	}
	var runs []measure.Run
	var block units.Bytes
	var pass string
	if len(text) > int(MaxSize) {
		return nil, fmt.Errorf("larger than the limit of %s for HWCCT's output", MaxSize)
	}
	for _, match := range statement.FindAllStringSubmatch(strings.Join(pasted.Lines(text), "\n"), -1) {
		value := func(group int) float64 {
			found, _ := pasted.Number(match[group])
			return min(found, 1e9)
		}
		switch {
		case match[blockGroup] != "":
			var err error
			if block, err = units.ParseBytes(match[blockGroup]); err != nil {
				return nil, fmt.Errorf("HWCCT's block size: %w", err)
			}
		case match[accessGroup] != "":
			if block == 0 {
				return nil, errors.New(`HWCCT's results lack the heading "Output of Results for ... blocksize" above them`)
			}
			access := measure.HANAAccess(strings.ToLower(strings.Join(strings.Fields(match[accessGroup]), " ")))
			runs, pass = append(runs, measure.HANARun(measure.HWCCT, measure.HANATest{Access: access}, block)), ""
		case len(runs) == 0:
		case match[passGroup] != "":
			pass = strings.ToLower(match[passGroup])
		case match[ratioGroup] != "":
			runs[len(runs)-1].HANA.TriggerRatio = stack.Seen(value(ratioGroup), "HWCCT")
		case match[throughputGroup] != "" && pass == "throughput":
			runs[len(runs)-1].SetHANAResult(units.Throughput(value(throughputGroup))*units.MiBps, time.Duration(value(secondsGroup)*float64(time.Second)))
		case match[latencyGroup] != "":
			runs[len(runs)-1].HANA.Latency = time.Duration(value(latencyGroup) * float64(time.Microsecond))
		}
	}
	if len(runs) == 0 {
		return nil, ErrNoResult
	}
	return runs, nil
}
