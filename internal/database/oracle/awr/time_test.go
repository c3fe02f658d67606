package awr

import (
	"testing"
	"time"
)

func TestSnapshotTimesInOtherLanguages(t *testing.T) {
	for text, want := range map[string]string{
		"05-Mar-24 10:30:15 88 1.2": "2024-03-05 10:30:15", "05-Mrz-24 10:30": "2024-03-05 10:30:00",
		"05-Févr.-24 10:30:15": "2024-02-05 10:30:15", "05-Juin -24 10:30:15": "2024-06-05 10:30:15",
		"05-DIC-2024 10:30:15": "2024-12-05 10:30:15", "05-3月 -24 10:30:15": "2024-03-05 10:30:15",
		"05-Paź-24 10:30:15": "0001-01-01 00:00:00",
	} {
		if got := snapTime(text).Format(time.DateTime); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
