package iostat

import (
	"errors"
	"fmt"
	"strings"

	"sapwood/internal/evidence/parse/pasted"
	"sapwood/internal/model/history"
	"sapwood/internal/model/measure"
)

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
	if t.readCells(cells) { // else prose, or damage that dropPending will name
		t.pending = nil
		t.addRow(name)
	}
}

func (t *tableReader) readCells(cells []string) bool {
	t.values = t.values[:0]
	for i, cell := range cells {
		value, ok := figure(cell, t.columns[i])
		if !ok {
			return false
		}
		t.values = append(t.values, value)
	}
	return true
}

// addRow takes the values that were read last.
func (t *tableReader) addRow(name string) {
	t.enterReport()
	figures := t.rows[name]
	switch {
	case figures == nil || figures.report != t.report || figures.table != t.table:
	case name == hiddenDevice:
		name = fmt.Sprintf("dev0-%d", len(t.names))
		figures = t.rows[name]
	case t.sar && !t.pendingTime.coarse:
		t.call().passOver(measure.Repeated)
		return
	default: // grep has taken out the headers between reports, or the time has no seconds
		t.nextReport()
	}
	if figures == nil {
		if t.rows == nil || len(t.rows) > 2*measure.MaxDevices {
			t.rows = map[string]*namedRow{}
		}
		figures = &namedRow{name: history.KernelName(strings.Clone(name)), report: -1}
		t.rows[strings.Clone(name)] = figures
	}
	if figures.table = t.table; figures.report != t.report {
		t.names, figures.row, figures.report, figures.line = append(t.names, figures), row{}, t.report, t.pendingLine
	}
	for i, value := range t.values {
		figures.set(t.meanings[i], value)
	}
}

func (t *tableReader) closeReport() {
	defer func() { t.open, t.names, t.report = nil, t.names[:0], t.report+1 }()
	if t.open == nil {
		return
	}
	if t.recorder == nil {
		t.readings, t.open.readings = t.readings+max(len(t.names), 1), make([]reading, 0, len(t.names))
	} else {
		t.open.readings = t.recorder.spare[:0]
	}
	for _, figures := range t.names {
		switch sample, err := figures.sample(); {
		case !figures.hasBytes() && t.lacksBytes:
			t.open.damaged = true
		case !figures.hasBytes():
			t.lacksBytes = true
			t.damage(figures.line, errors.New("the table does not tell bytes read from bytes written: run iostat -x -t, without -s"))
		case err != nil:
			t.damage(figures.line, fmt.Errorf("the figures of %.40s %w", figures.name, err))
		default:
			t.open.readings = append(t.open.readings, figures.reading(figures.name, sample))
		}
	}
	if t.recorder == nil {
		t.call().reports = append(t.call().reports, t.open)
	} else {
		t.recorder.spare = t.open.readings
		t.recorder.add(t.call(), t.open)
	}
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
