//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
)

const providerKey = "sk-test-0123456789abcdef"

// withProvider returns a user whose andon.yaml names the provider "local", and who has no key but its own.
func withProvider(t *testing.T, baseURL string) user {
	t.Helper()
	u := newUser(t)
	u.env = []string{"OPENAI_API_KEY=", "ANTHROPIC_API_KEY=", "LOCAL_KEY=" + providerKey}
	config := fmt.Sprintf("providers:\n  local: {api: openai-chat, baseUrl: %q, apiKeyEnv: LOCAL_KEY}\n", baseURL)
	require.NoError(t, os.WriteFile(filepath.Join(u.dir, "andon.yaml"), []byte(config), 0o600))
	return u
}

// fail returns the output of a command that must exit 1.
func (u user) fail(args ...string) string {
	u.t.Helper()
	p := u.start(args...)
	require.EqualError(u.t, p.Wait(), "exit status 1", p.log)
	return p.log.String()
}

func TestDoctorTellsAMissingASoundAndADamagedStoreApart(t *testing.T) {
	t.Parallel()
	provider := llmtest.Start(t, llm.OpenAIChat)
	u := withProvider(t, provider.Provider().BaseURL)
	require.Regexp(t, `ok +store: there is no .* yet`, u.run("doctor"))
	require.Regexp(t, `FAIL +guarantees: .*no server has set it up yet`, u.fail("doctor", "--deep"))
	requireEmpty(t, u.home)

	server := u.start("serve", "--listen", "127.0.0.1:0")
	server.log.Await(t, listening)
	report := u.run("doctor", "--config", "andon.yaml", "--model", "local/test")
	require.Regexp(t, `ok +store: .* is sound`, report)
	require.Regexp(t, `ok +provider local`, report)
	require.Empty(t, provider.Calls())
	server.interrupt(t)

	require.NoError(t, os.WriteFile(filepath.Join(u.dir, "andon.db"), []byte("This is not a database, whatever its name says."), 0o600))
	require.Regexp(t, `FAIL +store: .*restore it from a backup`, u.fail("doctor", "--data", u.dir))
}

func TestDoctorReportsEveryFailureAndNoSecret(t *testing.T) {
	t.Parallel()
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error": {"code": "invalid_api_key", "message": "Incorrect API key: %s"}}`, providerKey)
	}))
	t.Cleanup(refusing.Close)
	u := withProvider(t, refusing.URL+"/v1")
	redis := "unix://:hunter2@" + filepath.Join(u.dir, "redis.sock")

	report := u.fail("doctor", "--config", "andon.yaml", "--redis-url", redis, "--model", "nowhere/test")
	require.Regexp(t, `(?m)^ok +store`, report)
	require.Regexp(t, `(?m)^FAIL +redis: `, report)
	require.Regexp(t, `(?m)^FAIL +default model: there is no provider "nowhere"`, report)
	require.Regexp(t, `(?m)^FAIL +provider local: .*LOCAL_KEY`, report)
	require.NotContains(t, report, providerKey)
	require.NotContains(t, report, "hunter2")
	require.Contains(t, u.fail("doctor", "--config", "andon.yaml", "--json"), `{"subject":"provider local","ok":false,`)
}
