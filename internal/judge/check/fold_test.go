package check_test

import (
	"fmt"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/stack"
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
	// So many mounts of their own bring more words than the hosts' glossary takes.
	hosts := func() (all []*stack.Host) {
		for i := range 4000 {
			host := cachedLog(t)[0]
			for v := range host.Volumes {
				host.Volumes[v].Mount += fmt.Sprint(i)
			}
			all = append(all, host)
		}
		return all
	}
	whole := check.Run(hosts(), catalog.Embedded(), app.Rules, nil, time.Time{}).Hosts
	for i, folded := range check.RunFolded(hosts(), catalog.Embedded(), app.Rules, nil, time.Time{}).Hosts {
		if len(folded.FoldedPasses) < 2 {
			t.Fatalf("%d passes were folded", len(folded.FoldedPasses))
		}
		if got, want := spelt(folded.Unfolded()), spelt(whole[i]); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	}
}
