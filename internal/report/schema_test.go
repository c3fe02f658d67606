package report

import (
	"testing"

	"sapwood/internal/base/testenv/schematest"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "check", "sapwood check --format json", resultJSON{})
	schematest.Pin(t, "rules", "sapwood rules --format json", manualJSON{})
}
