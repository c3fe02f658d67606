package planreport_test

import (
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv/schematest"
	"sapwood/internal/database/ase/hadr"
	"sapwood/internal/platform/vsphere/vsan"
	"sapwood/internal/report/planreport"
	"sapwood/internal/report/reporttest"
)

func TestSchema(t *testing.T) {
	samples := append(reporttest.Hosts(app.Reports), planreport.EmptyDocument(new(hadr.Design).JSON()), planreport.EmptyDocument(new(vsan.Design).JSON()))
	schematest.Pin(t, "plan", "sapwood plan --format json", planreport.EmptyDocument(nil), samples...)
}
