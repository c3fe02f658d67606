package archive_test

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

func TestPathsAloneFindADatabase(t *testing.T) {
	vendors := collect.Vendors{Databases: []collect.Database{{Kind: "alpha", Paths: collect.Paths{
		Root: "/alpha", Directories: []collect.PathPattern{collect.Named(`sapdata`, stack.Data), collect.Named(`log_dir`, stack.Log)},
	}}}}
	files := supportconfigFiles()
	for i := range files {
		files[i].Data = []byte(strings.NewReplacer("/hana/data", "/alpha/AB1/sapdata1", "/hana/log", "/alpha/AB1/log_dir").Replace(string(files[i].Data)))
	}
	host := succeed(archive.Read(bufio.NewReader(bytes.NewReader(tarOf(files))), vendors))
	var got []string
	for _, directory := range host.Facts(collect.Options{Vendors: vendors}).Found {
		got = append(got, fmt.Sprint(directory.RealPath, " ", directory.Role, " ", directory.SID))
	}
	collecttest.Expect(t, got, "/alpha/AB1 alpha-home AB1", "/alpha/AB1/log_dir alpha-log AB1", "/alpha/AB1/sapdata1 alpha-data AB1")
}

func TestOnlyWhatAVendorNamesIsKept(t *testing.T) {
	var kept []string
	vendors := collect.Vendors{Databases: []collect.Database{{Archive: collect.Extract{
		Files: `/etc/alpha\.conf`, Commands: `alphactl_.*`,
		Answer: func(copies collect.Copies, _ *probe.Evidence) {
			kept = slices.Concat(slices.Sorted(maps.Keys(copies.Files)), slices.Sorted(maps.Keys(copies.Commands)))
		},
	}}}}
	var files []txtar.File
	for _, name := range []string{"etc/alpha.conf", "etc/alpha.conf.bak", "etc/sssd/sssd.conf", "sos_commands/a/alphactl_list", "sos_commands/a/no_alphactl_list"} {
		files = append(files, txtar.File{Name: "report/" + name, Data: []byte("text")})
	}
	succeed(archive.Read(bufio.NewReader(bytes.NewReader(tarOf(files))), vendors))
	collecttest.Expect(t, kept, "/etc/alpha.conf", "alphactl_list")
}
