package notify_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

type slackPost struct {
	Text   string
	Blocks []struct {
		Type string
		Text struct{ Type, Text string }
	}
}

// link is the text of the last block.
func (p slackPost) link() string { return p.Blocks[len(p.Blocks)-1].Text.Text }

// posted takes the one message that has arrived, and holds it to the format and the limits of an
// incoming webhook. Only its link may be markup.
func (r receiver) posted(t *testing.T) (post slackPost) {
	t.Helper()
	require.Len(t, r.requests, 1)
	require.NoError(t, json.Unmarshal((<-r.requests).body, &post))
	require.LessOrEqual(t, utf8.RuneCountInString(post.Text), 40_000)
	require.NotRegexp(t, `[<>]`, post.Text)
	require.LessOrEqual(t, len(post.Blocks), 50)
	for _, block := range post.Blocks[:len(post.Blocks)-1] {
		require.Equal(t, []string{"section", "plain_text"}, []string{block.Type, block.Text.Type})
		require.NotEmpty(t, block.Text.Text)
		require.LessOrEqual(t, utf8.RuneCountInString(block.Text.Text), 3000)
		require.NotRegexp(t, `[<>]`, block.Text.Text)
	}
	return post
}
