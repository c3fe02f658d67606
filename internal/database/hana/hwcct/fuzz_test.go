package hwcct

import (
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("Output of Results for 4K blocksize\nResults of Overwrite Test\nThroughput Test:\nI/O time: 2 s (Throughput: 30 MB/s)\nLatency: 400 us\n")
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
