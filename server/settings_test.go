package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/llm"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

func TestSettingsAreReadAsABrowserWritesOrigins(t *testing.T) {
	t.Parallel()
	require.Equal(t, server.Settings{
		Models: llm.Config{
			Providers: map[string]llm.Provider{"local": {API: llm.OpenAIChat, BaseURL: "http://127.0.0.1:11434/v1", Timeout: 2 * time.Minute, MaxConcurrent: 8}},
			Models:    map[string]llm.Spec{"local/qwen3": {MaxInputTokens: 8000, MaxOutputTokens: 4096}},
		},
		ReadableEvidence: true, DefaultModel: "rules", PlannerAutonomy: domain.AutonomySuggest, PublicURL: "https://andon.example.com", FeedRetention: 7 * 24 * time.Hour,
		AllowedOrigins: []string{"https://ops.example.com", "http://localhost:5173"},
		Limits:         server.Limits{BodyBytes: 4096, QueryDepth: 20},
	}, Must(server.ReadSettings([]byte(`
providers: {local: {api: openai-chat, baseUrl: "http://127.0.0.1:11434/v1"}}
models: {local/qwen3: {maxInputTokens: 8000}}
readableEvidence: true
defaultModel: rules
plannerAutonomy: Suggest
publicUrl: https://andon.example.com/
allowedOrigins: ["https://OPS.example.com:443/", "http://localhost:5173"]
feedRetention: 7d
limits: {bodyBytes: 4096, queryDepth: 20}
`)))(t))
}

func TestEveryFaultInTheSettingsIsReportedWithItsPlace(t *testing.T) {
	t.Parallel()
	_, err := server.ReadSettings([]byte(`plannerAutonomy: always
publicUrl: andon.example.com
allowedOrigins:
  - "*"
  - https://*.example.com
  - https://ops.example.com/app
  - https://ops.example.com?app
  - https://me@ops.example.com
feedRetention: soon
limits:
  pageSize: 0
  queryDept: 3
`))
	require.True(t, fault.Is(err, fault.InvalidInput), err)
	var lines []int
	for _, found := range fault.As(err).Faults {
		lines = append(lines, found.Line)
	}
	require.Equal(t, []int{1, 2, 4, 5, 6, 7, 8, 9, 11, 12}, lines)
	require.Contains(t, fault.As(err).Faults[9].Message, "queryDepth")
}
