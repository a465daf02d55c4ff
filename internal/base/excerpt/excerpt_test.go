package excerpt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/excerpt"
	"github.com/andon/andon/internal/base/plaintext"
)

func noise(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "copying file %d, with no error\n", i)
	}
	return text.String()
}

// The files are what each tool printed for a small project with one mistake in it.
func TestTheErrorOfARealToolIsFoundAmidNoise(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct{ gist, also string }{
		"cargo-build":     {"error[E0308]: mismatched types: src/lib.rs:2:22", "expected `u32`, found `&str`"},
		"cargo-test":      {"panicked at src/lib.rs:3:24: assertion `left == right` failed left: 110 right: 90", "---- discount stdout"},
		"go-build":        {"bad/bad.go:2:23: undefined: total", "# shop/bad"},
		"go-panic":        {"TestRate: panic: assignment to entry in nil map [recovered, repanicked]", "tax_test.go:3"},
		"go-test":         {"TestTotal: cart_test.go:4: total is 110, want 90", "TestTotal/with_a_discount"},
		"go-test-verbose": {"TestTotal: cart_test.go:4: total is 110, want 90", "TestTotal/with_a_discount"},
		"jest":            {"cart › a discount lowers the total: Expected: 90 Received: 110", "j.spec.js:1:142"},
		"make":            {"cart.c:1:20: error: 'total' undeclared (first use in this function)", "return total;"},
		"make-missing":    {"make: shopcheck: No such file or directory", "Error 127"},
		"make-recipe":     {"the bucket is read-only; make: *** [Makefile:5: deploy] Error 3", "uploading"},
		"node-crash":      {"TypeError: Cannot read properties of undefined (reading 'total')", "console.log(cart.total)"},
		"node-spec":       {"a discount lowers the total: AssertionError [ERR_ASSERTION]: Expected values to be strictly equal: 110 !== 90", "cart.test.mjs:3:52"},
		"node-tap":        {"a discount lowers the total: Expected values to be strictly equal: 110 !== 90", "cart.test.mjs:3:52"},
		"pytest":          {"test_total: assert 110 == 90", "_ test_key _"},
		"pytest-short":    {"test_total: assert 110 == 90", "test_cart.py:6"},
		"python":          {"RuntimeError: the settings file is not JSON", "JSONDecodeError: Expecting property name"},
		"tsc":             {"cart.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.", "error TS2345"},
		"tsc-pretty":      {"cart.ts:1:7 - error TS2322: Type 'string' is not assignable to type 'number'.", "error TS2345"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			printed, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
			require.NoError(t, err)
			found := excerpt.Of(noise(500) + plaintext.Block(string(printed)) + noise(500) + "goodbye\n")
			require.Equal(t, want.gist, found.Gist)
			require.True(t, found.Found)
			require.Contains(t, found.Text, want.also)
			require.True(t, strings.HasSuffix(found.Text, "\ngoodbye"))
			require.NotContains(t, found.Text, "file 200,")
		})
	}
}

func TestWithNoErrorTheGistIsTheLastLine(t *testing.T) {
	t.Parallel()
	found := excerpt.Of(noise(500) + "the disk is not mounted\n\n")
	require.Equal(t, "the disk is not mounted", found.Gist)
	require.False(t, found.Found)
	require.NotContains(t, found.Text, "file 200,")
	require.Zero(t, excerpt.Of(" \n\n"))
}

func TestAFailureThatTheProgramGotPastGivesWayToALaterOne(t *testing.T) {
	t.Parallel()
	require.Equal(t, "b.go:2:1: undefined: y", excerpt.Of("a.go:1:1: undefined: x\n"+noise(500)+"b.go:2:1: undefined: y\nb.go:9:1: undefined: z\n").Gist)
}

func TestAStalledProgramIsSummedUpByItsLastLineAndKeepsItsError(t *testing.T) {
	t.Parallel()
	found := excerpt.OfStalled("ValueError: no port\n" + noise(500) + "waiting for the database\n")
	require.Equal(t, "waiting for the database", found.Gist)
	require.Contains(t, found.Text, "ValueError: no port")
}

func TestAnExcerptIsSmallWhateverTheOutput(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"\n.", "a.go:1:1: wrong\n", "Error: " + strings.Repeat("é", 4000) + "\n", "make: *** [a] Error 1\n"} {
		found := excerpt.Of(strings.Repeat(line, 1<<18/len(line)))
		require.NotEmpty(t, found.Text)
		require.Less(t, len(found.Text), 4500)
		require.LessOrEqual(t, len([]rune(found.Gist)), 200)
	}
}

func TestAMessageDoesNotRepeatAnOutputOfOneLine(t *testing.T) {
	t.Parallel()
	require.Equal(t, "It said: no", excerpt.Of("no\n").Below("It said: no"))
	require.Equal(t, "It said: no\n\nFrom the output:\nwell\nno", excerpt.Of("well\nno\n").Below("It said: no"))
}

func BenchmarkAFullLog(b *testing.B) {
	output := noise(32000)
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		excerpt.Of(output)
	}
}
