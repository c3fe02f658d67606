package hcmt

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/base/units"
)

const (
	writes = `{"Header": {"ID": "` + writeTest + `"}, "Measures": [
{"ExecutionVariant": {"Hint": "Log", "Host": "localhost"},
 "InputVector": {"BlockSize": 4096, "FileOverwrite": true, "ExtMaxParallelIoRequests": 128},
 "Results": [{"ThroughputIO": 66.5, "Latency": 228, "IOTime": 77, "RatioTriggerIoTime": 0.25}]},
{"ExecutionVariant": {"Hint": "Data", "Host": "s2"}, "InputVector": {"BlockSize": 65536, "RandomAccess": true}, "Results": [{"ThroughputIO": 90}]},
{"ExecutionVariant": {"Description": "1M Block", "Host": "s3"}, "Results": []}]}`
	reads = `{"Header": {"ID": "` + readTest + `"}, "Measures": [
{"InputVector": {"BlockSize": 1048576, "FileOverwrite": true}, "Results": [{"ThroughputIO": 410}]}]}`
)

func archive(t *testing.T, files map[string]string) []byte {
	t.Helper()
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for name, content := range files {
		file, err := writer.Create(name)
		if err == nil {
			_, err = file.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestArchive(t *testing.T) {
	runs, err := Parse(archive(t, map[string]string{"Results/" + readTest + ".json": reads, "x/Results/" + writeTest + ".json": "\ufeff" + writes}))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, run := range runs {
		got = append(got, fmt.Sprintf("%s|%s|%g|%g|%s|%v|%s", run.Name, run.Job.Pattern,
			run.Read.Rate.Throughput.In(units.MiBps), run.Write.Rate.Throughput.In(units.MiBps), run.KPITest.Latency, run.KPITest.Settings, run.Failure))
	}
	want := `log 4 KiB overwrite|write|0|66.5|228µs|[{max_parallel_io_requests 128}]|
data 64 KiB initial write on s2|randwrite|0|90|0s|[]|
1M Block on s3||0|0|0s|[]|the test gave no throughput
data 1 MiB read|read|410|0|0s|[]|`
	if strings.Join(got, "\n") != want || runs[0].KPITest.TriggerRatio.Value != 0.25 || runs[1].KPITest.TriggerRatio.Known {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	if alone, err := Parse([]byte(reads)); err != nil || len(alone) != 1 {
		t.Errorf("a result file alone: got %v, %v", alone, err)
	}
}

func TestBadInput(t *testing.T) {
	name := "Results/" + writeTest + ".json"
	for want, content := range map[string][]byte{
		"zip archive is damaged": archive(t, map[string]string{name: writes})[:100],
		"result is damaged":      archive(t, map[string]string{name: writes[:200]}),
		"no file system test":    archive(t, map[string]string{"manifest.json": "{}"}),
		"larger than the limit":  archive(t, map[string]string{name: strings.Repeat(" ", int(MaxResultSize)+1)}),
		ErrNoResult.Error():      archive(t, map[string]string{"sheet.xml": ""}),
	} {
		if _, err := Parse(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEachResultIsReadOrNamed(t *testing.T) {
	if runs, err := Parse([]byte("{\"other\": 1}\n" + writes + "\n" + reads)); err != nil || len(runs) != 4 {
		t.Errorf("two results in a text: got %d runs and %v", len(runs), err)
	}
	runs, err := Parse(archive(t, map[string]string{readTest + ".json": reads, writeTest + ".json": writes[:200]}))
	if len(runs) != 1 || !strings.Contains(fmt.Sprint(err), writeTest) {
		t.Errorf("a damaged member: got %d runs and %v", len(runs), err)
	}
}
