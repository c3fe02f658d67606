package catalog

import "testing"

// Every start of the program pays this once.
func BenchmarkParseEmbedded(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		parseEmbedded()
	}
}
