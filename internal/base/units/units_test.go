package units

import (
	"fmt"
	"testing"
)

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]Bytes{"512": 512, "64k": 64 * KiB, "512 GB": 512 * GiB, "1.5TiB": 1536 * GiB, "4mib": 4 * MiB, "0B": 0} {
		if got, err := ParseBytes(text); got != want || err != nil {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "k", "-1k", "1,024", "1e3", "64ki", "9999999999T"} {
		if got, err := ParseBytes(text); err == nil {
			t.Errorf("%q: got %d", text, got)
		}
	}
}

func TestStrings(t *testing.T) {
	for want, quantity := range map[string]fmt.Stringer{
		"512 B": Sector, "64 KiB": 64 * KiB, "1.5 TiB": 1536 * GiB, "9.5 MiB/s": 10 * MBps,
		"12,800 IOPS and 122 MiB/s": Rate{12800, 128 * MBps}, "USD -1,234,568": Money{-1234567.5, "USD"}, "USD 0": Money{-0.2, "USD"},
	} {
		if got := quantity.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCeilIn(t *testing.T) {
	if exact, over := GiB.CeilIn(GiB), (GiB + 1).CeilIn(GiB); exact != 1 || over != 2 {
		t.Errorf("got %d and %d", exact, over)
	}
}
