package promreport

import (
	"bufio"
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// metric is a gauge.
type metric struct{ name, help string }

type label struct{ name, value string }

// exposition is one host's series, each only once.
type exposition struct {
	metrics []metric
	// series holds the values by their written labels.
	series map[metric]map[string]float64
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (l label) String() string {
	return l.name + `="` + escaper.Replace(strings.ToValidUTF8(l.value, "\uFFFD")) + `"`
}

func (e *exposition) add(m metric, value float64, labels ...label) {
	var pairs []string
	for _, l := range labels {
		if l.value != "" {
			pairs = append(pairs, l.String())
		}
	}
	written := ""
	if len(pairs) > 0 {
		written = "{" + strings.Join(pairs, ",") + "}"
	}
	if e.series == nil {
		e.series = map[metric]map[string]float64{}
	}
	if e.series[m] == nil {
		e.metrics, e.series[m] = append(e.metrics, m), map[string]float64{}
	}
	e.series[m][written] = value
}

// sections is a text in Prometheus's format, which wants a metric's series together. So none can be written before the last host.
type sections map[metric]*section

type section struct {
	metric
	// first is the place of the first exposition that has the metric, and the metric's place in that.
	first []int
	// packed holds the earlier lines compressed, and lines the latest.
	packed [][]byte
	lines  bytes.Buffer
}

// packedAt is the length from which lines are compressed.
const packedAt = 1 << 20

func (all sections) add(place int, e *exposition) {
	for i, m := range e.metrics {
		if all[m] == nil {
			all[m] = &section{metric: m}
		}
		s := all[m]
		if here := []int{place, i}; s.first == nil || slices.Compare(here, s.first) < 0 {
			s.first = here
		}
		for _, labels := range slices.Sorted(maps.Keys(e.series[m])) {
			fmt.Fprintf(&s.lines, "%s%s %s\n", m.name, labels, strconv.FormatFloat(e.series[m][labels], 'f', -1, 64))
		}
		if s.lines.Len() >= packedAt {
			// None of these fails in memory.
			var packed bytes.Buffer
			packer, _ := flate.NewWriter(&packed, flate.BestSpeed)
			_, _ = s.lines.WriteTo(packer)
			_ = packer.Close()
			s.packed = append(s.packed, packed.Bytes())
		}
	}
}

func (all sections) write(w io.Writer) error {
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	for _, s := range slices.SortedFunc(maps.Values(all), func(a, b *section) int { return slices.Compare(a.first, b.first) }) {
		fmt.Fprintf(out, "# HELP %s %s\n# TYPE %[1]s gauge\n", s.name, s.help)
		for _, packed := range s.packed {
			if _, err := io.Copy(out, flate.NewReader(bytes.NewReader(packed))); err != nil {
				return err
			}
		}
		_, _ = s.lines.WriteTo(out)
	}
	return out.Flush()
}
