package sadf

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/history"
)

// The fields that start each line.
const (
	hostField = iota
	intervalField
	timeField
	deviceField
)

func (r *recorder) readCSV(text *bufio.Reader) error {
	var header, fields []string
	var stampText string
	var before int // the rows of the interval before
	for number := 1; r.err == nil; number++ {
		read, err := text.ReadSlice('\n')
		line := strings.TrimSpace(string(read))
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return fmt.Errorf("line %d is too long", number)
		case errors.Is(err, io.EOF) && (line == "" && len(r.rows) < before || line != "" && strings.Count(line, ";")+1 < len(header)):
			r.flush(len(r.rows) >= before)
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF) && line == "":
			return nil
		case err != nil && !errors.Is(err, io.EOF):
			return err
		}
		fields, err = slices.AppendSeq(fields[:0], strings.SplitSeq(line, ";")), nil
		switch {
		case len(fields) <= deviceField:
		case line[0] == '#' || strings.EqualFold(strings.TrimSpace(fields[intervalField]), "interval"):
			if header, err = r.diskHeader(fields); err != nil {
				r.err = fmt.Errorf("line %d: %w", number, err)
			}
		case strings.HasPrefix(fields[deviceField], "LINUX-RESTART"):
			var at stamp
			r.flush(true)
			if at, err = stampOf(fields[timeField], false); err == nil {
				r.host, stampText, before = strings.TrimSpace(fields[hostField]), "", 0
				r.restart(at)
			}
		case header == nil || fields[intervalField] == "-1": // another activity, or a comment
		case len(fields) != len(header):
			err = fmt.Errorf("it has %d fields, and its header %d", len(fields), len(header))
		default:
			if fields[timeField] != stampText || strings.TrimSpace(fields[hostField]) != r.host {
				stampText, before = fields[timeField], len(r.rows)
				err = r.beginCSV(fields)
			}
			if err == nil {
				err = r.addCSV(header, fields)
			}
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

// diskHeader returns the names of a header as columns has them, or nil if it is another activity's.
func (r *recorder) diskHeader(fields []string) ([]string, error) {
	header := lists.Map(fields, func(field string) string {
		name := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(field)), "/s")
		for known := range columns {
			if strings.EqualFold(known, name) {
				return known
			}
		}
		return name
	})
	has := func(metric history.Metric) bool {
		return slices.ContainsFunc(header[deviceField+1:], func(name string) bool { c, ok := columns[name]; return ok && c.metric == metric })
	}
	if header[deviceField] != "dev" && !has(history.Requests) && !has(history.Wait) {
		return nil, nil
	}
	for _, needed := range []struct {
		metric history.Metric
		name   string
	}{{history.Requests, "tps"}, {history.ReadBytes, "rkB/s"}, {history.WriteBytes, "wkB/s"}} {
		if !has(needed.metric) {
			return nil, fmt.Errorf("the header of sadf's disks has no column %s, and another name leaves the unit open: give the header as sadf prints it", needed.name)
		}
	}
	r.untimed = r.untimed || !has(history.Wait)
	return header, nil
}

func (r *recorder) beginCSV(fields []string) error {
	r.flush(true)
	ended, err := stampOf(fields[timeField], false)
	if r.host = strings.TrimSpace(fields[hostField]); err != nil {
		return err
	}
	return r.begin(ended, fields[intervalField])
}

func (r *recorder) addCSV(header, fields []string) error {
	found := row{name: fields[deviceField]}
	for i := deviceField + 1; i < len(fields); i++ {
		if err := found.set(header[i], fields[i]); err != nil {
			return err
		}
	}
	return r.add(found)
}
