package archive_test

import (
	"bytes"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/model/stack"
)

func TestMountsAloneNameDb2AndMaxDB(t *testing.T) {
	files := supportconfigFiles()
	for i := range files {
		files[i].Data = bytes.ReplaceAll(files[i].Data, []byte("/hana/data"), []byte("/sapdb/MX1/sapdata"))
		files[i].Data = bytes.ReplaceAll(files[i].Data, []byte("/hana/log"), []byte("/db2/DB1/log_dir"))
	}
	host := app.Joiner.Host(succeed(readArchive(tarOf(files)))[0])
	for mount, want := range map[string]stack.Role{"/sapdb/MX1/sapdata": "maxdb-data", "/db2/DB1/log_dir": "db2-log"} {
		if got := host.Volume(mount).Role(); got != want {
			t.Errorf("%s is %s, want %s", mount, got, want)
		}
	}
}
