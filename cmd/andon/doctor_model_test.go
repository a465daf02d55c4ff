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
)

func TestDoctorWarnsOfLimitsThatDoNotFitAModelsContext(t *testing.T) {
	t.Parallel()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"object": "list", "data": [{"id": "small", "meta": {"n_ctx": 4096}}]}`)
	}))
	t.Cleanup(provider.Close)
	u := withProvider(t, provider.URL+"/v1")
	require.Contains(t, u.run("doctor", "--config", "andon.yaml", "--model", "local/small"),
		"warn  provider local: local/small has a context of 4096 tokens, and its maxInputTokens and maxOutputTokens are 32000 and 4096")

	config, err := os.ReadFile(filepath.Join(u.dir, "andon.yaml"))
	require.NoError(t, err)
	config = append(config, "models: {local/small: {maxInputTokens: 3096, maxOutputTokens: 1000}}\n"...)
	require.NoError(t, os.WriteFile(filepath.Join(u.dir, "andon.yaml"), config, 0o600))
	require.Contains(t, u.run("doctor", "--config", "andon.yaml", "--model", "local/small"), "ok    provider local")
}
