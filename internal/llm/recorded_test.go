package llm_test

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
)

// The folder in ANDON_RECORDED_REPLIES lists its replies in index.tsv. The recordings are not in this repository.
func TestRecordedRepliesAreReadAsTheirIndexSays(t *testing.T) {
	t.Parallel()
	folder := os.Getenv("ANDON_RECORDED_REPLIES")
	if folder == "" {
		t.Skip("ANDON_RECORDED_REPLIES names no folder of recorded replies")
	}
	read := func(file string) string {
		content, err := os.ReadFile(filepath.Join(folder, file))
		require.NoError(t, err)
		return string(content)
	}
	index := csv.NewReader(strings.NewReader(read("index.tsv")))
	index.Comma = '\t'
	rows, err := index.ReadAll()
	require.NoError(t, err)
	require.Greater(t, len(rows), 1)

	apis := map[string]llm.API{"openai-responses": llm.OpenAIResponses, "openai-chat": llm.OpenAIChat, "anthropic-messages": llm.Anthropic}
	classes := map[string]llm.FailureClass{
		"failure: incomplete": llm.Incomplete, "failure: configuration": llm.Misconfigured,
		"failure: retryable": llm.Retryable, "failure: not retryable": llm.Capability,
	}
	for _, row := range rows[1:] {
		// A column may end in a remark in brackets.
		column := func(heading string) string {
			value, _, _ := strings.Cut(row[slices.Index(rows[0], heading)], " (")
			return value
		}
		body := read(column("file"))
		t.Run(column("file"), func(t *testing.T) {
			t.Parallel()
			status, err := strconv.Atoi(column("HTTP status"))
			require.NoError(t, err)
			sent, streamed := llmtest.Status(status, body), column("streamed?") == "yes"
			if streamed {
				sent = sent.WithHeader("Content-Type", "text/event-stream")
			}
			reply := setup(t, apis[column("API")], streamed).ask(sent)

			want := column("expected normalisation")
			if class, failed := classes[want]; failed {
				requireFailure(t, reply, class, "acme")
				return
			}
			require.EqualValues(t, want, reply.Kind, "%v", reply.Failure)
			require.NotEmpty(t, reply.Text)
			require.Equal(t, reply.Kind == llm.Output, json.Valid([]byte(reply.Text)))
			require.NotEmpty(t, reply.ResponseID)
			require.Positive(t, *reply.Usage.InputTokens)
			require.Positive(t, *reply.Usage.OutputTokens)
		})
	}
}
