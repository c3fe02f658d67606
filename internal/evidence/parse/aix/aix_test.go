package aix

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
	"sapwood/internal/evidence/parse/pasted"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(pasted.Plain(text))
}

func TestRealLists(t *testing.T) {
	for _, c := range []struct {
		name        string
		rows, index int
		want        FileSystem
	}{
		{"field/aix-lsfs-q.txt", 1, 0, FileSystem{
			Device: "/dev/lvsapdata1", Mount: "/oracle/SAP/sapdata1", Type: "jfs2", Options: []string{"rw", "noatime"}, Size: 4156555264 * 512, BlockSize: 4096,
		}},
		{"corpus/aix/mount-7.1.txt", 15, 12, FileSystem{Device: "/dev/ramdisk0", Mount: "/usr/vice/cache", Type: "jfs", Options: []string{"rw", "nointegrity"}}},
		{"corpus/aix/lsvg-l-sap-oracle.txt", 11, 3, FileSystem{Device: "/dev/oraPUJMoriglgA", Mount: "/oracle/PUJM/origlogA", Type: "jfs2", Group: "pujmvg01"}},
	} {
		text := []byte(sample(t, c.name))
		got, err := FileSystems(text)
		if err != nil || len(got) != c.rows || !reflect.DeepEqual(got[c.index], c.want) {
			t.Errorf("%s: %+v, %v", c.name, got, err)
		}
	}
}

func TestRealVolumeAndDisk(t *testing.T) {
	want := LogicalVolume{Name: "hd5", Group: "rootvg", Size: 32 * units.MiB, Copies: 1, PartitionSize: 32 * units.MiB}
	lslv, lspv := sample(t, "corpus/aix/lslv-hd5.txt"), sample(t, "corpus/aix/lspv-hdisk0.txt")
	for _, keep := range []func(string) string{strings.Clone, KeepPairs} {
		if got, err := ParseLogicalVolume(keep(lslv)); got != want || err != nil {
			t.Errorf("%+v, %v", got, err)
		}
		if got := DiskSize(keep(lspv)); got != 30688*units.MiB {
			t.Errorf("the disk has %s", got)
		}
	}
}

const twoFileSystems = `Name            Nodename   Mount Pt               VFS   Size    Options    Auto Accounting
/dev/lvorigA    --         /oracle/PR1/origlogA   jfs2  2097152 --         yes  no
/proc           --         /proc                  procfs --     --         yes  no
/dev/lvorigB    --         /oracle/PR1/origlogB   jfs2  2097152 rw,cio     yes  no
  (lv size: 2097152, fs size: 2097152, block size: 4096, sparse files: yes, inline log: no)
`

func TestABlockSizeStaysWithItsRow(t *testing.T) {
	for name, text := range map[string]string{
		"clean":   twoFileSystems,
		"wrapped": strings.Replace(twoFileSystems, "block size", "block\nsize", 1),
		"spaced":  strings.ReplaceAll(twoFileSystems, "\n", "\r\n\r\n"),
		"mounted": twoFileSystems + " /dev/lvorigB /oracle/PR1/origlogB jfs2 Mar 02 09:00 rw\n",
	} {
		if got, err := FileSystems([]byte(text)); err != nil || len(got) != 3 || got[0].BlockSize != 0 || got[2].BlockSize != 4096 {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	for end := range len(twoFileSystems) {
		got, err := FileSystems([]byte(twoFileSystems[:end]))
		if err != nil || len(got) == 3 && got[2].BlockSize != 0 && got[2].BlockSize != 4096 {
			t.Fatalf("cut at %d: %+v, %v", end, got, err)
		}
	}
	if _, err := FileSystems([]byte(strings.Replace(twoFileSystems, "4096", "4097", 1))); err == nil || !strings.Contains(err.Error(), "line 5") {
		t.Errorf("got %v", err)
	}
}

func TestTrace(t *testing.T) {
	text := sample(t, "field/aix-trcrpt-demoted.txt") +
		"59B  oracle   0.005000000   0.010000   JFS2 IO write: vp = F1000A0408672020, sid = 1, offset = 0, length = 0200\n" +
		"59B     0.006000000       0.010000     JFS2 IO dio demoted: vp = F1000A04"
	want := Trace{Events: 6, Demoted: map[string]int{"F1000A0408682020": 2, "F1000A0408672020": 2, "": 1}}
	if got, ok := ParseTrace([]byte(text)); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}
