package vsphere

import (
	"testing"

	"sapwood/internal/model/stack"
	"sapwood/internal/platform/vsphere/vsphereexport"
)

func TestTheGuestsFamilyIsKept(t *testing.T) {
	for guest, want := range map[string]stack.OSFamily{"linuxGuest": stack.Linux, "windowsGuest": stack.Windows, "darwinGuestFamily": "", "": ""} {
		facts := inventoryFacts(&vsphereexport.Inventory{VMs: []vsphereexport.VM{{Name: "db", GuestFamily: guest}}})
		if host := facts[0].Host; host.OS.Family != want || host.SeesLinux() {
			t.Errorf("%q: got %+v", guest, host)
		}
	}
}
