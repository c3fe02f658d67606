package runreport

import (
	"testing"

	"sapwood/internal/base/testenv/schematest"
	"sapwood/internal/load/results"
)

func TestSchema(t *testing.T) {
	// WriteJSONWith adds the recording.
	type benchReport struct {
		BenchDocument
		Recording results.Bench `json:"recording"`
	}
	type watchReport struct {
		Document
		Recording results.Watch `json:"recording"`
	}
	schematest.Pin(t, "explain", "sapwood explain --format json", Document{})
	schematest.Pin(t, "compare", "sapwood compare --format json", CompareDocument{})
	schematest.Pin(t, "bench", "sapwood bench --format json", benchReport{})
	schematest.Pin(t, "watch", "sapwood watch --format json", watchReport{})
}
