package transport_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/base/fault"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// decodedDepth measures valid JSON with the standard decoder.
func decodedDepth(document string) (deepest int) {
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	for depth := 0; ; deepest = max(deepest, depth) {
		token, err := decoder.Token()
		if err != nil {
			return deepest
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
	}
}

func FuzzCheckJSONDepthAgreesWithTheDecoder(f *testing.F) {
	for _, seed := range []string{
		`1`, `{}`, `[[],[],[[]]]`, `{"a":{"b":[1]}}`, `["[[[{{{"]`, `["\"[[["]`, `["\\",[[]]]`, `["]]]",[[]]]`, nested(100),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		if !json.Valid([]byte(document)) {
			return
		}
		depth := decodedDepth(document)
		require.NoError(t, transport.CheckJSONDepth([]byte(document), depth))
		if depth > 0 {
			require.True(t, fault.Is(transport.CheckJSONDepth([]byte(document), depth-1), fault.LimitExceeded))
		}
	})
}

func TestCheckJSONDepthLeavesMalformedJSONToTheDecoder(t *testing.T) {
	t.Parallel()
	for _, document := range []string{``, `"\`, `{"open`, `]]]`} {
		require.NoError(t, transport.CheckJSONDepth([]byte(document), 1))
	}
}
