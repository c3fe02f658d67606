package history

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2026, 12, 22, 12, 0, 0, 0, time.UTC)

// steady has a device at one rate for an hour.
func steady(clock Clock, from time.Time, interval time.Duration, device Device, iops float64) *Recording {
	r := &Recording{Kind: fmt.Sprint("rate ", iops), Clock: clock}
	for at := interval; at <= time.Hour; at += interval {
		r.Of(device).Put(r.Add(from.Add(at), interval), Sample{}, false)
		r.Of(device).Set(Requests, len(r.Spans)-1, iops)
	}
	return r
}

func describe(t *Timeline) string {
	text := fmt.Sprint(t.Clock.Format(t.From())[11:], " ", t.Covered())
	for _, s := range t.Series {
		var requests float64
		for i, span := range t.Spans {
			iops, _ := s.IOPS(i)
			requests += float64(iops) * span.Length.Hours()
		}
		text += fmt.Sprintf(", %s=%s %.0f", s.Device.Label(), s.Tie.Device, requests)
	}
	return text
}

func TestJoin(t *testing.T) {
	const ten = 10 * time.Minute
	sdc, lun, later := Device{Name: "sdc"}, Device{Slot: DataDisk, LUN: 1}, noon.Add(2*time.Hour)
	restarted := func(device Device) []*Recording {
		after := steady(UTC, later, ten, device, 7)
		after.Restarts = []time.Time{later}
		return []*Recording{steady(UTC, noon, ten, device, 100), after}
	}
	host := Layout{Seen: noon.Add(5 * time.Hour), Find: func(_ *Recording, d Device) Tie {
		return Tie{Device: "sdc", Whole: true, Inferred: d == sdc}
	}}
	booted := host
	booted.Booted = noon.Add(4 * time.Hour)
	for name, c := range map[string]struct {
		host       Layout
		recordings []*Recording
		want, note string
	}{
		"an overlap counts once":  {Layout{}, []*Recording{steady(Local, noon, ten, sdc, 60), steady(Local, noon.Add(3*ten), time.Minute, sdc, 120)}, "12:00:00 1h30m0s, sdc= 150", ""},
		"a gap stays one":         {Layout{}, []*Recording{steady(Local, later, ten, sdc, 1), steady(Local, noon, ten, sdc, 2)}, "12:00:00 2h0m0s, sdc= 3", ""},
		"sdc across a restart":    {host, restarted(sdc), "12:00:00Z 2h0m0s, sdc=sdc 7, sdc before the restart of 2026-12-22 14:00= 100", "may have given sdc"},
		"a LUN across a restart":  {host, restarted(lun), "12:00:00Z 2h0m0s, LUN 1=sdc 107", ""},
		"a restart after its end": {booted, []*Recording{steady(UTC, noon, ten, sdc, 5)}, "12:00:00Z 1h0m0s, sdc before the restart of 2026-12-22 16:00= 5", "may have given sdc"},
		"one disk, two names":     {Layout{}, []*Recording{steady(UTC, noon, time.Minute, lun, 5), steady(UTC, noon, ten, sdc, 5)}, "12:00:00Z 1h0m0s, LUN 1= 5", "under other names: sdc"},
		"clocks with no offset":   {Layout{}, []*Recording{steady(Local, noon, ten, sdc, 1), steady(UTC, later, ten, sdc, 2)}, "14:00:00Z 1h0m0s, sdc= 2", "Not used: rate 1"},
		"clocks with an offset": {
			Layout{}, []*Recording{steady(Local, noon.Add(time.Hour), ten, sdc, 2), steady(Zoned, noon.In(time.FixedZone("", 3600)), ten, sdc, 2)},
			"13:00:00+01:00 1h0m0s, sdc= 2", "",
		},
	} {
		timeline := c.host.Join(c.recordings...)
		if got, notes := describe(timeline), strings.Join(timeline.Notes, " "); got != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: got %q and %q, want %q", name, got, notes, c.want)
		}
	}
}

func TestSummerTimeEnds(t *testing.T) {
	summer, winter, change := time.FixedZone("", 7200), time.FixedZone("", 3600), time.Date(2026, 10, 25, 1, 0, 0, 0, time.UTC)
	sdc, wall, later := Device{Name: "sdc"}, &Recording{Clock: Local}, steady(UTC, noon, time.Hour, Device{Name: "sdc"}, 1)
	for _, minutes := range []time.Duration{90, 120, 150, 120, 150, 180} { // the clock shows 02:00 and 02:30 twice
		wall.Of(sdc).Put(wall.Add(change.Add((minutes-60)*time.Minute), 30*time.Minute), Sample{Unsplit: 1}, false)
	}
	timeline := Layout{Offsets: []time.Time{time.Unix(0, 0).In(summer), change.In(winter)}}.Join(wall, later)
	var ends []string
	for _, span := range timeline.Spans {
		ends = append(ends, span.End.Format("15:04-07"))
	}
	if got := strings.Join(ends, " "); got != "01:30+02 02:00+02 02:30+02 02:00+01 02:30+01 03:00+01 14:00+01" || timeline.Notes != nil {
		t.Errorf("got %s and %q", got, timeline.Notes)
	}
	for days, doubted := range map[int]bool{-1: false, -70: true} {
		notes := Join(later, steady(Zoned, noon.AddDate(0, 0, days).In(summer), time.Hour, sdc, 1)).Notes
		if strings.Contains(fmt.Sprint(notes), "an hour off") != doubted {
			t.Errorf("an offset of %d days before: %q", -days, notes)
		}
	}
}
