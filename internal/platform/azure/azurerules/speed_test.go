package azurerules_test

import (
	"fmt"
	"testing"

	"sapwood/internal/app/ruletest"
	"sapwood/internal/platform/azure/azurevm"
)

// BenchmarkThirtyDisks judges a host that its VM holds back, which costs the most.
func BenchmarkThirtyDisks(b *testing.B) {
	f := ruletest.New(b, "E64s_v3").Mount(ruletest.ASELog, "ase-log", "2xP20", azurevm.CacheNone, 32)
	for i := range 7 {
		f.Mount(fmt.Sprint("/sybase/AS1/sapdata_", i+1), "ase-data", "4xP30", azurevm.CacheReadOnly, 128)
	}
	for b.Loop() {
		f.Judge()
	}
}
