package safile_test

import (
	_ "embed"
	"testing"

	"sapwood/internal/evidence/parse/sadf"
	"sapwood/internal/evidence/parse/safile"
)

var (
	//go:embed testdata/sa22
	storedDay []byte
	// What "sadf -d sa22 -- -d" of sysstat 12.6.1 prints.
	//
	//go:embed testdata/sa22.csv
	storedCSV []byte
)

func TestAStoredDayAgreesWithItsCSV(t *testing.T) {
	same(t, read(t, safile.Read, storedDay), read(t, sadf.Read, storedCSV))
}
