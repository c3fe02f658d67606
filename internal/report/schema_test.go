package report_test

import (
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/base/testenv/schematest"
	"sapwood/internal/report"
	"sapwood/internal/report/reporttest"
)

func TestSchema(t *testing.T) {
	schematest.Pin(t, "check", "sapwood check --format json", report.EmptyResult, reporttest.Hosts(app.Reports)...)
	schematest.Pin(t, "rules", "sapwood rules --format json", report.EmptyManual)
}
