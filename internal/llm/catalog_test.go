package llm

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// callThrough replaces the network, so that a vendor's URL is never reached.
func callThrough(t *testing.T, transport transportFunc, name string, providers map[string]Provider) Reply {
	t.Helper()
	catalog := NewCatalog(Config{Providers: providers}, func(variable string) string { return "from-" + variable })
	catalog.endpoints[name].client = &http.Client{Transport: transport}
	return catalog.Call(t.Context(), Request{Model: name + "/judge", Messages: []Message{{Role: User, Text: "?"}}, SchemaName: "s", Schema: json.RawMessage("{}")})
}

func TestEachVendorGetsItsOwnKeyAndFields(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name                string
		providers           map[string]Provider
		url, key, has, lack string
	}{
		{"openai", nil, openAIURL + "/responses", "OPENAI_API_KEY", "max_output_tokens", "max_tokens"},
		{"anthropic", nil, anthropicURL + "/v1/messages", "ANTHROPIC_API_KEY", "max_tokens", "temperature"},
		{"openai", map[string]Provider{"openai": {API: OpenAIChat}}, openAIURL + "/chat/completions", "OPENAI_API_KEY", "max_completion_tokens", "max_tokens"},
		{"claude", map[string]Provider{"claude": {API: Anthropic, APIKeyEnv: "MINE"}}, anthropicURL + "/v1/messages", "MINE", "max_tokens", "temperature"},
		{
			"openai", map[string]Provider{"openai": {API: OpenAIChat, BaseURL: "https://proxy.example/v1/", APIKeyEnv: "OPENAI_API_KEY"}},
			"https://proxy.example/v1/chat/completions", "OPENAI_API_KEY", "max_tokens", "provider",
		},
		{
			"router", map[string]Provider{"router": {API: OpenAIChat, BaseURL: "https://openrouter.ai/api/v1", APIKeyEnv: "MINE"}},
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
		require.Equal(t, Retryable, reply.Failure.Class)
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
