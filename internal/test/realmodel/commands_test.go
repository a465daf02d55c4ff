package realmodel_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// tryCommands runs the commands that a person would try a new model with.
func tryCommands(t *testing.T, server string) {
	home := t.TempDir()
	binary := filepath.Join(home, "andon")
	output(t, exec.CommandContext(t.Context(), "go", "build", "-o", binary, root+"/cmd/andon"))
	andon := func(t *testing.T, config string, args ...string) string {
		t.Helper()
		require.NoError(t, os.WriteFile(filepath.Join(home, "andon.yaml"), []byte(config), 0o600))
		cmd := exec.CommandContext(t.Context(), binary, append(args, "--config", "andon.yaml", "--model", model)...)
		// With none of the caller's keys, nothing but the local model can be reached.
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		printed := output(t, cmd)
		t.Log("\n" + printed)
		return printed
	}
	provider := fmt.Sprintf("providers: {llama: {api: openai-chat, baseUrl: %q, maxConcurrent: 1}}\n", server+"/v1")
	limited := provider + fmt.Sprintf("models: {%s: {maxInputTokens: %d, maxOutputTokens: %d}}\n", model, inputTokens, outputTokens)

	t.Run("doctor", func(t *testing.T) {
		require.Contains(t, andon(t, provider, "doctor"), fmt.Sprintf("warn  provider llama: %s has a context of %d tokens", model, contextTokens))
		require.Contains(t, andon(t, limited, "doctor"), "ok    provider llama")
	})
	t.Run("demo", func(t *testing.T) {
		require.Contains(t, andon(t, limited, "demo", "--once"), "paid once each")
	})
	// The model must answer, and no rate is required of it.
	evaluate := func(name string, args ...string) {
		t.Run(name, func(t *testing.T) {
			require.NotContains(t, andon(t, limited, append([]string{"eval", "--tag", "held-out", "--concurrency", "1", "--model", "always-ask"}, args...)...), "unavailable")
		})
	}
	evaluate("guardian", "--mode", "frozen")
	evaluate("ladder", "--mode", "live", "--role", "ladder", "--model", "rules")
	evaluate("executor", "--mode", "live", "--role", "executor")
}
