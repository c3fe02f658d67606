package diffreport

import (
	"testing"

	"sapwood/internal/base/testenv/schematest"
	"sapwood/internal/report/view"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "diff", "sapwood diff --format json", resultJSON{Envelope: view.NewEnvelope([]view.InputError{}, nil)})
}
