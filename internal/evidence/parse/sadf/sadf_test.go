package sadf

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/model/history"
)

// The tests of package safile hold this one against the real sadf. These are forms of older releases.
var older = []string{
	"# hostname;interval;timestamp;DEV;tps;rd_sec/s;wr_sec/s;await\ndb;600;2026-12-22 01:00:01 UTC;dev8-32;10,50;2048,00;0,00;1,00\n",
	`{"sysstat": {"hosts": [{"nodename": "db", "file-date": "2026-12-22", "statistics": [{"timestamp": {"date": "2026-12-22", "time": "01:00:01", "tz": "UTC", "interval": 600},
	"disk": [{"disk-device": "sdc", "tps": 10,50, "rd_sec": 2048,00, "wr_sec": 0,00}]}]}]}}`,
	`<sysstat><host nodename="db"><timestamp date="2026-12-22" time="01-00-01" utc="1" interval="600"><disk per="second">
	<disk-device dev="sdc" tps="10.50" rd_sec="2048.00" wr_sec="0.00"/></disk></timestamp></host></sysstat>`,
}

func TestSectorsAndDecimalCommas(t *testing.T) {
	for _, text := range older {
		recordings, err := Read(strings.NewReader(text))
		if err != nil || !Starts([]byte(text)) {
			t.Fatalf("%s: %v", text, err)
		}
		r := recordings[0]
		sample, _ := r.Series[0].Sample(0)
		got := fmt.Sprintf("%s %s %.1f %.0f", r.Clock.Format(r.Spans[0].End), r.Series[0].Device.Name, float64(sample.Unsplit), float64(sample.Read.Throughput))
		if got != "2026-12-22T01:00:01Z sdc 10.5 1048576" {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range older {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if recordings, err := Read(strings.NewReader(text)); err == nil && history.Join(recordings...) == nil {
			t.Error("no error, and no history")
		}
	})
}

func TestSpaceAfterAHostNamesNoOther(t *testing.T) {
	recordings, err := Read(strings.NewReader("# hostname;interval;timestamp;DEV;tps;rkB/s;wkB/s\n" +
		"db1 ;600;2026-12-22 10:10:00 UTC;sdc;1.00;8.00;0.00\ndb1;600;2026-12-22 10:20:00 UTC;sdc;1.00;8.00;0.00\n"))
	if err != nil || len(recordings) != 1 || recordings[0].Machine.Host != "db1" || len(recordings[0].Spans) != 2 {
		t.Errorf("got %+v, %v", recordings, err)
	}
}

func TestAnEditedHeaderIsReadOrRefused(t *testing.T) {
	for header, want := range map[string]string{
		"# HOSTNAME;INTERVAL;TIMESTAMP;DEV;TPS;RKB/S;WKB/S;AWAIT":        "3 8192 2ms []",
		"Hostname; Interval; Timestamp; Dev; Tps; rkb/s; wkb/s; Await":   "3 8192 2ms []",
		"# server;seconds;when;disk;tps;rkB/s;wkB/s;await":               "3 8192 2ms []",
		"# hostname;interval;timestamp;DEV;tps;rkB/s;wkB/s;latency":      "has no column await",
		"# hostname;interval;timestamp;DEV;IOPS;rkB/s;wkB/s;await":       "line 1: the header of sadf's disks has no column tps",
		"# hostname;interval;timestamp;Device;tps;rkB/s;written/s;await": "has no column wkB/s",
	} {
		text := header + "\ndb;600;2026-12-22 10:10:00 UTC;sdc;3.00;8.00;0.00;2.00\n"
		recordings, err := Read(strings.NewReader(text))
		got := fmt.Sprint(err)
		if err == nil {
			sample, _ := recordings[0].Series[0].Sample(0)
			got = fmt.Sprint(float64(sample.Unsplit), float64(sample.Read.Throughput), sample.Wait, recordings[0].Notes)
		}
		if !Starts([]byte(text)) || !strings.Contains(got, want) {
			t.Errorf("%s: got %s", header, got)
		}
	}
}
