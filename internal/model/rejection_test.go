package model_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/model"
	"github.com/andon/andon/internal/model/modeltest"
)

func TestAnErrorIsClassifiedAndNeverRetried(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		for _, c := range []struct {
			status int
			body   string
			class  model.FailureClass
			says   string
		}{
			{401, `{"error":{"type":"invalid_request_error"}}`, model.Misconfigured, "set ACME_KEY to a valid key"},
			{402, ``, model.Misconfigured, "credit"},
			{403, `{}`, model.Misconfigured, "may use this model"},
			{404, `{"error":"no such model"}`, model.Misconfigured, "no such model; check the model's name"},
			{400, `{"error":{"code":"model_not_found"}}`, model.Misconfigured, "check the model's name"},
			{429, `{"error":{"type":"insufficient_quota"}}`, model.Misconfigured, "credit"},
			{429, `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`, model.Misconfigured, "spending limits"},
			{400, `{"error":{"code":"context_length_exceeded"}}`, model.Capability, "lower the model's maxInputTokens"},
			{400, `[{"error":{"code":400,"message":"Bad\nschema."}}]`, model.Capability, "HTTP 400: Bad schema."},
			{413, ``, model.Capability, "maxInputTokens"},
			{408, ``, model.Retryable, "HTTP 408"},
			{429, `{"error":{"code":429,"message":"Upstream","metadata":{"raw":"Slow down."}}}`, model.Retryable, "Upstream: Slow down."},
			{502, strings.Repeat("<p>Bad gateway</p>", 1000), model.Retryable, "Bad gateway"},
			{529, `{"error":{"type":"overloaded_error"}}`, model.Retryable, "overloaded_error"},
			{200, `{"error":{"code":401,"message":"Who?"}}`, model.Misconfigured, "Who?"},
			{200, `{"object":"error","code":400,"message":"Too long."}`, model.Capability, "Too long."},
			{200, `{"error":"Out of memory."}`, model.Retryable, "Out of memory."},
		} {
			reply := f.ask(modeltest.Status(c.status, c.body).WithHeader("X-Should-Retry", "true"))
			requireFailure(t, reply, c.class, c.says)
			require.Equal(t, c.status != http.StatusOK, reply.Unbilled)
		}
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		reply := f.ask(modeltest.Status(http.StatusTemporaryRedirect, "").WithHeader("Location", "?again"))
		requireFailure(t, reply, model.Misconfigured, "baseUrl")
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
