package layout

import (
	"testing"

	"sapwood/internal/platform/azure/catalog"
)

func FuzzParseDisks(f *testing.F) {
	f.Add("3xP40")
	f.Add("1xUltra:1TiB:5000:200")
	f.Fuzz(func(t *testing.T, text string) {
		disks, err := ParseDisks(text, catalog.Embedded())
		if err == nil && (len(disks) < 1 || len(disks) > MaxDisks || disks[0].Size <= 0 || disks[0].SKU.Provisioned() != disks[0].Provisioned.Known()) {
			t.Errorf("got %+v", disks)
		}
	})
}
