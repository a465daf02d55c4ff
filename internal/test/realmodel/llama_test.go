package realmodel_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/procgroup"
	"github.com/andon/andon/internal/llm"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const (
	root = "../../.."
	// model is Andon's name for whatever is being served.
	model = "llama/model"

	contextTokens = 4096
	// outputTokens is room for any answer, and soon stops a small model that repeats itself.
	outputTokens = 200
	inputTokens  = contextTokens - outputTokens
)

// weights returns a model's GGUF file. One that is given by name is downloaded and converted, once.
func weights(t *testing.T, name string) string {
	t.Helper()
	if strings.HasSuffix(name, ".gguf") {
		return name
	}
	file := filepath.Join(root, "bin", "models", strings.ReplaceAll(name, "/", "--")+".Q8_0.gguf")
	if _, err := os.Stat(file); err == nil {
		return file
	}
	download := []string{"download", "--quiet", name}
	for _, kind := range []string{"safetensors", "json", "txt", "model", "jinja"} {
		download = append(download, "--include", "*."+kind)
	}
	folder := strings.TrimSpace(output(t, exec.CommandContext(t.Context(), "hf", download...)))
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o750))
	output(t, exec.CommandContext(t.Context(), "convert_hf_to_gguf.py", "--outtype", "q8_0", "--outfile", file+".part", folder))
	require.NoError(t, os.Rename(file+".part", file))
	return file
}

// output returns what a command prints. The command must succeed.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", cmd, stdout, &stderr)
	return string(stdout)
}

// serve runs llama-server until the test ends, and returns its address.
func serve(t *testing.T, weights string) string {
	t.Helper()
	cmd := exec.Command("llama-server", //nolint:noctx // The cleanup ends it.
		"--model", weights, "--host", "127.0.0.1", "--port", "0", "--offline", "--parallel", "1", "--ctx-size", strconv.Itoa(contextTokens),
		// The likeliest token is always taken, so that a run can be repeated.
		"--temp", "0", "--repeat-penalty", "1.1",
		// On a processor, these make it about three times as fast.
		"--flash-attn", "on", "--cache-type-k", "q8_0", "--cache-type-v", "q8_0", "--cache-ram", "512",
	)
	log := new(testenv.Log)
	cmd.Stdout, cmd.Stderr = log, log
	group := Must(procgroup.Start(cmd))(t)
	t.Cleanup(func() {
		group.Terminate(10 * time.Second)
		t.Logf("llama-server used %s of processor time.", (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Round(time.Second))
	})
	return log.Await(t, `server is listening on (http://\S+)\s`)
}

// configFor is the configuration that reaches the model at an address.
func configFor(address string) llm.Config {
	return llm.Config{
		Providers: map[string]llm.Provider{"llama": {API: llm.OpenAIChat, BaseURL: address + "/v1", MaxConcurrent: 1}},
		Models:    map[string]llm.Spec{model: {MaxInputTokens: inputTokens, MaxOutputTokens: outputTokens}},
	}
}
