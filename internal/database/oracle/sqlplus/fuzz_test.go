package sqlplus

import (
	"testing"
)

func FuzzQueries(f *testing.F) {
	f.Add("WAIT_CLASS TOTAL_WAITS PCT_TIME TIME_WAITED\n---- ---- ---- ----\nCommit 1,000 12.5 300\n")
	f.Add("GROUP# BLOCKSIZE\n--- ---\n1 512\n")
	f.Add("WAIT_CLASS TOTAL_WAITS PCT_TIME TIME_WAITED\n---- ---- ---- ----\nCommit 1,000 -1 300\n")
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := WaitClasses([]byte(text))
		for _, commits := range all {
			if commits.Waits < 0 || commits.Average < 0 || commits.Share < 0 || commits.Share > 1 {
				t.Errorf("got %+v", commits)
			}
		}
		if size, _ := RedoBlockSize([]byte(text)); size%512 != 0 {
			t.Errorf("got %s", size)
		}
	})
}
