package report

import (
	"testing"

	"sapwood/internal/base/testenv/schematest"
	"sapwood/internal/report/view"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "check", "sapwood check --format json", resultJSON{Envelope: view.NewEnvelope(InputErrors(nil), nil)})
	schematest.Pin(t, "rules", "sapwood rules --format json", manualJSON{})
}
