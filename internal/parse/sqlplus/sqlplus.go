// Package sqlplus reads the results of two queries that Oracle administrators
// run by hand: waits by class, and the redo block size.
package sqlplus

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sapwood/internal/parse/pasted"
	"sapwood/internal/units"
)

// table is a result whose first column may hold spaces, and whose others are numbers.
type table struct {
	heads []string
	rows  [][]string
}

var (
	figure  = regexp.MustCompile(`^[\d.,]*\d(?:[Ee]\+?\d+)?$`)
	heading = regexp.MustCompile(`^[A-Z_%][A-Z0-9_#%$()]*$`)
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:[,.]\d{3})+$`)
)

// find returns the first table with one of the headings. SQL*Plus repeats the
// headings on each page.
func find(text []byte, wanted ...string) (table, bool) {
	var found table
	lines := slices.DeleteFunc(pasted.Lines(text), func(line string) bool { return line == "" })
	for i, line := range lines {
		words := strings.Fields(line)
		ruled := i+1 < len(lines) && strings.HasPrefix(lines[i+1], "--") && strings.Trim(lines[i+1], "- \t") == ""
		if heads := strings.Fields(strings.ToUpper(line)); found.heads == nil {
			if ruled && slices.ContainsFunc(heads, func(head string) bool { return slices.Contains(wanted, head) }) &&
				!slices.ContainsFunc(heads, func(head string) bool { return !heading.MatchString(head) }) {
				found.heads = heads
			}
		} else if ruled && !slices.Equal(heads, found.heads) || heads[0] == "SQL>" {
			break
		} else if extra := len(words) - len(found.heads); extra >= 0 && figure.MatchString(words[len(words)-1]) {
			found.rows = append(found.rows, append([]string{strings.Join(words[:extra+1], " ")}, words[extra+1:]...))
		}
	}
	return found, found.heads != nil
}

// count reads a whole number, which may be grouped or have an exponent.
func count(cell string) (float64, bool) {
	if grouped.MatchString(cell) {
		cell = strings.NewReplacer(",", "", ".", "").Replace(cell)
	}
	number, ok := pasted.Number(cell)
	return number, ok && number >= 0 && number < 1e15
}

// Commits is the row of the wait class Commit.
type Commits struct {
	// Listed is false if the result has no such row.
	Listed bool
	Waits  int64
	// Share is the class's part of all waiting, 0 to 1, or 0 if it is not shown.
	Share float64
	// Average is known only with the column TIME_WAITED.
	Average time.Duration
}

// WaitClasses reads a query of V$SYSTEM_WAIT_CLASS. It returns nil if the text has none.
func WaitClasses(text []byte) (*Commits, error) {
	result, found := find(text, "WAIT_CLASS")
	waitsAt := slices.Index(result.heads, "TOTAL_WAITS")
	if !found || result.heads[0] != "WAIT_CLASS" || waitsAt < 0 {
		return nil, nil
	}
	at := slices.IndexFunc(result.rows, func(row []string) bool { return strings.EqualFold(row[0], "Commit") })
	if at < 0 {
		return &Commits{}, nil
	}
	row := result.rows[at]
	waits, ok := count(row[waitsAt])
	commits := &Commits{Listed: true, Waits: int64(waits)}
	if i := slices.Index(result.heads, "PCT_TIME"); ok && i >= 0 {
		percent, isNumber := pasted.Number(row[i])
		commits.Share, ok = percent/100, isNumber && percent >= 0 && percent <= 100
	}
	if i := slices.Index(result.heads, "TIME_WAITED"); ok && i >= 0 && waits > 0 {
		centiseconds, isNumber := count(row[i])
		commits.Average, ok = time.Duration(centiseconds/waits*float64(10*time.Millisecond)), isNumber && centiseconds/waits < 1e8
	}
	if !ok {
		return nil, fmt.Errorf("the wait class Commit has figures that cannot be read: %.80q", strings.Join(row, " "))
	}
	return commits, nil
}

// RedoBlockSize reads a query of the redo block size, and returns the smallest.
// It returns 0 if the text has none.
func RedoBlockSize(text []byte) (units.Bytes, error) {
	names := []string{"LOG_BLOCK_SIZE", "BLOCKSIZE", "LEBSZ", "MAX(LEBSZ)"}
	result, found := find(text, names...)
	at := slices.IndexFunc(result.heads, func(head string) bool { return slices.Contains(names, head) })
	if !found {
		return 0, nil
	}
	var sizes []units.Bytes
	for _, row := range result.rows {
		size, _ := count(row[at])
		if !slices.Contains([]float64{512, 1024, 4096}, size) {
			return 0, fmt.Errorf("%s is %s, but a redo block has 512, 1024 or 4096 bytes", result.heads[at], strconv.QuoteToGraphic(row[at][:min(len(row[at]), 40)]))
		}
		sizes = append(sizes, units.Bytes(size))
	}
	if len(sizes) == 0 {
		return 0, fmt.Errorf("no figure stands under %s: the output is cut short", result.heads[at])
	}
	return slices.Min(sizes), nil
}
