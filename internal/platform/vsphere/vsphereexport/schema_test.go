package vsphereexport

import (
	"testing"

	"sapwood/internal/base/testenv/schematest"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "vsphere", "sapwood collect --vsphere", Inventory{})
}
