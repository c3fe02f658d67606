package probe

import (
	"testing"

	"sapwood/internal/testenv/schematest"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "evidence", "sapwood collect", Evidence{})
}
