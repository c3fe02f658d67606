package diff

import (
	"testing"

	"sapwood/internal/testenv/schematest"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "diff", "sapwood diff --format json", resultJSON{})
}
