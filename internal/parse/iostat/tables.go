package iostat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/measure"
	"sapwood/internal/parse/pasted"
)

// tableReader reads the text output of iostat and sar. It goes by words and
// not by lines, so that a wrapped table reads like a whole one.
type tableReader struct {
	calls    []*call
	command  command
	readings int
	// stamp is the last time that stood on a line of its own, or that sar printed.
	stamp clock

	columns  []string  // of the open table, without the device's; nil outside one
	meanings []heading // of the columns
	values   []float64 // room for one row
	sar      bool
	// nameLast is set by --pretty, which moves the device to the end of a row.
	nameLast bool
	// firstColumn opens each report. With --pretty a report has several tables.
	firstColumn string

	names []string // of the open report, in their order
	rows  map[string]*row
	open  *report

	pending     []string
	pendingLine int
	pendingTime clock
}

var (
	banner     = regexp.MustCompile(`^Linux \S+ \(([^)]*)\)`)
	columnName = regexp.MustCompile(`(?i)^(?:\S+/s|%\w+|\w*await|\w+-sz|svctm|tps|(?:kB|MB|Blk)_\w+|Device:?|DEV)$`)
	sarTime    = regexp.MustCompile(`(?i)^\d\d:\d\d:\d\d(?:\s+[AP]M\b)?`)
	stampLine  = regexp.MustCompile(`(?i)^(?:Time:|[\d./-]{6,11}|\d\d[ -]\pL{3}[ -]\d{2,4})[\sT]+\d\d?:\d\d:\d\d\S*(?:\s+[AP]M)?(?:\s+\w{2,5})?$`)
)

// eastAsianTime respells the times of Chinese, Japanese and Korean locales.
var eastAsianTime = strings.NewReplacer("年", "-", "月", "-", "日", "", "时", ":", "時", ":", "分", ":", "秒", "",
	"년 ", "-", "월 ", "-", "일", "", "시 ", ":", "분 ", ":", "초", "")

// maxHeaderLines is far above what the widest header is wrapped onto.
const maxHeaderLines = 20

func isDeviceColumn(word string) bool {
	return word == "DEV" || strings.EqualFold(strings.TrimSuffix(word, ":"), "device")
}

func allColumnNames(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !columnName.MatchString(word) })
}

func readTables(lines []string) ([]*call, error) {
	t := &tableReader{}
	for i := 0; i < len(lines); i++ {
		line, number := lines[i], i+1
		if line == "" {
			continue
		}
		if strings.Contains(line, "秒") || strings.Contains(line, "초") {
			line = eastAsianTime.Replace(line)
		}
		if strings.HasPrefix(line, "Linux ") && !banner.MatchString(line) && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "(") {
			i++
			line += " " + lines[i]
		}
		var stamp clock
		if line[0] <= '9' {
			if prefix := sarTime.FindString(line); prefix != "" {
				stamp, line = clockIn(prefix), line[len(prefix):]
			}
		}
		words := strings.Fields(line)
		var err error
		switch {
		case !stamp.known && t.continues(words):
			err = t.add(words)
		case allColumnNames(words):
			// A header may be wrapped too.
			for j := i + 1; j < min(len(lines), number+maxHeaderLines) && (len(words) == 1 || !isDeviceColumn(words[len(words)-1])); j++ {
				more := strings.Fields(lines[j])
				if len(more) > 0 && (!allColumnNames(more) || slices.Contains(words, more[0])) {
					break
				}
				words, i = append(words, more...), j
			}
			err = t.header(words, stamp)
		default:
			err = t.other(line, words, stamp, number)
		}
		if err != nil {
			return nil, err
		}
	}
	if t.damaged() {
		t.rows, t.names, t.open = nil, nil, nil
		t.call().notes = append(t.call().notes, "The last report is left out: it is cut short.")
	}
	return t.calls, t.closeReport()
}

func (t *tableReader) call() *call {
	if len(t.calls) == 0 {
		t.calls = []*call{{command: t.command}}
	}
	return t.calls[len(t.calls)-1]
}

// continues reports whether words are the rest of a wrapped row.
func (t *tableReader) continues(words []string) bool {
	if len(t.pending) == 0 || len(words) == 0 {
		return false
	}
	_, isNumber := figure(words[0], "")
	return isNumber && len(t.pending)+len(words) <= len(t.columns)+1 && (len(words) == 1 || !stampLine.MatchString(strings.Join(words, " "))) ||
		t.nameLast && len(t.pending) == len(t.columns) && len(words) == 1
}

// damaged reports whether what is pending is part of a row, and no prose.
func (t *tableReader) damaged() bool {
	numbers := 0
	for _, word := range t.pending {
		if _, ok := figure(word, ""); ok && strings.ContainsAny(word, ".,") {
			numbers++
		}
	}
	return numbers >= 2 && 2*numbers >= len(t.pending)
}

func (t *tableReader) dropPending() error {
	if t.damaged() {
		return fmt.Errorf("line %d: the row does not have a number for each of the %d columns of its header", t.pendingLine, len(t.columns))
	}
	t.pending = nil
	return nil
}

func (t *tableReader) header(words []string, stamp clock) error {
	if err := t.dropPending(); err != nil {
		return err
	}
	t.columns, t.meanings = nil, nil
	at := slices.IndexFunc(words, isDeviceColumn)
	if at < 0 || len(words) < 3 || at != 0 && at != len(words)-1 {
		return nil
	}
	t.sar, t.nameLast = words[at] == "DEV", at > 0
	if t.sar && !stamp.known {
		return nil
	}
	for _, word := range slices.Delete(words, at, at+1) {
		name := strings.ToLower(word)
		t.columns, t.meanings = append(t.columns, name), append(t.meanings, headings[name])
	}
	if t.call().tool = measure.Iostat; t.sar {
		t.call().tool = measure.Sar
		err := t.closeReport()
		t.stamp = stamp
		return err
	}
	if t.firstColumn != "" && t.firstColumn != t.columns[0] {
		return nil
	}
	err := t.closeReport()
	t.firstColumn, t.open, t.stamp = t.columns[0], &report{ended: t.stamp}, clock{}
	return err
}

// other reads a line that is neither a header nor the rest of a row.
func (t *tableReader) other(line string, words []string, stamp clock, number int) error {
	if err := t.dropPending(); err != nil {
		return err
	}
	if found, ok := commandIn(line); ok {
		t.command, t.columns = found, nil
		return nil
	}
	switch match := banner.FindStringSubmatch(line); {
	case match != nil:
		if len(t.calls) == measure.MaxRuns {
			return measure.ErrTooManyRuns
		}
		err := t.closeReport()
		t.calls = append(t.calls, &call{host: strings.Clone(match[1]), whole: true, command: t.command})
		t.command, t.columns, t.firstColumn, t.stamp = command{}, nil, "", clock{}
		return err
	case stamp.known && strings.Contains(line, "RESTART"):
		err := t.closeReport()
		t.stamp = stamp
		return err
	case strings.HasPrefix(line, "avg-cpu"):
		t.columns = nil
	case len(words) <= 6 && stampLine.MatchString(line):
		t.stamp = clockIn(line)
	case t.columns == nil:
	case t.sar && !stamp.known: // the averages, in any language
	case t.sar && !slices.ContainsFunc(words, func(word string) bool { _, ok := figure(word, ""); return ok }) && len(words) > 1:
		t.columns = nil // the header of another of sar's sections
	default:
		t.pendingLine, t.pendingTime = number, stamp
		return t.add(words)
	}
	return nil
}

// add takes words of a row, and the row once it is whole.
func (t *tableReader) add(words []string) error {
	if t.pending = append(t.pending, words...); len(t.pending) != len(t.columns)+1 {
		return nil
	}
	name, cells := t.pending[0], t.pending[1:]
	if t.nameLast {
		name, cells = t.pending[len(t.columns)], t.pending[:len(t.columns)]
	}
	t.values = t.values[:0]
	for i, cell := range cells {
		value, ok := figure(cell, t.columns[i])
		if !ok {
			return nil // prose, or damage that dropPending will name
		}
		t.values = append(t.values, value)
	}
	t.pending = nil
	if t.sar && (t.open == nil || t.open.ended != t.pendingTime) {
		if err := t.closeReport(); err != nil {
			return err
		}
		t.open, t.stamp = &report{began: t.stamp, ended: t.pendingTime}, t.pendingTime
	}
	if t.rows == nil {
		t.rows = map[string]*row{}
	}
	if t.rows[name] == nil {
		t.names, t.rows[name] = append(t.names, name), &row{}
	}
	figures := t.rows[name]
	for i, value := range t.values {
		figures.set(t.meanings[i], value)
	}
	if len(t.names) > measure.MaxDevices {
		return measure.ErrTooManyDevices
	}
	return nil
}

func (t *tableReader) closeReport() error {
	defer func() { t.open, t.names, t.rows = nil, nil, nil }()
	if t.open == nil {
		return nil
	}
	if t.readings += max(len(t.names), 1); t.readings > MaxReadings {
		return errTooManyReadings
	}
	t.open.readings = make([]reading, 0, len(t.names))
	for _, name := range t.names {
		sample, ok := t.rows[name].sample()
		if !ok {
			return fmt.Errorf("line %d: the table does not tell bytes read from bytes written: run iostat -x -t, without -s", t.pendingLine)
		}
		t.open.readings = append(t.open.readings, reading{name: name, sample: sample})
	}
	t.call().reports = append(t.call().reports, t.open)
	return nil
}

// figure reads a cell. With --human, a size bears its own unit, and a share its sign.
func figure(cell, column string) (float64, bool) {
	last := cell[len(cell)-1]
	if last >= '0' && last <= '9' {
		return pasted.Number(cell)
	}
	power := strings.IndexByte("BkMGT", last)
	number, ok := pasted.Number(cell[:len(cell)-1])
	if power < 0 {
		return number, ok && last == '%'
	}
	if power--; strings.Contains(column, "mb") {
		power--
	}
	for ; power > 0; power-- {
		number *= 1024
	}
	for ; power < 0; power++ {
		number /= 1024
	}
	return number, ok
}
