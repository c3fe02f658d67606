package probe

import (
	"testing"

	"sapwood/internal/base/testenv/schematest"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "evidence", "sapwood collect", Evidence{})
}
