package catalog

import (
	"fmt"
	"math"
	"strings"

	"sapwood/internal/base/units"
)

// row is one line of a sheet. Its readers leave their target alone where the
// cell is empty, which is what makes a file an overlay. The first error sticks.
type row struct {
	sheet *sheet
	line  int
	cells []string
	err   error
}

func (r *row) text(column string) string {
	if i, ok := r.sheet.position[column]; ok {
		return r.cells[i]
	}
	return ""
}

func (r *row) has(column string) bool { return r.text(column) != "" }

func (r *row) fail(column, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d, column %s: %s", r.line, column, fmt.Sprintf(format, args...))
	}
}

// name reads an identifier. Names end up in printed commands, so they are kept
// to the characters that Azure uses.
func (r *row) name(column string) string {
	text := r.text(column)
	foreign := func(c rune) bool {
		return c != '_' && c != '-' && (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')
	}
	switch {
	case text == "":
		r.fail(column, "the cell is empty, and every row needs it")
	case strings.ContainsFunc(text, foreign):
		r.fail(column, "%.40q is no name: use only letters, digits, _ and -", text)
	}
	return text
}

// firstLines remembers where each key of a file was seen.
type firstLines[K comparable] map[K]int

func (seen firstLines[K]) add(r *row, key K) {
	column := r.sheet.layout.key
	if line, twice := seen[key]; twice {
		r.fail(column, "duplicate: %s is already on line %d", r.text(column), line)
	}
	seen[key] = r.line
}

// choice returns the allowed spelling that the cell matches, or "".
func (r *row) choice(column string, allowed ...string) string {
	text := r.text(column)
	if text == "" {
		return ""
	}
	for _, value := range allowed {
		if strings.EqualFold(text, value) {
			return value
		}
	}
	r.fail(column, "%.40q is unknown: write one of %s", text, strings.Join(allowed, ", "))
	return ""
}

func (r *row) support(column string, into *Support) {
	switch r.choice(column, "true", "false", "yes", "no", "1", "0") {
	case "true", "yes", "1":
		*into = SupportYes
	case "false", "no", "0":
		*into = SupportNo
	}
}

// No real figure comes near this, and it keeps sizes in GiB within an int64.
const maxNumber = 1e9

// number reads a figure of zero or more, and reports whether there was one.
// The user's figure must lie in the band, unless the row is confirmed.
func (r *row) number(column string, plausible func() band) (float64, bool) {
	text := r.text(column)
	if text == "" {
		return 0, false
	}
	within := anyValue
	if r.doubted() {
		within = plausible()
	}
	value, err := r.sheet.parseNumber(text, column, within)
	switch {
	case err != nil:
		r.fail(column, "%.40q %v", text, err)
	case value < 0:
		r.fail(column, "%.40s is negative", text)
	case value > maxNumber:
		r.fail(column, "%.40s is too large: check its unit", text)
	case !within.holds(value) && (value > 0 || column == "price"): // in other columns, the caller knows what zero means
		r.implausible(column, within.advice)
	default:
		return value, true
	}
	return 0, false
}

// doubted reports whether the row's figures must be plausible.
func (r *row) doubted() bool { return r.sheet.own && !strings.EqualFold(r.text("source"), confirmed) }

func (r *row) implausible(column, advice string) {
	if r.doubted() {
		r.fail(column, "%.40s is not plausible: %s. If it is right, write %s in the column source", r.text(column), advice, confirmed)
	}
}

// limit reads a figure that replaces the published one, which is zero if there is none.
func (r *row) limit(column string, published float64) (float64, bool) {
	return r.number(column, func() band { return bandOf(column, published) })
}

// positive reads a figure for which zero would pass for unknown.
func positive[T ~int64 | ~float64](r *row, column string, unit T, into *T) {
	if value, ok := r.limit(column, float64(*into)/float64(unit)); ok {
		if *into = T(value * float64(unit)); *into == 0 {
			r.fail(column, "must be more than zero: leave the cell empty if you have no figure")
		}
	}
}

func (r *row) count(column string, least int, into *int) {
	if value, ok := r.limit(column, float64(*into)); ok {
		if *into = int(value); value != math.Trunc(value) || *into < least {
			r.fail(column, "%.40s is no whole number of %d or more", r.text(column), least)
		}
	}
}

// rateColumns names the two sides of a limit.
type rateColumns struct{ iops, mbps string }

func (r *row) rate(columns rateColumns, into *units.Rate) {
	positive(r, columns.iops, 1, &into.IOPS)
	positive(r, columns.mbps, units.MBps, &into.Throughput)
	into.Throughput = units.Throughput(math.Round(float64(into.Throughput))) // six decimals are exact bytes
	// Azure counts an operation for each 256 KiB, so no limit allows a megabyte for each.
	if r.has(columns.iops) && r.has(columns.mbps) && into.Throughput.In(units.MBps) > float64(into.IOPS) {
		r.implausible(columns.mbps, "it exceeds "+columns.iops+", as if the two were swapped")
	}
}

// ratePair reads a limit and one that lies above it, such as its burst.
func (r *row) ratePair(base rateColumns, baseInto *units.Rate, upper rateColumns, upperInto *units.Rate) {
	r.rate(base, baseInto)
	// A figure that the row leaves alone must not end up below the new base.
	if upperInto.IOPS > 0 && r.has(base.iops) {
		upperInto.IOPS = max(upperInto.IOPS, baseInto.IOPS)
	}
	if upperInto.Throughput > 0 && r.has(base.mbps) {
		upperInto.Throughput = max(upperInto.Throughput, baseInto.Throughput)
	}
	r.rate(upper, upperInto)
	if r.has(upper.iops) && upperInto.IOPS < baseInto.IOPS {
		r.implausible(upper.iops, "it lies below "+base.iops)
	}
	if r.has(upper.mbps) && upperInto.Throughput < baseInto.Throughput {
		r.implausible(upper.mbps, "it lies below "+base.mbps)
	}
}
