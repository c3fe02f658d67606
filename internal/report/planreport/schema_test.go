package planreport

import (
	"testing"

	"sapwood/internal/base/testenv/schematest"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "plan", "sapwood plan --format json", document{})
}
