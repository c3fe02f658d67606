package planreport

import (
	"testing"

	"sapwood/internal/base/testenv/schematest"
	"sapwood/internal/report/view"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "plan", "sapwood plan --format json", document{Envelope: view.NewEnvelope([]view.InputError{}, nil)})
}
