package ase_test

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
)

func BenchmarkTwentyThousandFactTables(b *testing.B) {
	var output strings.Builder
	output.WriteString("SW1|begin|ase|partitions|~\nSW1|section|partitions|partitions,empty,uncounted,database,owner,table|~\n")
	for i := range 20000 {
		fmt.Fprintf(&output, " SW1|row|900|%d|0|AS1|SAPSR3|/BIC/FCUBE%d|~\n", i%900, i)
	}
	text := []byte(output.String())
	for b.Loop() {
		if _, err := app.Reader.Read(text, collect.Options{Vendors: app.Collectors}); err != nil {
			b.Fatal(err)
		}
	}
}
