package webpage_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/webpage"
)

func TestOrigins(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"https://a.example":                       "https://a.example",
		"\tHTTPS://A.Example:443/x?y#z\n":         "https://a.example",
		"http://a.example:080":                    "http://a.example",
		"http://a.example:":                       "http://a.example",
		"http://a.example:443":                    "http://a.example:443",
		"wss://a.example:08443":                   "wss://a.example:8443",
		"https://a.example./":                     "https://a.example.",
		"https://good.example@evil.example":       "https://evil.example",
		"https://good.example:443@x@evil.example": "https://evil.example",
		"https://evil.example/@good.example":      "https://evil.example",
		"https://evil.example?@good.example":      "https://evil.example",
		"https://evil.example#@good.example":      "https://evil.example",
		"https://a.example/100%":                  "https://a.example",
		"http://192.0.2.1:8080":                   "http://192.0.2.1:8080",
		"http://[2001:DB8:0:0::1]:80":             "http://[2001:db8::1]",
	} {
		got, err := webpage.ParseURL(text)
		require.NoError(t, err, text)
		require.Equal(t, want, got.Origin, text)
	}
}

func TestPartsOfAURL(t *testing.T) {
	t.Parallel()
	got, err := webpage.ParseURL("HTTP://u:p@A.example.:81/A%20b?c")
	require.NoError(t, err)
	require.Equal(t, webpage.URL{Origin: "http://a.example.:81", Scheme: "http", Host: "a.example", Path: "/A%20b"}, got)

	for file, want := range map[string]string{
		"": "/", "/a/": "/a/", "/a//b": "/a//b", "/a/./b/../c": "/a/c", "/a/b/..": "/a/", "/../../a": "/a",
		"/public/%2E%2e/admin": "/admin", `/public\..\admin`: "/admin", "/a%2Fb": "/a%2Fb",
	} {
		got, err := webpage.ParseURL("https://a.example" + file)
		require.NoError(t, err)
		require.Equal(t, want, got.Path, file)
	}
}

func TestAURLWithNoCertainOriginIsAnError(t *testing.T) {
	t.Parallel()
	for want, texts := range map[string][]string{
		"must start with": {
			"", "a.example", "/a", "//a.example", "about:blank", "file:///a", "data:text/plain,a", "javascript://a.example",
			"https:a.example", `https:\\a.example`, "blob:https://a.example/b",
		},
		"backslash":         {`https://evil.example\@good.example`, `https://good.example\.evil.example`},
		"control character": {"https://good.example\t.evil.example"},
		"malformed":         {"https://a.example:x", "https://a b.example", "https://%61.example", "https://[::1"},
		"ASCII":             {"https://", "https:///a.example", "https://a..example", "https://bücher.example", "https://\u212a.example"},
		"four decimal":      {"http://3221225985", "http://0xc0.0.2.1", "http://0300.0.2.1", "http://192.513", "http://192.0.2.1."},
		"plain IPv6":        {"http://[::ffff:192.0.2.1]", "http://[2001:db8::1%25eth0]"},
		"over 65535":        {"https://a.example:65979"},
	} {
		for _, text := range texts {
			_, err := webpage.ParseURL(text)
			require.ErrorContains(t, err, want, text)
		}
	}
}
