package folder

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ulikunitz/xz"

	"sapwood/internal/base/units"
	"sapwood/internal/evidence/collect"
)

// zipOf and tarOf take names and contents in turn.
func zipOf(files ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		member, _ := w.Create(file[0])
		_, _ = io.WriteString(member, file[1])
	}
	_ = w.Close()
	return packed.String()
}

func tarOf(files ...string) string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		_ = w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(w, file[1])
	}
	_ = w.Close()
	return packed.String()
}

func gzipOf(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func xzOf(text string) string {
	var packed bytes.Buffer
	w, _ := xz.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func visited(stream io.Reader, size int) string {
	var seen []string
	Reader{
		Limit:     64 * units.MiB,
		IsClutter: func(_ Item, head []byte) bool { return bytes.HasPrefix(head, []byte("junk")) },
		IsWhole:   func(members []string) (bool, error) { return slices.Contains(members, "whole"), nil },
		Visit: func(item Item) {
			what := fmt.Sprintf("%.2s", item.Text)
			switch {
			case item.Err != nil:
				what = item.Err.Error()
			case item.Clutter:
				what = "clutter"
			case item.Host != nil:
				facts := item.Host.Facts(collect.Options{}).Host
				what = fmt.Sprint(facts.Name, " with ", len(facts.Disks), " disks")
			}
			seen = append(seen, filepath.ToSlash(item.Name)+"="+what)
		},
	}.Read(Item{Name: "f"}, stream, int64(size))
	return strings.Join(seen, " ")
}

var sos = []string{"sos/sos_commands/host/hostname", "db1"}

func TestAllThatIsPackedIsVisited(t *testing.T) {
	cut := gzipOf(strings.Repeat("a long text ", 100_000))
	for want, content := range map[string]string{
		"f=a":                                  gzipOf(xzOf("a")),
		"f/a=1 f/p/b.gz=2":                     zipOf("a", "1", `p\b.gz`, gzipOf("2")),
		"f/Prüfung=1":                          zipOf("Pr\x81fung", "1"),
		"f/etc/x=1":                            zipOf("../../etc/x", "1"),
		"f/__MACOSX=clutter f/a=clutter f/b=1": zipOf("__MACOSX/._a", "x", "a", "junk", "b", "1"),
		"f/in.zip/a=1 f/t.tgz/b=2":             zipOf("in.zip", zipOf("a", "1"), "t.tgz", gzipOf(tarOf("./b", "2"))),
		"f/s.txz=db1 with 0 disks f/z.zip/a=1": gzipOf(tarOf("s.txz", xzOf(tarOf(sos...)), "z.zip", zipOf("a", "1"))),
		"f/a=1 f/sos=db1 with 0 disks":         zipOf(append(sos, "a", "1")...),
		"f=db1 with 0 disks f/a=1 f/sos2/b=2":  gzipOf(tarOf(slices.Concat([]string{"a", "1"}, sos, []string{"sos2/b", "2"})...)),
		"f/in.tgz/a=1 f/b=2":                   gzipOf(tarOf("in.tgz", gzipOf(tarOf("a", "1")), "b", "2")),
		"f/case/lvm.txt=1 f/case/b=2":          tarOf("case/lvm.txt", "1", "case/b", "2"),
		"f=PK":                                 zipOf("whole", "1"),
		"f/a.gz=the archive is cut short; copy it again f/b=1":                  zipOf("a.gz", cut[:len(cut)/2], "b", "1"),
		"f=the zip file is damaged or cut short; copy it again, in binary mode": zipOf("a", "1")[:40],
	} {
		if got := visited(strings.NewReader(content), len(content)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := visited(bytes.NewBufferString(zipOf("a", "1")), 0); got != "f/a=1" {
		t.Errorf("a zip file in a pipe gives %q", got)
	}
	if got := visited(bytes.NewBufferString(gzipOf(tarOf(append(sos, "z", "1")...))), 0); got != "f=db1 with 0 disks f/z=1" {
		t.Errorf("a tar file in a pipe gives %q", got)
	}
}

func TestLimitsAreNamed(t *testing.T) {
	zeros := gzipOf(strings.Repeat("\x00", 1<<20))
	large := strings.Repeat(zeros, 60)
	for want, content := range map[string]string{
		"limit of nesting":    zipOf("a", zipOf("b", zipOf("c", zipOf("d", "1")))),
		"limit of 32 MiB":     tarOf("in.tar", tarOf("a", strings.Repeat("1", 33<<20))),
		"limit of 2 times":    gzipOf(gzipOf(gzipOf("a"))),
		"limit of 64 MiB":     strings.Repeat(zeros, 65),
		"250 times its size":  zipOf("a", large, "b", large, "c", large, "d", "1"),
		"limit of 16 folders": zipOf(strings.Repeat("a/", 17)+"x", "1"),
		"limit of 100,000":    tarOf(slices.Repeat([]string{".a", ""}, maxEntries+1)...),
	} {
		if got := visited(strings.NewReader(content), len(content)); !strings.Contains(got, want) || strings.Contains(got, "=1") {
			t.Errorf("got %.200q, want %q", got, want)
		}
	}
}

func TestUdevExportOfALargeHost(t *testing.T) {
	const block = "P: /devices/system/memory/memory1\nM: memory1\nR: 1\nU: memory\nE: DEVPATH=/devices/system/memory/memory1\nE: SUBSYSTEM=memory\nE: X=1\nE: Y=1\n\n"
	export := strings.Repeat(block, 131_072) + "P: /devices/pci0/host0/target0:0:0/0:0:0:1/block/sdc\nN: sdc\nE: SUBSYSTEM=block\nE: DEVTYPE=disk\nE: MAJOR=8\nE: MINOR=32\n\n" + block
	for _, content := range []string{
		tarOf(append(sos, "sos/sos_commands/devices/udevadm_info_--export-db", export)...),
		tarOf("scc/udev.txt", "#==[ Command ]==#\n# /sbin/udevadm info -e\n"+export+"#==[ Command ]==#\n# /bin/hostname\ndb1\n"),
	} {
		if got := visited(strings.NewReader(content), len(content)); got != "f=db1 with 1 disks" {
			t.Errorf("got %q", got)
		}
	}
}

func TestListStopsAtSupportArchivesAndHiddenFolders(t *testing.T) {
	entries, err := List(fstest.MapFS{".git/HEAD": {}, "a/scc/basic-environment.txt": {}, "a/x": {}})
	var got []string
	for _, entry := range entries {
		got = append(got, fmt.Sprint(entry.Path, " ", entry.Kind))
	}
	if want := []string{fmt.Sprint(".git ", Clutter), fmt.Sprint("a/scc ", Unpacked), fmt.Sprint("a/x ", File)}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(zipOf("a", "1", "t.tar", tarOf("b.gz", gzipOf("2"))))
	f.Add(gzipOf(tarOf(sos...)))
	f.Fuzz(func(_ *testing.T, content string) { visited(strings.NewReader(content), len(content)) })
}
