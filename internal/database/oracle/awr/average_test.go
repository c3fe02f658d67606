package awr

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/base/testenv"
)

// waitTable has the headings and rows given, with cells parted by "|".
func waitTable(heads string, rows ...string) []byte {
	line := func(cells string) (text string) {
		for cell := range strings.SplitSeq(cells, "|") {
			text += fmt.Sprintf("%26s ", cell)
		}
		return text + "\n"
	}
	text := "Top 5 Timed Events\n" + line("Event|Waits|"+heads) + strings.Repeat(strings.Repeat("-", 26)+" ", strings.Count(heads, "|")+3) + "\n"
	for _, row := range rows {
		text += line(CommitEvent + "|" + row)
	}
	return []byte(text)
}

func TestUnitsOfAWait(t *testing.T) {
	for _, c := range []struct {
		heads, row string
		ms         float64
	}{
		{"Time (s)|Ela Time", "401,608|18,448|59.94", 45.94},
		{"Time (cs)|Wt Time", "401,608|1,844,800|59.94", 45.94},
		{"Timeouts|Time (cs)|(ms)", "401,608|0|1,844,800|46", 45.94},
		{"Time (cs)|(cs)", "1,000|4,600|5", 46},
		{"Time (ms)|Avg(us)", "1,000|460|460", 0.46},
		{"Time (sec)|Wait", "1.2M|55.2K|45.91ms", 45.91},
		{"Time (sec)|Wait", "8,915,535|3,463|388.45", 0.3884},
		{"Time (s)|Avg wait", "100|5,286|52.86 s", 52860},
		{"Time|Avg(ms)", "401,608|18.4|46", 46},
		{"Time (s)|(ms)", "########|18,448|46", 46},
		{"Time (s)|(ms)", "401,608|######|46", 46},
		{"Time (s)|(ms)", "401,608|18,448|####", 45.94},
		{"Time (s)|(ms)", "401,608|18,448|4", 0},
		{"Time (s)|(ms)", "401,608|18|46", 0},
		{"Time|Avg(ms)", "401,608|18.4|####", 0},
	} {
		got := parseOne(t, waitTable(c.heads, c.row))
		if !near(milliseconds(got.Commit), c.ms) || (c.ms == 0) != (got.Unread[CommitEvent] != "") || (c.ms == 0) != (len(got.Doubts) == 1) {
			t.Errorf("%v: %+v, %q", c, got.Commit, got.Doubts)
		}
	}
}

func TestAnUnknownUnitIsNotGuessed(t *testing.T) {
	got := parseOne(t, append(waitTable("Time (s)|(ms)"), append([]byte("\n"), waitTable("Time (ticks)|(ms)", "100|5|50")...)...))
	if got.Commit != nil || got.Unread[CommitEvent] == "" {
		t.Errorf("%+v", got)
	}
}

func TestExcerptsOfTwoReportsAreNotMergedInSilence(t *testing.T) {
	got := parseOne(t, waitTable("Time (s)|(ms)", "1,000|40|40", "100,000|200|2"))
	if !near(milliseconds(got.Commit), 40) || len(got.Doubts) != 1 {
		t.Errorf("%+v, %q", got.Commit, got.Doubts)
	}
}

func TestCorpusDataWrites(t *testing.T) {
	for name, want := range map[string]float64{
		"awr-11.2.0.1-excerpts.txt": 27.64, "awr-12.2-rac-instance-resaved.html": 0.4045, "awr-12.2-slob.html": 0.59,
		"awr-19c-idle.html": 5.76, "awr-19c-rac-global.html": 0.32, "statspack-11.2.txt": 1.866,
	} {
		got, slowest := parseOne(t, read(t, testenv.Shared(t, "corpus", "oracle", name))), 0.0
		for _, wait := range got.DataWrites {
			slowest = max(slowest, milliseconds(wait))
		}
		if !near(slowest, want) || len(got.Doubts)+len(got.Unread) > 0 {
			t.Errorf("%s: %v ms, want %v; %q, %q", name, slowest, want, got.Doubts, got.Unread)
		}
	}
}
