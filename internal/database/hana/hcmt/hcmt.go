// Package hcmt reads the storage results of SAP HANA's hardware and cloud
// measurement tool: its archive, or one result file from it.
package hcmt

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/jsonlist"
	"sapwood/internal/evidence/parse/pasted"
	"sapwood/internal/model/measure"
	"sapwood/internal/model/stack"
)

// ErrNoResult says that the input is neither an archive nor a storage result of HCMT.
var ErrNoResult = errors.New("no result of HCMT")

// The IDs of the two storage tests, which also name their files.
const (
	writeTest = "D664D001-933D-41DE-A904F304AEB67906"
	readTest  = "168B7333-86D4-1334-A300F54B104B6ADB"
)

// MaxResultSize bounds the result files of an archive together, unpacked.
const MaxResultSize = 32 * units.MiB

// maxListed bounds the tests and their repetitions in one result.
const maxListed = 100_000

type result struct {
	Header   struct{ ID string }
	Measures []struct {
		ExecutionVariant struct{ Description, Hint, Host string }
		InputVector      inputVector
		Results          []struct {
			ThroughputIO, Latency, IOTime float64
			RatioTriggerIoTime            *float64
		}
	}
}

type inputVector struct {
	BlockSize, FileSize         units.Bytes
	DirectoryName               string
	FileOverwrite, RandomAccess bool

	AsyncReadSubmit, AsyncWriteSubmitActive, AsyncWriteSubmitBlocks string
	ExtMaxParallelIoRequests, ExtSizeKernelIoQueue                  json.Number
}

// IsArchive reports whether content starts like a zip archive.
func IsArchive(content []byte) bool { return bytes.HasPrefix(content, []byte("PK\x03\x04")) }

// OwnsZip reports whether a zip archive is one of HCMT's: all its files lie beside or below the folder Results.
func OwnsZip(members []string) bool {
	at := slices.IndexFunc(members, func(name string) bool { return strings.Contains("/"+name, "/Results/") })
	if at < 0 {
		return false
	}
	root, _, _ := strings.Cut(members[at], "Results/")
	return slices.Contains(members, root+"manifest.json") &&
		!slices.ContainsFunc(members, func(name string) bool { return !strings.HasPrefix(name, root) && !strings.HasSuffix(name, "/") })
}

// Parse returns a run for each test, host and repetition. Results that cannot
// be read are in the error, a measure.Unread, beside the runs of the others.
func Parse(content []byte) ([]measure.Run, error) {
	if IsArchive(content) {
		return parseArchive(content)
	}
	if !bytes.Contains(content, []byte(`"Measures"`)) || !bytes.Contains(content, []byte(writeTest)) && !bytes.Contains(content, []byte(readTest)) {
		return nil, ErrNoResult
	}
	return parseResults(content)
}

func parseArchive(content []byte) ([]measure.Run, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("the zip archive is damaged or cut short: %w", err)
	}
	var runs []measure.Run
	var unread measure.Unread
	left := MaxResultSize
	for _, test := range []string{writeTest, readTest} {
		for _, file := range archive.File {
			if !strings.EqualFold(path.Base(strings.ReplaceAll(file.Name, `\`, "/")), test+".json") {
				continue
			}
			if file.UncompressedSize64 > uint64(left) {
				return nil, fmt.Errorf("the archive's results are larger than the limit of %s", MaxResultSize)
			}
			left -= units.Bytes(file.UncompressedSize64)
			found, err := parseMember(file)
			if err != nil {
				unread = append(unread, fmt.Errorf("%s: %w", file.Name, err))
			}
			if runs = append(runs, found...); len(runs) > measure.MaxRuns {
				return nil, measure.ErrTooManyRuns
			}
		}
	}
	if len(unread) > 0 {
		return runs, unread
	}
	if len(runs) == 0 && slices.ContainsFunc(archive.File, func(f *zip.File) bool { return path.Base(f.Name) == "manifest.json" }) {
		return nil, errors.New("this HCMT archive holds no file system test")
	}
	if len(runs) == 0 {
		return nil, ErrNoResult
	}
	return runs, nil
}

func parseMember(file *zip.File) ([]measure.Run, error) {
	member, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer member.Close()
	text, err := textfile.Read(member, MaxResultSize)
	if err != nil {
		return nil, err
	}
	return parseResults(text)
}

// parseResults reads each JSON object of a text, since results may be pasted one below the other.
func parseResults(text []byte) ([]measure.Run, error) {
	var runs []measure.Run
	var unread measure.Unread
	budget := &jsonlist.Budget{Items: maxListed}
	for bytes.Contains(text, []byte(`"Measures"`)) {
		text, _ = pasted.FromObject(text)
		if err := jsonlist.Spend(budget, text); err != nil {
			return nil, fmt.Errorf("HCMT's result: %w", err)
		}
		var file result
		decoder := json.NewDecoder(bytes.NewReader(text))
		if err := decoder.Decode(&file); err != nil {
			return runs, append(unread, fmt.Errorf("HCMT's result is damaged or cut short, and no later one is read: %w", err))
		}
		text = text[decoder.InputOffset():]
		switch id := file.Header.ID; {
		case file.Measures == nil: // another tool's JSON
		case id != "" && !strings.EqualFold(id, writeTest) && !strings.EqualFold(id, readTest):
			unread = append(unread, fmt.Errorf("HCMT's result %.40q is of no file system test", id))
		default:
			found, err := file.runs()
			if err != nil {
				unread = append(unread, err)
			}
			if runs = append(runs, found...); len(runs) > measure.MaxRuns {
				return nil, measure.ErrTooManyRuns
			}
		}
	}
	if len(runs)+len(unread) == 0 {
		return nil, errNoTest
	}
	return runs, unread.Err()
}

var errNoTest = errors.New("HCMT's result lists no test")

func (file result) runs() ([]measure.Run, error) {
	var runs []measure.Run
	for _, m := range file.Measures {
		input := m.InputVector
		test := measure.KPITest{Volume: stack.Data, Access: measure.InitialWrite, Settings: input.settings()}
		if strings.EqualFold(m.ExecutionVariant.Hint, "Log") {
			test.Volume = stack.Log
		}
		if strings.EqualFold(file.Header.ID, readTest) {
			test.Access = measure.HANARead
		} else if input.FileOverwrite {
			test.Access = measure.Overwrite
		}
		// A host that gave no result is listed too, and stays a run that failed.
		for i := range max(len(m.Results), 1) {
			run := measure.HANARun(measure.HCMT, test, input.BlockSize)
			run.Job.Size, run.Job.Target, run.Job.Pattern = input.FileSize, input.DirectoryName, input.pattern(test.Access)
			if input.BlockSize <= 0 {
				run.Name, run.Job.Pattern = m.ExecutionVariant.Description, ""
			} else if i < len(m.Results) {
				r := m.Results[i]
				if min(r.ThroughputIO, r.Latency, r.IOTime) < 0 {
					return nil, fmt.Errorf("HCMT's result has a negative figure for %s", run.Name)
				}
				run.SetHANAResult(units.Throughput(min(r.ThroughputIO, 1e9))*units.MiBps, time.Duration(min(r.IOTime, 1e9)*float64(time.Second)))
				run.KPITest.Latency = time.Duration(min(r.Latency, 1e9) * float64(time.Microsecond))
				if r.RatioTriggerIoTime != nil {
					run.KPITest.TriggerRatio = stack.Seen(*r.RatioTriggerIoTime, "HCMT")
				}
			}
			if host := m.ExecutionVariant.Host; host != "" && host != "localhost" {
				run.Name, run.Hosts = run.Name+" on "+host, []string{host}
			}
			if runs = append(runs, run); len(runs) > measure.MaxRuns {
				return nil, measure.ErrTooManyRuns
			}
		}
	}
	if len(runs) == 0 {
		return nil, errNoTest
	}
	return runs, nil
}

func (v inputVector) pattern(access measure.Access) measure.Pattern {
	switch {
	case access == measure.HANARead && v.RandomAccess:
		return measure.RandomRead
	case access == measure.HANARead:
		return measure.SeqRead
	case v.RandomAccess:
		return measure.RandomWrite
	}
	return measure.SeqWrite
}

// settings gives the parameters the names that they have in global.ini.
func (v inputVector) settings() []measure.Setting {
	return slices.DeleteFunc([]measure.Setting{
		{Name: "async_read_submit", Value: v.AsyncReadSubmit},
		{Name: "async_write_submit_active", Value: v.AsyncWriteSubmitActive},
		{Name: "async_write_submit_blocks", Value: v.AsyncWriteSubmitBlocks},
		{Name: "max_parallel_io_requests", Value: v.ExtMaxParallelIoRequests.String()},
		{Name: "size_kernel_io_queue", Value: v.ExtSizeKernelIoQueue.String()},
	}, func(s measure.Setting) bool { return s.Value == "" })
}
