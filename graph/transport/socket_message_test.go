package transport

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAMessageIsRefusedOrReadsBackTheSame(f *testing.F) {
	f.Add([]byte(`{"type": "connection_init", "payload": {"authorization": "Bearer x"}}`))
	f.Add([]byte(`{"type": "subscribe", "id": "1", "payload": {"query": "{ me { name } }", "variables": null}}`))
	f.Add([]byte(`{"type": "ping", "id": "\u0000\"", "payload": null}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := parseMessage(data)
		if err != nil {
			return
		}
		// A ping's payload and an operation's ID are sent back.
		second, err := parseMessage(appendMessage(nil, first.opening(), first.Payload))
		require.NoError(t, err)
		require.Equal(t, first, second)
	})
}
