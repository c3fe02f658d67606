package probe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEFIStateSkipsTheAttributes(t *testing.T) {
	dir := t.TempDir()
	if got, _ := efiState(dir); got != "efivars empty" {
		t.Errorf("without efivars: %q", got)
	}
	if err := os.Mkdir(filepath.Join(dir, "efivars"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"SecureBoot": "\x06\x00\x00\x00\x01", "SetupMode": "\x06\x00\x00\x00\x00"} {
		if err := os.WriteFile(filepath.Join(dir, "efivars", name+"-8be4df61-93ca-11d2-aa0d-00e098032b8c"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := efiState(dir); got != "SecureBoot 1\nSetupMode 0" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyInstalledGRUBIsTakenFromDpkg(t *testing.T) {
	got, err := grubInDpkgStatus(strings.NewReader("Package: grub2\nStatus: deinstall ok config-files\nVersion: 2.00-1\n\n" +
		"Package: grub-common\nStatus: install ok installed\nVersion: 2.04-1ubuntu26\n\nPackage: gzip\nStatus: install ok installed\nVersion: 1.10\n"))
	if got != "grub-common 2.04-1ubuntu26" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
