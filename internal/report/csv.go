package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sapwood/internal/check"
	"sapwood/internal/fix"
	"sapwood/internal/term"
)

// CSV writes one finding a line.
func CSV(w io.Writer, result check.Result) error {
	findings, out := findingsTable(membersOf(result), fixInWords), csv.NewWriter(w)
	if err := out.Write(each(findings.columns, func(c column) string { return c.name })); err != nil {
		return err
	}
	for row := range findings.rows {
		if err := out.Write(each(row, csvField)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// fixInWords leaves the commands out: a guard against formulas would change them.
func fixInWords(runbook *fix.Fix) string {
	steps := make([]string, len(runbook.Steps))
	for i, step := range runbook.Steps {
		steps[i] = fmt.Sprintf("%d. %s", i+1, step.Say)
	}
	return term.Clean(strings.Join(steps, " "))
}

// formulaStart also looks behind semicolons, where a spreadsheet in many locales starts a cell.
var formulaStart = regexp.MustCompile(`(^|;)([\pZ"]*[=+@-])`)

func csvField(value cell) string {
	switch value := value.(type) {
	case string:
		if value = term.Clean(value); strings.ContainsAny(value, "=+@-") {
			return formulaStart.ReplaceAllString(value, "$1'$2")
		}
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case time.Time:
		return value.Format(time.RFC3339)
	default:
		return ""
	}
}
