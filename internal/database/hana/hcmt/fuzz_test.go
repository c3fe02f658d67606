package hcmt

import (
	"archive/zip"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	const result = `{"Header": {"ID": "` + writeTest + `"}, "Measures": [{"InputVector": {"BlockSize": 4096}, "Results": [{"ThroughputIO": 1, "Latency": 2, "IOTime": 3}]}]}`
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	member, _ := archive.CreateHeader(&zip.FileHeader{Name: writeTest + ".json"})
	if _, err := member.Write([]byte(result)); err != nil || archive.Close() != nil {
		f.Fatal("cannot pack the result")
	}
	f.Add(result)
	f.Add(packed.String())
	f.Add(strings.Replace(result, `"Latency": 2`, `"Latency": -2`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		runs, err := Parse([]byte(text))
		if err == nil && len(runs) == 0 {
			t.Errorf("got %d runs and %v", len(runs), err)
		}
		for _, run := range runs {
			if !(run.Rate().Throughput >= 0) || run.Duration < 0 || run.KPITest.Latency < 0 {
				t.Errorf("got %+v", run)
			}
		}
	})
}
