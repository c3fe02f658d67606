package rules_test

import (
	"fmt"
	"testing"
)

// BenchmarkThirtyDisks judges a host that its VM holds back, which costs the most.
func BenchmarkThirtyDisks(b *testing.B) {
	f := newFixture(b, "E64s_v3").mount(aseLog, "ase-log", "2xP20", none, 32)
	for i := range 7 {
		f.mount(fmt.Sprint("/sybase/AS1/sapdata_", i+1), "ase-data", "4xP30", readOnly, 128)
	}
	for b.Loop() {
		f.judge()
	}
}
