package vsphere

import (
	"testing"

	"sapwood/internal/testenv/schematest"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "vsphere", "sapwood collect --vsphere", Inventory{})
}
