package iostat

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sapwood/internal/evidence/parse/pasted"
	"sapwood/internal/model/history"
	"sapwood/internal/model/measure"
)

// tableReader reads the text output of iostat and sar. It goes by words and
// not by lines, so that a wrapped table reads like a whole one.
type tableReader struct {
	calls    []*call
	command  command
	readings int
	unread   measure.Unread
	// lacksBytes is true once unread tells of a table without the bytes each way.
	lacksBytes bool
	// stamp is the last time that stood on a line of its own, or that sar printed.
	stamp clock

	columns  []string  // of the open table, without the device's; nil outside one
	meanings []heading // of the columns
	values   []float64 // room for one row
	sar      bool
	// stampWords is how many words the time takes before each of sar's rows.
	stampWords int
	stampText  string // the last such words, to read them once for all devices
	stampRead  clock
	// nameLast is set by --pretty, which moves the device to the end of a row.
	nameLast bool
	// firstColumn opens each report. With --pretty a report has several tables.
	firstColumn string

	names   []string // of the open report, in their order
	rows    map[string]*row
	lines   map[string]int  // where each row stands
	inTable map[string]bool // the names under the last header
	open    *report

	pending     []string
	pendingLine int
	pendingTime clock
}

var (
	banner     = regexp.MustCompile(`^Linux \S+ \(([^)]*)\)\s*([^_]*)`)
	columnName = regexp.MustCompile(`(?i)^(?:\S+/s|%\w+|\w*await|\w+-sz|svctm|tps|(?:kB|MB|Blk)_\w+|Device:?|DEV)$`)
	stampLine  = regexp.MustCompile(`(?i)^(?:Time:|[\d./-]{6,11}|\d\d[ -]\pL{3}[ -]\d{2,4})[\sT]+\d\d?:\d\d:\d\d\S*(?:\s+[AP]M)?(?:\s+\w{2,5})?$`)
)

// maxHeaderLines is far above what the widest header is wrapped onto.
const maxHeaderLines = 20

func isDeviceColumn(word string) bool {
	return word == "DEV" || strings.EqualFold(strings.TrimSuffix(word, ":"), "device")
}

func allColumnNames(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !columnName.MatchString(word) })
}

func readTables(text []byte) ([]*call, error) {
	t, lines := &tableReader{}, pasted.Lines(text)
	for i := 0; i < len(lines); i++ {
		line, number := westernDigits(lines[i]), i+1
		if strings.HasPrefix(line, "Linux ") && !banner.MatchString(line) && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "(") {
			i++
			line += " " + lines[i]
		}
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		stamp, lead := t.leadingStamp(line, words)
		words = words[lead:]
		switch {
		case !stamp.Known && t.continues(words):
			t.add(words)
		case allColumnNames(words):
			// A header may be wrapped too.
			for j := i + 1; j < min(len(lines), number+maxHeaderLines) && (len(words) == 1 || !isDeviceColumn(words[len(words)-1])); j++ {
				more := strings.Fields(lines[j])
				if len(more) > 0 && (!allColumnNames(more) || slices.Contains(words, more[0])) {
					break
				}
				words, i = append(words, more...), j
			}
			t.header(words, stamp, lead)
		case !stamp.Known && len(words) <= maxStampWords && opensReport(lines[i+1:]) && t.takeStamp(line):
		default:
			t.other(line, words, stamp, number)
		}
		switch {
		case len(t.calls) > measure.MaxRuns:
			return nil, measure.ErrTooManyRuns
		case len(t.names) > measure.MaxDevices:
			return nil, measure.ErrTooManyDevices
		case t.readings+len(t.unread) > MaxReadings:
			return nil, errTooManyReadings
		}
	}
	if t.damaged() {
		// A row of sar with a later time opens a report, and leaves the one before whole.
		if t.open != nil && (!t.sar || t.open.ended == t.pendingTime) {
			t.open.damaged = true
		}
		t.call().passOver(measure.CutShort, "the last report")
	}
	t.closeReport()
	return t.calls, t.unread.Err()
}

// maxStampWords is the most that a locale's date and time take.
const maxStampWords = 10

// leadingStamp reads the time before a header or row of sar, and counts its words.
func (t *tableReader) leadingStamp(line string, words []string) (clock, int) {
	lead := 0
	if strings.Contains(line, "/s") || strings.Contains(line, "DEV") || strings.Contains(line, " %") {
		lead = slices.IndexFunc(words[:min(len(words), maxStampWords)], columnName.MatchString)
	}
	if lead <= 0 && t.sar && t.columns != nil {
		lead = t.stampWords
	}
	if lead <= 0 || lead >= len(words) {
		return clock{}, 0
	}
	if text := strings.Join(words[:lead], " "); text != t.stampText {
		t.stampText, t.stampRead = text, clockIn(text)
	}
	if !t.stampRead.Known {
		return clock{}, 0
	}
	return t.stampRead, lead
}

// opensReport reports whether the next line with text is the first of a report of iostat.
func opensReport(lines []string) bool {
	for _, line := range lines[:min(len(lines), 4)] {
		if line != "" {
			return strings.HasPrefix(line, "avg-cpu") || strings.HasPrefix(line, "Device") || strings.HasPrefix(line, "r/s ") || strings.HasPrefix(line, "tps ")
		}
	}
	return false
}

// takeStamp reads the line of iostat -t in any locale.
func (t *tableReader) takeStamp(line string) bool {
	stamp := clockIn(line)
	if _, isCommand := commandIn(line); !stamp.Known || isCommand || banner.MatchString(line) {
		return false
	}
	t.dropPending()
	t.stamp = stamp
	return true
}

// begin starts another call.
func (t *tableReader) begin(c *call) {
	t.closeReport()
	c.command = t.command
	t.calls, t.command, t.columns, t.firstColumn = append(t.calls, c), command{}, nil, ""
}

func (t *tableReader) call() *call {
	if len(t.calls) == 0 {
		t.calls, t.command = []*call{{command: t.command}}, command{}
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

func (t *tableReader) dropPending() {
	if t.damaged() {
		t.enterReport()
		t.damage(t.pendingLine, fmt.Errorf("the row does not have a number for each of the %d columns of its header", len(t.columns)))
	}
	t.pending = nil
}

// damage gives up the open report, and tells of its first fault.
func (t *tableReader) damage(line int, err error) {
	if !t.open.damaged {
		t.open.damaged, t.unread = true, append(t.unread, fmt.Errorf("line %d: %w", line, err))
		t.call().passOver(measure.DamagedReport, fmt.Sprintf("line %d", line))
	}
}

func (t *tableReader) header(words []string, stamp clock, lead int) {
	t.dropPending()
	t.columns, t.meanings, t.inTable = nil, nil, nil
	at := slices.IndexFunc(words, isDeviceColumn)
	if at < 0 && stamp.Known {
		t.call().passOver(measure.OtherSection, words[0])
	}
	if at < 0 || len(words) < 3 || at != 0 && at != len(words)-1 || words[at] == "DEV" && !stamp.Known {
		return
	}
	sar, tool, first := words[at] == "DEV", measure.Iostat, strings.ToLower(words[0])
	if at == 0 {
		first = strings.ToLower(words[1])
	}
	if sar {
		tool = measure.Sar
	}
	// Output that was pasted without its banner is another call all the same.
	further := !sar && t.firstColumn != "" && t.firstColumn != first
	if c := t.call(); c.tool != "" && (c.tool != tool || t.command.seen || further && (at == 0 || !t.nameLast)) {
		t.begin(&call{})
		further = false
	}
	t.call().tool, t.sar, t.nameLast, t.stampWords = tool, sar, at > 0, lead
	if !further {
		t.closeReport()
	}
	for _, word := range slices.Delete(words, at, at+1) {
		name := strings.ToLower(word)
		t.columns, t.meanings = append(t.columns, name), append(t.meanings, headings[name])
	}
	switch {
	case sar:
		t.stamp = stamp
	case !further:
		t.firstColumn, t.open, t.stamp = first, &report{ended: t.stamp}, clock{}
	}
}

// other reads a line that is neither a header nor the rest of a row.
func (t *tableReader) other(line string, words []string, stamp clock, number int) {
	t.dropPending()
	if found, ok := commandIn(line); ok {
		t.command, t.columns = found, nil
		return
	}
	switch match := banner.FindStringSubmatch(line); {
	case match != nil:
		t.begin(&call{host: strings.Clone(match[1]), date: strings.Clone(strings.TrimSpace(match[2])), whole: true})
		t.stamp = clock{}
	case stamp.Known && strings.Contains(line, "RESTART"):
		t.closeReport()
		t.stamp = stamp
	case stamp.Known && words[0] == "COM": // a comment in sar's file
	case strings.HasPrefix(line, "avg-cpu"):
		t.columns = nil
	case !stamp.Known && len(words) <= 6 && stampLine.MatchString(line):
		t.stamp = clockIn(line)
	case stamp.Known && len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { _, ok := figure(word, ""); return ok }):
		if i := slices.IndexFunc(words, columnName.MatchString); i >= 0 {
			t.call().passOver(measure.OtherSection, words[i])
		}
		t.columns = nil // the header of another of sar's sections
	case t.columns == nil:
	case t.sar && !stamp.Known: // the averages, in any language
	default:
		t.pendingLine, t.pendingTime = number, stamp
		t.add(words)
	}
}

// enterReport opens the report that the pending row belongs to.
func (t *tableReader) enterReport() {
	if t.open == nil || t.sar && t.open.ended != t.pendingTime {
		t.nextReport()
	}
}

func (t *tableReader) nextReport() {
	t.closeReport()
	if t.sar {
		t.open, t.stamp = &report{began: t.stamp, ended: t.pendingTime}, t.pendingTime
	} else {
		t.open, t.stamp = &report{ended: t.stamp}, clock{}
	}
}

// hiddenDevice is sar's name for every device without a number, such as the paths to an NVMe disk.
const hiddenDevice = "dev0-0"

// add takes words of a row, and the row once it is whole.
func (t *tableReader) add(words []string) {
	if t.pending = append(t.pending, words...); len(t.pending) != len(t.columns)+1 {
		return
	}
	name, cells := t.pending[0], t.pending[1:]
	if t.nameLast {
		name, cells = t.pending[len(t.columns)], t.pending[:len(t.columns)]
	}
	t.values = t.values[:0]
	for i, cell := range cells {
		value, ok := figure(cell, t.columns[i])
		if !ok {
			return // prose, or damage that dropPending will name
		}
		t.values = append(t.values, value)
	}
	t.pending = nil
	t.enterReport()
	switch {
	case !t.inTable[name]:
	case name == hiddenDevice:
		name = fmt.Sprintf("dev0-%d", len(t.names))
	case t.sar && !t.pendingTime.coarse:
		t.call().passOver(measure.Repeated)
		return
	default: // grep has taken out the headers between reports, or the time has no seconds
		t.nextReport()
	}
	if t.rows == nil {
		t.rows, t.lines = map[string]*row{}, map[string]int{}
	}
	if t.inTable == nil {
		t.inTable = map[string]bool{}
	}
	if t.inTable[name] = true; t.rows[name] == nil {
		t.names, t.rows[name], t.lines[name] = append(t.names, name), &row{}, t.pendingLine
	}
	figures := t.rows[name]
	for i, value := range t.values {
		figures.set(t.meanings[i], value)
	}
}

func (t *tableReader) closeReport() {
	defer func() { t.open, t.names, t.rows, t.inTable = nil, nil, nil, nil }()
	if t.open == nil {
		return
	}
	t.readings += max(len(t.names), 1)
	t.open.readings = make([]reading, 0, len(t.names))
	for _, name := range t.names {
		switch sample, err := t.rows[name].sample(); {
		case !t.rows[name].hasBytes() && t.lacksBytes:
			t.open.damaged = true
		case !t.rows[name].hasBytes():
			t.lacksBytes = true
			t.damage(t.lines[name], errors.New("the table does not tell bytes read from bytes written: run iostat -x -t, without -s"))
		case err != nil:
			t.damage(t.lines[name], fmt.Errorf("the figures of %.40s %w", name, err))
		default:
			t.open.readings = append(t.open.readings, reading{name: history.KernelName(name), sample: sample})
		}
	}
	t.call().reports = append(t.call().reports, t.open)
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
