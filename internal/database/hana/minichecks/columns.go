package minichecks

import (
	"encoding/csv"
	"slices"
	"strings"
)

var usualColumns = []string{"CHID", "DESCRIPTION", "HOST", "VALUE", "EXPECTED_VALUE"}

// columns are those of the last heading, if someone has moved them or left some out.
type columns struct {
	separator rune
	names     []string
}

// inUsualOrder rewrites a row under such a heading, and leaves any other line as it is.
func (c *columns) inUsualOrder(line string) string {
	if upper := strings.ToUpper(line); strings.Contains(upper, "EXPECTED_VALUE") && strings.Contains(upper, "DESCRIPTION") {
		*c = columns{}
		for _, separator := range "|\t;," {
			names := split(upper, separator)
			if at := slices.Index(names, "CHID"); slices.Contains(names, "DESCRIPTION") && slices.Contains(names, "VALUE") &&
				(at < 0 || strings.Join(names[:at], "") != "" || !slices.Equal(names[at:min(len(names), at+len(usualColumns))], usualColumns)) {
				*c = columns{separator, names}
			}
		}
		return line
	}
	if c.names == nil {
		return line
	}
	cells := split(line, c.separator)
	row := make([]string, len(usualColumns))
	for i, name := range usualColumns {
		if at := slices.Index(c.names, name); at >= len(cells) {
			return line
		} else if at >= 0 {
			row[i] = cells[at]
		}
	}
	if row[0] == "" && row[1] != "" { // a number tells a row from a sentence
		row[0] = "0000"
	}
	return "|" + strings.Join(row, "|") + "|"
}

func split(line string, separator rune) []string {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes = separator, true
	cells, _ := reader.Read() // an empty line has none
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}
