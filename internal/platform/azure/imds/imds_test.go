package imds

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
)

func TestRealAnswers(t *testing.T) {
	expected, err := os.ReadFile(testenv.Shared(t, "corpus/EXPECTED.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for line := range strings.Lines(string(expected)) {
		if !strings.HasPrefix(line, "imds/imds-") {
			continue
		}
		row := strings.Fields(line)
		if got := values(t, row[0])[row[1]]; got != row[2] {
			t.Errorf("%s: %s is %q, want %q", row[0], row[1], got, row[2])
		}
		compared++
	}
	if compared == 0 {
		t.Error("EXPECTED.tsv has no row for the metadata service")
	}
}

func values(t *testing.T, sample string) map[string]string {
	document, err := os.ReadFile(testenv.Shared(t, "corpus", sample))
	if err != nil {
		t.Fatal(err)
	}
	// One sample holds the service's answer within a monitoring agent's message.
	var message struct {
		Payload struct{ Metadata json.RawMessage }
	}
	if json.Unmarshal(document, &message) == nil && message.Payload.Metadata != nil {
		document = message.Payload.Metadata
	}
	compute, err := Parse(document)
	if err != nil {
		t.Fatal(sample, err)
	}
	found := map[string]string{"vm_size": compute.VMSize}
	if profile := compute.StorageProfile; profile != nil {
		found["data_disks"] = fmt.Sprint(len(profile.DataDisks))
		for _, disk := range profile.DataDisks {
			found["lun"+string(disk.LUN)+"_caching"] = disk.Caching
		}
	}
	return found
}

func TestBadAnswers(t *testing.T) {
	for document, want := range map[string]string{
		"":                         "not JSON",
		`{"vmSize": "Stan`:         "not JSON",
		strings.Repeat("[", 20000): "not JSON",
		`{"error": "Bad request"}`: "no VM size",
		`{"vmSize": 5}`:            "vmSize has the wrong type",
	} {
		if _, err := Parse([]byte(document)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %q", document, err, want)
		}
	}
}

func TestScalar(t *testing.T) {
	for text, want := range map[Scalar]string{"64": "64 true false false", "True": "0 false true true", "": "0 false false false", "-1": "-1 false false false"} {
		number, isNumber := text.Int()
		truth, isTruth := text.Bool()
		if got := fmt.Sprint(number, isNumber, truth, isTruth); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
