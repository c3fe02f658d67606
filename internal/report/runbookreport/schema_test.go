package runbookreport_test

import (
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv/schematest"
	"sapwood/internal/report/reporttest"
	"sapwood/internal/report/runbookreport"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "runbook", "sapwood runbook --format json", runbookreport.EmptyResult, reporttest.Hosts(app.Reports)...)
}
