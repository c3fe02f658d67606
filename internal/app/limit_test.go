package app_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sapwood/internal/app"
)

func TestTooManyRecordingsAreRefusedUnread(t *testing.T) {
	dir := t.TempDir()
	for i := range app.MaxHosts + 1 {
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(i)+".json"), []byte(`{"format": "sapwood-evidence", `), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	joined := app.Loader{Files: &app.Files{}}.Landscape([]string{dir})
	if len(joined.Hosts) > 0 || len(joined.Problems) != 1 || !strings.Contains(joined.Problems[0].Message, "more recordings than the limit of 12,000") {
		t.Errorf("got %d hosts and %.200v", len(joined.Hosts), joined.Problems)
	}
}
