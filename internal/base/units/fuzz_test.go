package units

import (
	"math"
	"testing"
)

func FuzzParseBytes(f *testing.F) {
	f.Add("1.5 TiB")
	f.Fuzz(func(t *testing.T, text string) {
		size, err := ParseBytes(text)
		if err != nil {
			return
		}
		if again, err := ParseBytes(size.String()); size < 0 || err != nil || math.Abs(float64(again-size)) > 0.05*float64(size) {
			t.Errorf("got %s, and from that %d and %v", size, again, err)
		}
	})
}
