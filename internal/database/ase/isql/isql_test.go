package isql_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"sapwood/internal/base/units"
	"sapwood/internal/database/ase/isql"
	"sapwood/internal/evidence/parse/pasted"
)

func TestDevicesInEachLayout(t *testing.T) {
	table := [][]string{
		{"device_name", "physical_name", "description", "status", "cntrltype", "vdevno", "vpn_low", "vpn_high"},
		{"-----------", "-------------", "-----------", "------", "---------", "------", "-------", "--------"},
		{"master", "/db/my files/master.dat", "file system device, special, dsync on, directio off, default disk, physical disk, 400.00 MB, Free: 8.00 MB", "3", "0", "0", "0", "204799"},
		{"log1", "/dev/raw/raw1", "raw device, special, dsync off, directio off, physical disk, 1024.00 MB, Free: 0.00 MB", "2", "0", "4", "0", "524287"},
		{"tape", "/dev/nst0", "unknown device type, disk, dump device", "16", "2", "0", "0", "20000"},
	}
	want := []isql.Device{
		{Name: "master", Path: "/db/my files/master.dat", Size: 400 * units.MiB, DSync: true},
		{Name: "log1", Path: "/dev/raw/raw1", Number: 4, Size: units.GiB, Raw: true},
	}
	for _, separator := range []string{" ", "|", " \n\t", " \r\n\t", "\t"} {
		text := ""
		for _, row := range table {
			text += fmt.Sprintln(" " + strings.Join(row, separator))
		}
		if got, whole, _ := isql.Devices(pasted.Plain([]byte(text + "\n(3 rows affected)\n"))); !reflect.DeepEqual(got, want) || !whole {
			t.Errorf("with %q: %v, whole %t", separator, got, whole)
		}
		cut, _, _ := strings.Cut(text, "4287")
		if got, whole, _ := isql.Devices([]byte(cut)); !reflect.DeepEqual(got, want[:1]) || whole {
			t.Errorf("with %q, cut within a number: %v, whole %t", separator, got, whole)
		}
	}
}

const masterRow = "master /db/master.dat file system device, special, dsync on, physical disk, 400.00 MB, Free: 8.00 MB 3 0 0 0 204799\n"

func TestADeviceWhoseSizesDisagreeIsNotUsed(t *testing.T) {
	other := strings.NewReplacer("master", "data", "0 0 204799", "1 0 204799").Replace(masterRow)
	damaged := strings.NewReplacer("master", "log", "204799", "20479").Replace(masterRow)
	if got, whole, _ := isql.Devices([]byte(masterRow + other + damaged + "(3 rows affected)\n")); len(got) != 2 || whole {
		t.Errorf("%v, whole %t", got, whole)
	}
}

func TestRowsThatALaterOneReplacesAreNamed(t *testing.T) {
	const setting = "disk i/o structures 256 49 256 256 number dynamic\n"
	if got := isql.Superseded([]byte(strings.Repeat(masterRow+setting, 2))); len(got) > 0 {
		t.Errorf("equal rows: %v", got)
	}
	later := strings.NewReplacer("dsync on", "dsync off", "256 number", "512 number").Replace(masterRow + setting)
	if got := fmt.Sprint(isql.Superseded([]byte(masterRow + setting + later))); got != "['disk i/o structures' master]" {
		t.Error(got)
	}
}
