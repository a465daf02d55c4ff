package plaintext_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/plaintext"
)

func TestControlCharactersNeverReachTheTerminal(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"café 日本\n\tok":         "café 日本\n\tok",
		"\x1b[31mred\x1b[0m":    "red",
		"\x1b]0;title\x07":      "\ufffd]0;title\ufffd",
		"\x1b\x1b[0m[2J":        "\ufffd[2J",
		"fail\rpass\r\n":        "fail\npass\n",
		"\x00\u009b\u202e\xff!": "\ufffd\ufffd\ufffd\ufffd!",
	} {
		require.Equal(t, want, plaintext.Block(text))
	}
}

func TestALineStaysOneLine(t *testing.T) {
	t.Parallel()
	require.Equal(t, "a b c", plaintext.Line(" a\n\tb\u2028c\n"))
	require.Equal(t, "日本…", plaintext.Clip("日本語です", 3))
	require.Equal(t, "日本語", plaintext.Clip("日本語", 3))
}

func TestEscapedJSONKeepsItsValue(t *testing.T) {
	t.Parallel()
	const text = "a\u009b\u202e\x7f"
	encoded, err := json.Marshal(text)
	require.NoError(t, err)
	safe := plaintext.JSON(string(encoded))
	require.Equal(t, plaintext.Block(safe), safe)
	var decoded string
	require.NoError(t, json.Unmarshal([]byte(safe), &decoded))
	require.Equal(t, text, decoded)
}

func TestJSONShowsWhatCanBeSeenAndEscapesWhatCannot(t *testing.T) {
	t.Parallel()
	//nolint:testifylint // The spelling is the point, and JSONEq ignores it.
	require.Equal(t, `{"command":"cd web && ls > é","n":1.10}`, plaintext.JSON(`{"command":"cd web \u0026\u0026 ls \u003e \u00e9","n":1.10}`))
	require.Equal(t, `"a\u200bb\udb40\udc41\\u0026"`, plaintext.JSON("\"a\u200bb\U000e0041\\\\u0026\""))
}

func TestACutByBytesSplitsNoCharacter(t *testing.T) {
	t.Parallel()
	require.Equal(t, "日", plaintext.Head("日本語", 5))
	require.Equal(t, "日…", plaintext.Abridge("日本語", 5))
	require.Equal(t, "日本語", plaintext.Abridge("日本語", 9))
}
