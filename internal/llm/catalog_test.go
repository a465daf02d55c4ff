package llm_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/sdk"
)

// callThrough replaces the network, so that a vendor's URL is never reached.
func callThrough(t *testing.T, transport llm.Transport, name string, providers map[string]llm.Provider) llm.Reply {
	t.Helper()
	catalog := llm.NewCatalog(llm.Config{Providers: providers}, sdk.Official{}, func(variable string) string { return "from-" + variable })
	catalog.SetTransport(name, transport)
	return catalog.Call(t.Context(), llm.Request{Model: name + "/judge", Messages: []llm.Message{{Role: llm.User, Text: "?"}}, SchemaName: "s", Schema: json.RawMessage("{}")})
}

func TestEachVendorGetsItsOwnKeyAndFields(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name                string
		providers           map[string]llm.Provider
		url, key, has, lack string
	}{
		{"openai", nil, llm.OpenAIURL + "/responses", "OPENAI_API_KEY", "max_output_tokens", "max_tokens"},
		{"anthropic", nil, llm.AnthropicURL + "/v1/messages", "ANTHROPIC_API_KEY", "max_tokens", "temperature"},
		{"openai", map[string]llm.Provider{"openai": {API: llm.OpenAIChat}}, llm.OpenAIURL + "/chat/completions", "OPENAI_API_KEY", "max_completion_tokens", "max_tokens"},
		{"claude", map[string]llm.Provider{"claude": {API: llm.Anthropic, APIKeyEnv: "MINE"}}, llm.AnthropicURL + "/v1/messages", "MINE", "max_tokens", "temperature"},
		{
			"openai", map[string]llm.Provider{"openai": {API: llm.OpenAIChat, BaseURL: "https://proxy.example/v1/", APIKeyEnv: "OPENAI_API_KEY"}},
			"https://proxy.example/v1/chat/completions", "OPENAI_API_KEY", "max_tokens", "provider",
		},
		{
			"azure", map[string]llm.Provider{"azure": {API: llm.OpenAIChat, BaseURL: "https://acme.services.ai.azure.com/openai/v1", APIKeyEnv: "MINE"}},
			"https://acme.services.ai.azure.com/openai/v1/chat/completions", "MINE", "max_completion_tokens", "max_tokens",
		},
		{
			"router", map[string]llm.Provider{"router": {API: llm.OpenAIChat, BaseURL: "https://openrouter.ai/api/v1", APIKeyEnv: "MINE"}},
			"https://openrouter.ai/api/v1/chat/completions", "MINE", "provider.require_parameters", "max_completion_tokens",
		},
	} {
		var sent *http.Request
		var body []byte
		reply := callThrough(t, func(request *http.Request) (*http.Response, error) {
			sent = request
			body, _ = io.ReadAll(request.Body)
			return nil, errors.New("connection refused")
		}, c.name, c.providers)
		require.Equal(t, llm.Retryable, reply.Failure.Class)
		require.True(t, reply.Unbilled)
		require.Equal(t, c.url, sent.URL.String())
		require.Equal(t, "Bearer from-"+c.key, sent.Header.Get("Authorization"))
		require.True(t, gjson.GetBytes(body, c.has).Exists(), "%s", body)
		require.False(t, gjson.GetBytes(body, c.lack).Exists(), "%s", body)
	}
}

func TestAPanicIsAFailure(t *testing.T) {
	t.Parallel()
	reply := callThrough(t, func(request *http.Request) (*http.Response, error) {
		panic(request.Header.Get("Authorization"))
	}, "openai", nil)
	require.EqualError(t, reply.Failure, `the provider "openai" could not be called: Bearer [redacted]`)
}
