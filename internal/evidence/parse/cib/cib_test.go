package cib

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	pair := func(name, value string) string {
		return `<instance_attributes><nvpair name="` + name + `" value="` + value + `"/></instance_attributes></primitive>`
	}
	got, err := Parse(strings.NewReader(`<cib><configuration><resources>
		<clone><group><primitive id="a" type="Filesystem">` + pair("directory", " /hana/shared") + `</group></clone>
		<primitive id="b" template="fs">` + pair("directory", "/sybase/AS1") + `
		<primitive id="c" template="export">` + pair("directory", "/srv/nfs") + `
		<primitive id="d" type="fence_sbd">` + pair("devices", "/dev/a,/dev/b") + `
		<primitive id="e" type="fence_azure_arm">` + pair("passwd", "secret") + `
		<template id="fs" type="Filesystem"/><template id="export" type="rsyncd"/>
		</resources></configuration></cib>`))
	want := []Parameter{
		{"Filesystem", "directory", "/hana/shared"}, {"Filesystem", "directory", "/sybase/AS1"}, {"fence_sbd", "devices", "/dev/a,/dev/b"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDamageIsNoEmptyCluster(t *testing.T) {
	for _, text := range []string{"", "secret", "<cib><resources>", "<cib><primitive><secret></primitive></cib>", `<cib a="&secret;"/>`} {
		if _, err := Parse(strings.NewReader(text)); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
