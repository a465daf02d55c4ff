package definition_test

import (
	"fmt"
	"testing"

	"github.com/andon/andon/internal/spec/definition"
)

func BenchmarkParse30000Stations(b *testing.B) {
	source := []byte("format: 1\nname: shop\nworkflows:\n  w:\n    intakes: [s0]\n    stations:\n")
	for i := range 30_000 {
		source = fmt.Appendf(source, "      s%d: {queue: q, next: done}\n", i)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := definition.Parse(source, 16<<20); err != nil {
			b.Fatal(err)
		}
	}
}
