package dmtable

import (
	"fmt"
	"maps"
	"os"
	"testing"

	"sapwood/internal/base/testenv"
	"sapwood/internal/base/units"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"linear 8:16 2048":                                    "linear [8:16] 0 B 0 true",
		"striped 2 512 8:32 2048 8:16 2048":                   "striped [8:32 8:16] 256 KiB 0 true",
		"thin-pool 253:0 253:1 128 0 1 skip_block_zeroing":    "thin-pool [253:1] 0 B 0 true",
		"thin 253:2 1 253:9":                                  "thin [253:2] 0 B 0 true",
		"mirror disk 2 253:0 1024 2 253:1 0 253:2 0":          "mirror [253:1 253:2] 0 B 0 true",
		"mirror core 1 1024 2 253:1 0 253:2 0":                "mirror [253:1 253:2] 0 B 0 true",
		"raid raid0 1 128 2 - 253:1 - 253:2":                  "raid0 [253:1 253:2] 64 KiB 2 true",
		"raid raid5_ls 3 128 region_size 4096 2 9:0 9:1 - -":  "raid5 [9:1 -] 64 KiB 2 true",
		"raid raid10 3 128 raid10_copies 3 2 9:0 9:1 9:2 9:3": "raid10 [9:1 9:3] 64 KiB 3 true",
		"raid raid5 99 128 9:0":                               "raid [9:0] 0 B 0 false",
		"cache 9:0 9:1 9:2 128":                               "cache [9:0 9:1 9:2] 0 B 0 false",
		"error":                                               "error [] 0 B 0 false",
	} {
		targets := Parse("No devices found\nempty: \nlv: 0 8 zero\nlv: 8 2048 " + line)["lv"]
		if len(targets) != 2 {
			t.Fatalf("%s: got %v", line, targets)
		}
		last := targets[1]
		got := fmt.Sprintf("%s %v %v %d %v", last.Type, last.Members, last.Chunk, last.Copies, last.Understood)
		if got != want || last.Length != units.MiB {
			t.Errorf("%s: got %s of %s, want %s", line, got, last.Length, want)
		}
	}
}

func TestRealTable(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "corpus/linux/sos-dmsetup-table.txt"))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for name, targets := range Parse(string(text)) {
		got[name[:7]] = fmt.Sprint(targets[0].Members, targets[0].Understood)
	}
	if want := map[string]string{"crypt-8": "[251:0] true", "ceph--4": "[253:0] true", "crypt-4": "[251:128] true"}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestParsePools(t *testing.T) {
	got := ParsePools(`ok: 0 8 thin-pool 1 1/4 1/2 - rw discard_passdown queue_if_no_space - 1024
full: 0 8 thin-pool 1 1/4 2/2 - out_of_data_space discard_passdown
failed: 0 8 thin-pool Fail
cut: 0 8 thin-pool 1 1/4
garbled: 0 8 thin-pool 1 1/4 1/0 - rw
other: 0 8 linear`)
	want := map[string]Pool{"ok": {0.5, 0.25, false}, "full": {1, 0.25, true}, "failed": {Stopped: true}}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSplitLVName(t *testing.T) {
	for name, want := range map[string][2]string{
		"vg-lv": {"vg", "lv"}, "vg--a-lv--b--c": {"vg-a", "lv-b-c"}, "vg---lv": {"vg-", "lv"},
		"vg-pool-tpool": {"vg", "pool"}, "plain": {"", "plain"},
	} {
		if group, volume := SplitLVName(name); [2]string{group, volume} != want {
			t.Errorf("%s: got %q and %q", name, group, volume)
		}
	}
}
