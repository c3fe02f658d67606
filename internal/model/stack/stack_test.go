package stack

import (
	"slices"
	"testing"

	"sapwood/internal/base/units"
)

func over(layout Layout, width int, chunk units.Bytes, members ...*Device) *Device {
	return &Device{Kind: LogicalVolume, Segments: []Segment{{Layout: layout, Width: width, Chunk: chunk, Members: members}}}
}

func TestStripesMultiplyThroughLayers(t *testing.T) {
	var d []*Device
	for _, name := range []string{"sda", "sdb", "sdc", "sdd"} {
		d = append(d, &Device{Name: name, Kind: WholeDisk})
	}
	left, right := over(Striped, 2, 512, d[0], d[1]), over(Striped, 2, 512, d[2], d[3])
	for name, c := range map[string]struct {
		device *Device
		want   []Stripe
	}{
		"stripes of stripes":   {over(Striped, 2, 64, left, right), []Stripe{{4, 64}}},
		"narrowest member":     {over(Striped, 2, 64, left, d[2]), []Stripe{{2, 64}}},
		"the same disks twice": {over(Striped, 2, 64, left, left), []Stripe{{2, 64}}},
		"mirror of stripes":    {over(Mirrored, 1, 0, left, right), []Stripe{{2, 512}}},
		"unknown below":        {over(Linear, 1, 0, over(UnknownLayout, 0, 0, d[0])), nil},
		"no device":            {nil, nil},
	} {
		if got := c.device.Stripes(); got.Known != (c.want != nil) || !slices.Equal(got.Value, c.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestCovering(t *testing.T) {
	host := Host{Volumes: []Volume{{Mount: "/db/sapdata_1"}, {Mount: "/"}, {Mount: "/db"}}}
	for name, want := range map[string]string{"/db/sapdata_1/x": "/db/sapdata_1", "/db/sapdata_10": "/db", "/db": "/db", "/dbx": "/"} {
		if got := host.Covering(name).Mount; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestRolesInOrder(t *testing.T) {
	root := Volume{Mount: "/", Directories: []Directory{{Role: "ase-home"}, {Role: "ase-log"}}}
	if got := root.Roles(); !slices.Equal(got, []Role{RoleOS, "ase-log", "ase-home"}) {
		t.Errorf("got %v", got)
	}
}

func TestRolesOfAnyDatabaseHaveAnOrder(t *testing.T) {
	want := []Role{"ase-data", "zeta-data", "ase-log", "zeta-archive", "hana-shared", "ase-backup", "data", "backup", RoleOther}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, CompareRoles); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
