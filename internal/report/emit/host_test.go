package emit_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/model/lvm"
	"sapwood/internal/report/emit"
)

// The lab runs the host script. These tests only read it.

func hostLayout(work lvm.GroupWork, volume lvm.LogicalVolume, extensions ...lvm.Extension) lvm.HostLayout {
	group := lvm.VolumeGroup{Name: "vg", Work: work, Disks: []string{"0", "1"}, DiskSize: units.TiB, Stripe: 64 * units.KiB, Extensions: extensions}
	if volume.Name != "" {
		group.Volumes = []lvm.LogicalVolume{volume}
	}
	return lvm.HostLayout{Finder: lvm.DiskFinder{Noun: "slot", Links: []string{"/dev/a", "/dev/b"}, NVMeModel: "Model", NVMeOffset: 2, SCSIDriver: "driver"}, Groups: []lvm.VolumeGroup{group}}
}

func TestHostScript(t *testing.T) {
	volume, extension := lvm.LogicalVolume{Name: "lv", Mount: "/db/data", Like: "/db/it's"}, lvm.Extension{Name: "lv", Mount: "/db/a b", UUID: "u", Size: units.TiB}
	forcing := regexp.MustCompile(`--force|--yes| -f+ | -y |wipefs (-a|--all)|(pv|vg|lv)remove|\brm `)
	for name, layout := range map[string]lvm.HostLayout{
		"new": hostLayout(lvm.CreateGroup, volume), "added": hostLayout(lvm.ExtendGroup, volume),
		"enlarged": hostLayout(lvm.ResizeGroup, lvm.LogicalVolume{}, extension), "online": hostLayout(lvm.ExtendGroup, lvm.LogicalVolume{}, extension),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var script strings.Builder
			if err := emit.HostScript(&script, "Title", layout); err != nil {
				t.Fatal(err)
			}
			if found := forcing.FindString(script.String()); found != "" {
				t.Errorf("the script has %q", found)
			}
			path := testenv.Saved(t, "host.sh", script.String())
			testenv.Accepted(t, "shellcheck", path)
			testenv.Accepted(t, "ksh", "-n", path)
		})
	}
}

func TestHostScriptRefusesOddNames(t *testing.T) {
	for _, volume := range []lvm.LogicalVolume{
		{Name: "lv", Mount: "/db/a b"}, {Name: "lv", Mount: "/"}, {Name: "lv", Mount: "/db/../etc"}, {Name: "--yes", Mount: "/db"}, {Name: "a|b", Mount: "/db"},
	} {
		if err := emit.HostScript(io.Discard, "Title", hostLayout(lvm.CreateGroup, volume)); err == nil {
			t.Errorf("%+v is taken", volume)
		}
	}
}
