package promreport

import (
	"bufio"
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

// exposition is a text in Prometheus's format, which wants a metric's series together, and each only once.
type exposition struct {
	metrics []metric
	// series holds the values by their written labels.
	series map[metric]map[string]float64
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (e *exposition) add(m metric, value float64, labels ...label) {
	var pairs []string
	for _, l := range labels {
		if l.value != "" {
			pairs = append(pairs, l.name+`="`+escaper.Replace(strings.ToValidUTF8(l.value, "\uFFFD"))+`"`)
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

func (e *exposition) write(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, m := range e.metrics {
		fmt.Fprintf(out, "# HELP %s %s\n# TYPE %[1]s gauge\n", m.name, m.help)
		for _, labels := range slices.Sorted(maps.Keys(e.series[m])) {
			fmt.Fprintf(out, "%s%s %s\n", m.name, labels, strconv.FormatFloat(e.series[m][labels], 'f', -1, 64))
		}
	}
	return out.Flush()
}
