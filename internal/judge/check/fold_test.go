package check_test

import (
	"fmt"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/judge/check"
	"sapwood/internal/platform/azure/catalog"
)

func TestUnfoldedHostIsWhole(t *testing.T) {
	spelt := func(host check.Host) (text string) {
		for _, f := range host.Findings {
			text += fmt.Sprintf("%q\n", []any{f.Rule.ID, f.Status, f.About, f.Subject, f.Where, f.Mounts, f.Got, f.Want, f.Seen, f.Details})
		}
		for i := range host.Volumes {
			text += fmt.Sprintln(host.Ceilings[&host.Volumes[i]])
		}
		return text
	}
	whole := check.Run(cachedLog(t), catalog.Embedded(), app.Rules, nil, time.Time{}).Hosts[0]
	folded := check.RunFolded(cachedLog(t), catalog.Embedded(), app.Rules, nil, time.Time{}).Hosts[0]
	if len(folded.FoldedPasses) < 2 {
		t.Fatalf("%d passes were folded", len(folded.FoldedPasses))
	}
	if got, want := spelt(folded.Unfolded()), spelt(whole); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for _, room := range []int{0, 5} {
		folded = whole
		folded.FoldWithRoomFor(room)
		if got, want := spelt(folded.Unfolded()), spelt(whole); got != want {
			t.Errorf("with room for %d words: got\n%s\nwant\n%s", room, got, want)
		}
	}
}
