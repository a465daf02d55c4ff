package loop_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/loop"
)

func TestDifferencesThatMeanNothingLeaveTheFingerprint(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("compiling\n", 500)
	for one, other := range map[string]string{
		"--- FAIL: TestAdd (0.00s)":                     "--- FAIL: TestAdd (1m2.5s)",
		"ok  web 0.3s\nFAIL api":                        "FAIL api\nok  web (cached)",
		"=== 1 failed in 0.12 seconds ===":              "=== 1 failed in 12.40 seconds ===",
		"2030-01-07T09:00:00.123Z no":                   "2030-01-08T10:11:12+02:00 no",
		"[09:00:01] no":                                 "[09:00:17] no",
		"at 1894006800123 no":                           "at 1894006807456 no",
		"goroutine 7 [running]: f(0xc000123456)":        "goroutine 19 [running]: f(0xc0009abcde)",
		"read 127.0.0.1:50412: reset":                   "read 127.0.0.1:39001: reset",
		"open /tmp/TestAdd123/001/a: no":                "open /tmp/TestAdd987/001/a: no",
		"/tmp/pytest-of-me/pytest-3/a":                  "/tmp/pytest-of-me/pytest-4/a",
		"/var/folders/ab/cd/T/tmp.a1/x":                 "/var/folders/ab/cd/T/tmp.b2/x",
		"(node:4101) pid=12 no":                         "(node:977) pid=13 no",
		"job 0b9f2a1c-1111-4222-8333-444455556666":      "job 7c1d3b2e-aaaa-4bbb-8ccc-ddddeeeeffff",
		`{"requestId":"a1","durationMs":7,"e":"\n1ms"}`: `{"requestId":"b2","durationMs":91,"e":"\n2ms"}`,
		"\x1b[31mno\x1b[0m\r\n":                         "no",
		long + "took 9ms\n" + long:                      long + "took 112ms\n" + long,
	} {
		require.Equal(t, loop.Fingerprint(one), loop.Fingerprint(other), "%.80q", one)
	}
}

func TestDifferencesThatShowProgressChangeTheFingerprint(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("compiling\n", 500)
	for one, other := range map[string]string{
		"3 failed, 9 passed in 1s":   "2 failed, 10 passed in 1s",
		"a.go:12:3: undefined":       "a.go:14:3: undefined",
		"got 4, want 5":              "got 3, want 5",
		"41% of 5 MB":                "42% of 5 MB",
		"processed 10 messages":      "processed 20 messages",
		"could not apply 1a2b3c4":    "could not apply 9f8e7d6",
		"no rows for 2030-01-07":     "no rows for 2030-01-08",
		"/tmp/work/a.go: bad":        "/tmp/work/b.go: bad",
		`{"left":{"files":3}}`:       `{"left":{"files":2}}`,
		long + "FAIL TestA\n" + long: long + "FAIL TestB\n" + long,
		long + "3 failed":            long + "2 failed",
	} {
		require.NotEqual(t, loop.Fingerprint(one), loop.Fingerprint(other), "%.80q", one)
	}
}

func BenchmarkFingerprint(b *testing.B) {
	output := strings.Repeat("    add_test.go:12: got 4 from the adder, and wanted 5 (0.01s)\n", 1000)
	for b.Loop() {
		loop.Fingerprint(output)
	}
}
