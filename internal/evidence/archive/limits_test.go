package archive_test

import (
	"archive/tar"
	"bufio"
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sapwood/internal/app"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/archive"
)

// endless repeats its text.
type endless struct {
	text []byte
	at   int
}

func (e *endless) Read(buffer []byte) (int, error) {
	n := copy(buffer, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func headerOf(name string, size units.Bytes) []byte {
	var header bytes.Buffer
	succeed(0, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: name, Size: int64(size)}))
	return header.Bytes()
}

func sosWith(name, row string, rows int) io.Reader {
	var text bytes.Buffer
	for i := range rows {
		text.WriteString(strings.ReplaceAll(row, "#", fmt.Sprint(i)))
	}
	return bytes.NewReader(tarOf([]txtar.File{{Name: "sos/sos_commands/host/hostname", Data: []byte("db")}, {Name: "sos/" + name, Data: text.Bytes()}}))
}

// Most of these streams have no end, so a limit that does not hold hangs the test.
func TestArchivesPastALimitAreRefused(t *testing.T) {
	after := func(start, repeated []byte) io.Reader {
		return io.MultiReader(bytes.NewReader(start), &endless{text: repeated})
	}
	for want, stream := range map[string]io.Reader{
		"250 times its size":      after(compressed(headerOf("log", 4*units.GiB), withGzip), compressed(make([]byte, 4*units.MiB), withGzip)),
		"1000000 files":           &endless{text: headerOf("x", 0)},
		"64 MiB or 1000000 lines": after(headerOf("sos/etc/fstab", units.GiB), []byte(strings.Repeat("x", 1000)+"\n")),
		"or 1000000 lines":        after(slices.Concat(headerOf("scc/lvm.txt", units.GiB), []byte("#==[ Command ]==#\n# /sbin/dmsetup table\n")), []byte("a\nb\n")),
		"line longer":             sosWith("proc/mdstat", "sd#[0] ", 200_000),
		"10000 block devices":     sosWith("proc/partitions", "8 # 1 sd#\n", 10_001),
		"20000 rows":              sosWith("proc/mounts", "tmpfs /m# tmpfs rw 0 0\n", 20_001),
		"metadata is larger":      sosWith("sos_commands/azure/instance_metadata.json", "{},\n", 300_000),
	} {
		var before, now runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := archive.Read(bufio.NewReader(stream), app.Collectors)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		// The heap's high-water mark only grows.
		if runtime.ReadMemStats(&now); units.Bytes(now.Sys-before.Sys) > 512*units.MiB {
			t.Errorf("%s: the refusal took %s of memory", want, units.Bytes(now.Sys-before.Sys))
		}
	}
}

// FuzzArchive takes raw bytes, and also packs a text's files, which gets past tar's checksums.
func FuzzArchive(f *testing.F) {
	for _, file := range supportconfigFiles() {
		f.Add(txtar.Format(&txtar.Archive{Files: []txtar.File{file}}))
	}
	f.Add(txtar.Format(&txtar.Archive{Files: supportconfigFiles()}))
	f.Add(compressed(tarOf(supportconfigFiles()[:1]), withGzip))
	f.Add([]byte("-- s/sos_commands/block/lsblk_-O_-P --\nKNAME=\"dm-0\" PKNAME=\"dm-0\" MAJ:MIN=\"1:0\"\n-- s/proc/mounts --\n/dev/dm-0 /hana/log xfs rw\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		text := bytes.ReplaceAll(content, []byte("-- --"), []byte("-- x --")) // txtar panics on a file with no name
		files := slices.DeleteFunc(txtar.Parse(text).Files, func(file txtar.File) bool {
			return strings.Contains(file.Name, "\x00") || strings.HasSuffix(file.Name, "/") // tar cannot hold these
		})
		for _, packed := range [][]byte{content, tarOf(files)} {
			facts, err := readArchive(packed)
			if hosts := app.Joiner.Landscape(facts); (err == nil) != (len(hosts) == 1) {
				t.Errorf("got %d hosts and the error %v", len(hosts), err)
			}
		}
	})
}
