package sadf

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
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
		case line[0] == '#':
			if header = nil; fields[deviceField] == "DEV" {
				header = strings.Split(strings.ReplaceAll(line, "/s", ""), ";")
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
