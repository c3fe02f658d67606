package diskstats

import (
	"math"
	"strings"
	"testing"
)

func TestEveryKernelsColumns(t *testing.T) {
	want := Counters{Reads: 1, ReadSectors: 3, ReadMillis: 4, Writes: 5, WriteSectors: 7, WriteMillis: 8, BusyMillis: 10, QueueMillis: 11}
	for kernel, more := range map[string]string{"3.10": "", "4.18": " 12 13 14 15", "5.5": " 12 13 14 15 16 17"} {
		got, err := Parse("\n   8  16 sdb 1 2 3 4 5 6 7 8 9 10 11" + more + "\r\n")
		if err != nil || len(got) != 1 || got["sdb"] != want {
			t.Errorf("Linux %s: got %+v, %v", kernel, got, err)
		}
	}
}

func TestBadLines(t *testing.T) {
	for text, want := range map[string]string{
		"8 0 sda 1 2 3 4":                    "line 1 has 7 columns",
		"\n8 0 sda -1 2 3 4 5 6 7 8 9 10 11": `line 2: "-1" is no counter`,
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestSince(t *testing.T) {
	earlier := Counters{Reads: 10, ReadSectors: 80, QueueMillis: math.MaxUint32 - 4}
	got, ok := Counters{Reads: 15, ReadSectors: 120, QueueMillis: 5}.Since(earlier)
	if want := (Counters{Reads: 5, ReadSectors: 40, QueueMillis: 10}); !ok || got != want {
		t.Errorf("over a wrap of the clock: got %+v, %t", got, ok)
	}
	if _, ok := (Counters{Reads: 2, ReadSectors: 16}).Since(earlier); ok {
		t.Error("counters that started anew gave a difference")
	}
}
