package linux

import (
	"os"
	"strings"
	"testing"
)

func FuzzParsers(f *testing.F) {
	samples, err := os.ReadFile("../../paste/testdata/outputs.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for sample := range strings.SplitSeq(string(samples), "\n-- ") {
		f.Add(sample)
	}
	// All panics if a parser claims more lines than it was given.
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []Parser[Block]{Lsblk, LsblkJSON, Lsscsi} {
			for _, block := range All(text, parse) {
				if block.Size < 0 || block.Used < 0 {
					t.Errorf("a negative size in %+v", block)
				}
			}
		}
		for _, parse := range []Parser[FileSystem]{DF, Mount, Findmnt} {
			All(text, parse)
		}
		for _, parse := range []Parser[LVM]{LVMReport, LVMJSON, LVDisplay, LVMBackup} {
			All(text, parse)
		}
		All(text, Fstab)
		All(text, MDStat)
		All(text, DMTable)
		All(text, Links)
		All(text, XFSInfo)
	})
}
