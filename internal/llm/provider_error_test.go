package llm_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
)

func TestAnErrorIsClassifiedAndNeverRetried(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		for _, c := range []struct {
			status int
			body   string
			class  llm.FailureClass
			says   string
		}{
			{401, `{"error":{"type":"invalid_request_error"}}`, llm.Misconfigured, "set ACME_KEY to a valid key"},
			{402, ``, llm.Misconfigured, "credit"},
			{403, `{}`, llm.Misconfigured, "may use this model"},
			{404, `{"error":"no such model"}`, llm.Misconfigured, "no such model; check the model's name"},
			{400, `{"error":{"code":"model_not_found"}}`, llm.Misconfigured, "check the model's name"},
			{429, `{"error":{"type":"insufficient_quota"}}`, llm.Misconfigured, "credit"},
			{429, `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`, llm.Misconfigured, "spending limits"},
			{400, `{"error":{"code":"context_length_exceeded"}}`, llm.Capability, "lower the model's maxInputTokens"},
			{400, `[{"error":{"code":400,"message":"Bad\nschema."}}]`, llm.Misconfigured, "HTTP 400: Bad schema.; check the account"},
			{422, `{"detail":[{"msg":"Extra inputs are not permitted"}]}`, llm.Misconfigured, "Extra inputs"},
			{400, `{"error":{"type":"invalid_request_error","message":"Your credit balance is too low."}}`, llm.Misconfigured, "credit and spending"},
			{400, `{"error":{"type":"invalid_request_error","message":"You have reached your API usage limits."}}`, llm.Misconfigured, "credit and spending"},
			{400, `[{"error":{"code":400,"status":"INVALID_ARGUMENT","details":[{"reason":"API_KEY_INVALID"}]}}]`, llm.Misconfigured, "set ACME_KEY"},
			{400, `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`, llm.Misconfigured, "set ACME_KEY"},
			{400, `{"error":{"code":"content_filter","param":"prompt"}}`, llm.Incomplete, "content filter stopped it"},
			{400, `{"error":{"innererror":{"code":"ResponsibleAIPolicyViolation"}}}`, llm.Incomplete, "content filter stopped it"},
			{400, `{"error":{"type":"invalid_request_error","message":"Blocked by content filtering."}}`, llm.Incomplete, "content filter stopped it"},
			{403, `{"error":{"code":403,"message":"Your input was flagged."}}`, llm.Incomplete, "content filter stopped it"},
			{400, `{"error":{"type":"invalid_request_error","message":"prompt is too long: 9 tokens > 8"}}`, llm.Capability, "maxInputTokens"},
			{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens. However, you requested 4996 tokens (900 in the messages, 4096 in the completion)."}`, llm.Misconfigured, "maxOutputTokens"},
			{400, `{"error":{"message":"This model's maximum context length is 4096 tokens. However, you requested 4096 output tokens and your prompt contains at least 1 input tokens"}}`, llm.Misconfigured, "maxOutputTokens"},
			{400, `{"error":{"message":"'max_tokens' or 'max_completion_tokens' is too large: 4096. This model's maximum context length is 4096 tokens"}}`, llm.Misconfigured, "maxOutputTokens"},
			{400, `{"error":{"code":400,"message":"Upstream","metadata":{"raw":"The maximum context length is 8."}}}`, llm.Capability, "maxInputTokens"},
			{429, `{"error":{"message":"Slow down, or enable billing."}}`, llm.Retryable, "Slow down"},
			{413, ``, llm.Capability, "maxInputTokens"},
			{408, ``, llm.Retryable, "HTTP 408"},
			{429, `{"error":{"code":429,"message":"Upstream","metadata":{"raw":"Slow down."}}}`, llm.Retryable, "Upstream: Slow down."},
			{502, strings.Repeat("<p>Bad gateway</p>", 1000), llm.Retryable, "Bad gateway"},
			{529, `{"error":{"type":"overloaded_error"}}`, llm.Retryable, "overloaded_error"},
			{200, `{"error":{"code":401,"message":"Who?"}}`, llm.Misconfigured, "Who?"},
			{200, `{"object":"error","code":400,"message":"The input is too long."}`, llm.Capability, "too long."},
			{200, `{"error":{"code":"400","message":"Odd."}}`, llm.Misconfigured, "Odd."},
			{200, `{"error":{"type":"invalid_request_error","message":"Odd."}}`, llm.Misconfigured, "Odd."},
			{200, `{"error":"Out of memory."}`, llm.Retryable, "Out of memory."},
		} {
			reply := f.ask(llmtest.Status(c.status, c.body).WithHeader("X-Should-Retry", "true"))
			requireFailure(t, reply, c.class, c.says)
			require.Equal(t, c.status != http.StatusOK, reply.Unbilled)
		}
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		reply := f.ask(llmtest.Status(http.StatusTemporaryRedirect, "").WithHeader("Location", "?again"))
		requireFailure(t, reply, llm.Misconfigured, "baseUrl")
	})
}

func TestProbe(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		probe := func() error { return f.catalog().Probe(t.Context(), "acme") }
		require.NoError(t, probe())
		require.Empty(t, f.Calls())
		require.ErrorContains(t, f.catalog().Probe(t.Context(), "other"), `add it under "providers"`)

		f.serve(func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
		})
		require.ErrorContains(t, probe(), "HTTP 401: Bearer [redacted]; set ACME_KEY")

		f.serve(func(http.ResponseWriter, *http.Request) {})
		require.ErrorContains(t, probe(), "check the provider's api and baseUrl")

		f.serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		require.ErrorContains(t, probe(), "check that it is running at 127.0.0.1")

		clear(f.env)
		require.ErrorContains(t, probe(), "has no key; set ACME_KEY")
	})
}
