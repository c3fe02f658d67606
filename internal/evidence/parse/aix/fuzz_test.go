package aix

import (
	"testing"
)

func FuzzListings(f *testing.F) {
	f.Add("/dev/lv -- /oracle/A/origlogA jfs2 2048 rw yes no\n (lv size: 2048, block size: 512, sparse files: yes)\n")
	f.Add("vg:\nlv jfs2 4 4 1 open/syncd /db\n/dev/lv /db jfs2 Jan 02 10:00 rw,cio\n")
	f.Add("59B 0.000001 0.1 JFS2 IO dio demoted: vp = A1, mode = 1\n")
	f.Add("LOGICAL VOLUME: lv VOLUME GROUP: vg\nPP SIZE: 32 megabyte(s)\nCOPIES: 1 LPs: 4\nTOTAL PPs: 9\nhdisk1 004:000:000 100%\nqueue_depth 20\n")
	f.Fuzz(func(t *testing.T, text string) {
		systems, _ := FileSystems([]byte(text))
		for _, system := range systems {
			if system.Size < 0 || system.Mount[0] != '/' || system.BlockSize%512 != 0 {
				t.Errorf("got %+v", system)
			}
		}
		trace, _ := ParseTrace([]byte(text))
		for _, count := range trace.Demoted {
			if count > trace.Events {
				t.Errorf("got %+v", trace)
			}
		}
		volume, _ := ParseLogicalVolume(text)
		if kept, _ := ParseLogicalVolume(KeepPairs(text)); kept != volume || volume.Size < 0 || DiskSize(text) < 0 || QueueDepth(text) < 0 {
			t.Errorf("got %+v, and %+v from what is kept", volume, kept)
		}
		for _, disk := range Placement(text) {
			if disk == "" {
				t.Error("a disk has no name")
			}
		}
	})
}
