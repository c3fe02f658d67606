package boothole_test

import (
	"testing"

	"sapwood/internal/model/boothole"
	"sapwood/internal/model/stack"
)

func TestFirstFixedPackages(t *testing.T) {
	for _, c := range []struct{ id, release, vulnerable, fixed string }{
		{"sles", "12.3", "2.02-4.9.1", "2.02-4.53.1"},
		{"sles_sap", "12.5", "2.02-12.30.1", "2.02-137.2"},
		{"sles", "15", "2.02-19.27.1", "2.02-150000.122.12.2"},
		{"sles", "15.2", "2.04-9.3.1", "2.04-150200.9.63.2"},
		{"rhel", "7.6", "1:2.02-0.76.el7", "1:2.02-0.86.el7_6"},
		{"rhel", "8.1", "2.02-78.el8", "2.02-87.el8_1"},
		{"ol", "7.8", "2.02-0.81.0.1.el7", "2.02-0.81.0.3.el7"},
		{"ol", "8.2", "2.02-82.0.1.el8_2.1", "2.02-82.0.2.el8_2.1"},
		{"debian", "10", "2.02+dfsg1-20", "2.06-3~deb10u4"},
		{"ubuntu", "16.04", "2.02~beta2-36ubuntu3.9", "2.02~beta2-36ubuntu3.26"},
		{"ubuntu", "20.04", "2.04-1ubuntu26", "2.04-1ubuntu26.1"},
	} {
		os := stack.OS{ID: c.id, Version: c.release}
		fix, ok := boothole.FixFor(os)
		before, errBefore := fix.In(c.vulnerable)
		after, errAfter := fix.In(c.fixed)
		if !ok || before || !after || errBefore != nil || errAfter != nil || boothole.CameFixed(os) {
			t.Errorf("%v: known %t, before %t (%v), after %t (%v)", c, ok, before, errBefore, after, errAfter)
		}
	}
}

func TestOtherReleases(t *testing.T) {
	for os, want := range map[stack.OS]bool{
		{ID: "sles", Version: "15.3"}: true, {ID: "rhel", Version: "9.2"}: true, {ID: "ubuntu", Version: "22.04"}: true,
		{ID: "sles", Version: "12.2"}: false, {ID: "ubuntu", Version: "19.10"}: false, {ID: "arch", Version: "2026"}: false, {ID: "rhel"}: false,
	} {
		if _, listed := boothole.FixFor(os); listed || boothole.CameFixed(os) != want {
			t.Errorf("%v: listed %t, came fixed %t", os, listed, boothole.CameFixed(os))
		}
	}
}
