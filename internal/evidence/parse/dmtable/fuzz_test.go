package dmtable

import (
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("vg-a: 0 2048 striped 2 128 8:16 0 8:32 0\nvg-b: 0 64 mirror disk 2 8:1 8 2 8:2 0 8:3 0\n")
	f.Add("vg-r: 0 64 raid raid10 3 128 raid10_copies 2 2 - 8:1 - 8:2\nvg-p: 0 64 thin-pool 1 1/2 3/4 - rw\n")
	f.Add("a: 0 0 raid raid10 3 -100 raid10_copies -1 1 - 8:1\n")
	f.Fuzz(func(t *testing.T, text string) {
		for name, targets := range Parse(text) {
			SplitLVName(name)
			for _, target := range targets {
				if target.Length < 0 || target.Chunk < 0 || target.Copies < 0 || target.Understood && len(target.Members) == 0 {
					t.Errorf("got %+v", target)
				}
			}
		}
		for _, pool := range ParsePools(text) {
			if !(pool.Data <= 1 && pool.Metadata <= 1) {
				t.Errorf("got %+v", pool)
			}
		}
	})
}
