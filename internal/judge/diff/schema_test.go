package diff

import (
	"testing"

	"sapwood/internal/base/testenv/schematest"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "diff", "sapwood diff --format json", resultJSON{})
}
