package tagged

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Row gives the values of one row by column. It remembers the first value that
// could not be read, and Rows then leaves the row out.
type Row struct {
	columns, fields []string
	fault           string
}

// Rows converts each sound row of a section. The problem is empty only if the
// section is whole; the rows that it does hold are returned either way.
func Rows[T any](output *Output, name string, convert func(*Row) T) (values []T, problem string) {
	problem = output.Problem(name)
	found := output.sections[name]
	if found == nil {
		return nil, problem
	}
	for _, fields := range found.rows {
		row := Row{columns: found.columns, fields: fields}
		if value := convert(&row); row.fault == "" {
			values = append(values, value)
		}
		problem, found.fault = cmp.Or(problem, row.fault), cmp.Or(found.fault, row.fault)
	}
	return values, problem
}

// Text returns a column without its padding. NULL is empty.
func (r *Row) Text(column string) string {
	i := slices.Index(r.columns, column)
	if i < 0 {
		r.fault = cmp.Or(r.fault, "it has no column "+column)
		return ""
	}
	return strings.TrimSpace(r.fields[i])
}

// Has reports whether the column exists and is not NULL.
func (r *Row) Has(column string) bool {
	return slices.Contains(r.columns, column) && r.Text(column) != ""
}

// Float returns a number, written with a decimal point or comma. NULL is a
// fault: ask Has first where it may occur.
func (r *Row) Float(column string) float64 {
	text := r.Text(column)
	number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || math.IsNaN(number) || math.Abs(number) > 1<<62 {
		r.fault = cmp.Or(r.fault, fmt.Sprintf("%s is %.40q, which is no number", column, text))
		return 0
	}
	return number
}

// Count is Int for a counter, which is faulty once it has wrapped below zero.
func (r *Row) Count(column string) int64 {
	count := r.Int(column)
	if count < 0 {
		r.fault = cmp.Or(r.fault, fmt.Sprintf("%s is %d, which no counter can be", column, count))
	}
	return max(count, 0)
}

// Int is Float, rounded.
func (r *Row) Int(column string) int64 { return int64(math.Round(r.Float(column))) }
