package recovery_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/recovery"
)

func TestAGistKeepsShortArgumentsInSight(t *testing.T) {
	t.Parallel()
	for arguments, want := range map[string]string{
		`{}`:    "pay",
		`[1,2]`: "pay [1,2]",
		`{"a":"` + strings.Repeat("é", 99) + `","to":"Bo","sum":9007199254740993}`: `pay to: "Bo", sum: 9007199254740993, a: "` + strings.Repeat("é", 56) + "…",
		`{"a":1,"b":2,"c":3,"d":4,"e":5,"f":6,"g":7,"h":8}`:                        "pay a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, and 2 more",
	} {
		require.Equal(t, want, recovery.Gist("pay", json.RawMessage(arguments)))
	}
}
