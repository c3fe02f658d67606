package isql

import (
	"testing"

	"sapwood/internal/base/testenv"
)

func FuzzSession(f *testing.F) {
	testenv.Seed(f, "internal/database/ase/testdata/sap_status.txt")
	f.Add("master /m.dat special, dsync on, physical disk 3 0 0 0 1023\n(1 row affected)\nnumber of devices 10 #5 20 20 number dynamic\n")
	f.Add("Disk I/O Management\nDevice:\n/d.dat\nd\nTotal I/Os 1.5 2.0 30 100.0 %\nServer Config Limit n/a n/a 0 n/a\n")
	f.Fuzz(func(t *testing.T, text string) {
		devices, whole, found := Devices([]byte(text))
		if whole && !found {
			t.Error("a table that is not there is whole")
		}
		for _, device := range devices {
			if device.Size < 0 || device.Name == "" {
				t.Errorf("got %+v", device)
			}
		}
		if _, unnamed := Settings([]byte(text))[""]; unnamed {
			t.Error("a setting has no name")
		}
		if rows, whole, _ := Status([]byte(text)); whole && len(rows) == 0 {
			t.Error("a status without rows is whole")
		}
		if report, _ := DiskSection([]byte(text)); len(report.Delayed) > len(DelayCauses) {
			t.Errorf("got %+v", report)
		}
	})
}
