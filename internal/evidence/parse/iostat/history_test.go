package iostat_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sapwood/internal/evidence/parse/iostat"
	"sapwood/internal/model/history"
)

func dated(date string) string { return "Linux 6.1 (db1) \t" + date + " \t_x86_64_\t(8 CPU)\n\n" }

func timeline(t testing.TB, text string) *history.Timeline {
	t.Helper()
	recordings, err := iostat.Stream(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in\n%.500s", err, text)
	}
	return history.Join(recordings...)
}

// The forms are those of glibc's locales.
func TestDatesInEverySpelling(t *testing.T) {
	for date, times := range map[string][2]string{
		"11/23/2026": {"02:50:00 PM", "03:00:00 PM"}, "23/11/26": {}, "11/23/26": {}, "23.11.2026": {}, "2026-11-23": {}, "23. 11. 26": {}, "23/11-2026": {},
		"23/11/2569": {}, "23. nov. 2026": {}, "nov 23 2026": {}, "mán 23.nóv 2026": {}, "al., 2026.eko azaren 23a": {}, "Monday, November 23, 2026": {},
		"2026年11月23日 星期一": {"下午 02時50分00秒 UTC", "下午 03時00分00秒 UTC"}, "23 تشرين الثاني, 2026": {"UTC 02:50:00 م", "UTC 03:00:00 م"},
		"23/11/2026": {"02:50:00 μμ", "03:00:00 μμ"}, "୨୩-୧୧-୨୬": {}, "2026.23.11": {}, "པསྱི་ལོ26ཟལ11ཚེས23": {}, "၂၀၂၆ နို ၂၃ တနင်္လာ": {},
	} {
		if times[0] == "" {
			times = [2]string{"14:50:00", "15:00:00"}
		}
		if got := timeline(t, dated(date)+sarTable(times[0], times[1]+" sda")); got.Clock.Format(got.To()) != "2026-11-23T15:00:00" || got.Notes != nil {
			t.Errorf("%s: got %s, %q", date, got.To(), got.Notes)
		}
	}
}

func TestHistories(t *testing.T) {
	table := sarTable("10:00:00", "10:10:00 sda", "10:20:00 sda")
	for name, c := range map[string]struct{ text, want, note string }{
		"days that follow":   {dated("03/04/26") + table + dated("04/04/26") + table, "2026-04-03T10:00:00 2026-04-04T10:20:00 4 1", ""},
		"a later day tells":  {dated("03/04/26") + table + dated("13/05/26") + table, "2026-04-03T10:00:00 2026-05-13T10:20:00 4 1", ""},
		"nothing tells":      {dated("03/04/26") + table, "2026-03-04T10:00:00 2026-03-04T10:20:00 2 1", "may be 3 April 2026"},
		"a day twice":        {banner + table + banner + table, "2026-12-25T10:00:00 2026-12-25T10:20:00 2 1", ""},
		"past midnight":      {banner + sarTable("23:40:00", "23:50:00 sda", "00:00:00 sda", "00:10:00 sda"), "2026-12-25T23:40:00 2026-12-26T00:10:00 3 1", ""},
		"a restart":          {banner + table + "10:25:00 LINUX RESTART\t(8 CPU)\n" + sarTable("10:30:00", "10:40:00 sda"), "2026-12-25T10:00:00 2026-12-25T10:40:00 3 2", "A restart (2026-12-25 10:25)"},
		"cut within a row":   {banner + strings.Split(table, "Average")[0] + "10:30:00 sda 128.00 512.00", "2026-12-25T10:00:00 2026-12-25T10:20:00 2 1", "the text ends within it"},
		"iostat with a zone": {banner + report("2026-12-25T23:59:55+0100", row("sda", 1)) + report("2026-12-26T00:00:00+0100", row("sda", 9)), "2026-12-25T23:59:55+01:00 2026-12-26T00:00:00+01:00 1 1", ""},
	} {
		got := timeline(t, c.text)
		if summary := fmt.Sprintf("%s %s %d %d", got.Clock.Format(got.From()), got.Clock.Format(got.To()), len(got.Spans), len(got.Series)); summary != c.want {
			t.Errorf("%s: got %s, want %s", name, summary, c.want)
		}
		if notes := strings.Join(got.Notes, " "); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: notes are %q", name, notes)
		}
	}
}

// BenchmarkHistory reads 60 devices by the minute. The time for a day must not grow with the days.
func BenchmarkHistory(b *testing.B) {
	var rows []string
	for minute := 1; minute < 1440; minute++ {
		for device := range 60 {
			rows = append(rows, fmt.Sprintf("%02d:%02d:00 nvme0n%d", minute/60, minute%60, device+1))
		}
	}
	table := "00:00:00 DEV tps rkB/s wkB/s areq-sz await\n" + strings.Join(append(rows, ""), " 128.00 512.00 512.00 8.00 2.00\n")
	for _, days := range []int{3, 31} {
		var text strings.Builder
		for day := range days {
			text.WriteString(dated(time.Date(2026, 10, day+1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)) + table)
		}
		b.Run(fmt.Sprint(days, " days"), func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				timeline(b, text.String())
			}
		})
	}
}

func FuzzStream(f *testing.F) {
	f.Add(banner + sarTable("10:00:00", "10:10:00 sda") + "10:25:00 LINUX RESTART\n" + sarTable("10:30:00", "10:40:00 dev8-0"))
	f.Add(dated("03/04/26") + report("03/04/26 10:00:00", row("sda", 1)) + report("03/04/26 10:00:05", row("nvme0c0n1", 1)))
	f.Fuzz(func(t *testing.T, text string) {
		if recordings, err := iostat.Stream(strings.NewReader(text)); err == nil && history.Join(recordings...) == nil {
			t.Error("no error, and no history")
		}
	})
}
