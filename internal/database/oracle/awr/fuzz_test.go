package awr

import (
	"testing"

	"sapwood/internal/base/testenv"
)

func FuzzParse(f *testing.F) {
	testenv.Seed(f, "internal/database/oracle/awr/testdata/*.txt", "internal/database/oracle/awr/testdata/*.html")
	f.Fuzz(func(t *testing.T, text string) {
		reports, err := Parse([]byte(text))
		if (err == nil) == (len(reports) == 0) {
			t.Fatalf("got %d reports and %v", len(reports), err)
		}
		for _, r := range reports {
			if r.Elapsed < 0 || r.Memory < 0 || r.CPUs < 0 || r.CPUBusy < 0 || r.CPUBusy > 1 {
				t.Errorf("got %+v", r)
			}
			for _, wait := range []*Wait{r.Commit, r.RedoWrite, r.BlockRead, r.Standby} {
				if wait != nil && !(wait.Count >= 0 && wait.Average >= 0 && wait.Share >= 0) {
					t.Errorf("got %+v", wait)
				}
			}
		}
	})
}
