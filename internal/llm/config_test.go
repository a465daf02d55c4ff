package llm_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/llm"
)

func readConfig(t *testing.T, source string) (llm.Config, error) {
	t.Helper()
	doc, err := document.Read("the configuration", []byte(source), 0)
	require.NoError(t, err)
	fields := doc.Root().Fields("providers", "models")
	config := llm.ReadConfig(fields.Get("providers"), fields.Get("models"))
	return config, doc.Err()
}

func TestReadConfig(t *testing.T) {
	t.Parallel()
	config, err := readConfig(t, `
providers:
  local: {api: openai-chat, baseUrl: "http://127.0.0.1:11434/v1"}
  claude: {api: anthropic, apiKeyEnv: CLAUDE_KEY, timeout: 5m, stream: true, maxConcurrent: 2}
models:
  openai/example: {maxInputTokens: 200000, pricePerMillion: {input: 1.25, cachedInput: 0.125, output: 10}}
  local/team/judge:7b: {maxOutputTokens: 512, pricePerMillion: {input: 1, output: 0}}
  claude/free:
`)
	require.NoError(t, err)
	require.Equal(t, llm.Config{
		Providers: map[string]llm.Provider{
			"local":  {API: llm.OpenAIChat, BaseURL: "http://127.0.0.1:11434/v1", Timeout: 2 * time.Minute, MaxConcurrent: 8},
			"claude": {API: llm.Anthropic, APIKeyEnv: "CLAUDE_KEY", Timeout: 5 * time.Minute, Stream: true, MaxConcurrent: 2},
		},
		Models: map[string]llm.Spec{
			"openai/example":      {MaxInputTokens: 200000, MaxOutputTokens: 4096, Price: &llm.Price{Input: 1.25e9, CachedInput: 0.125e9, Output: 10e9}},
			"local/team/judge:7b": {MaxInputTokens: 32000, MaxOutputTokens: 512, Price: &llm.Price{Input: 1e9, CachedInput: 1e9}},
			"claude/free":         {MaxInputTokens: 32000, MaxOutputTokens: 4096},
		},
	}, config)

	config, err = readConfig(t, "")
	require.NoError(t, err)
	require.Empty(t, config.Providers)
}

func TestEachMistakeInTheConfigIsOneFault(t *testing.T) {
	t.Parallel()
	for source, says := range map[string]string{
		`providers: [a]`:                                                "must be a mapping",
		`providers: {a: {}}`:                                            `"api" is required`,
		`providers: {a: {api: antropic}}`:                               `did you mean "anthropic"`,
		`providers: {a: {api: openai-chat}}`:                            `"baseUrl" is required`,
		`providers: {a.b: {api: anthropic}}`:                            "a provider's name",
		`providers: {openai: {baseUrl: "localhost:11434"}}`:             "http or https URL",
		`providers: {openai: {baseUrl: "http://h/?key=sk-secret"}}`:     "cannot have a query",
		`providers: {openai: {apiKeyEnv: sk-secret}}`:                   "not its value",
		`providers: {openai: {apiKey: sk-secret}}`:                      "apiKeyEnv",
		`providers: {openai: {timeout: 30}}`:                            "needs a unit",
		`providers: {openai: {maxConcurrent: 0}}`:                       "must be from 1",
		`models: {judge: {}}`:                                           "PROVIDER/MODEL",
		`models: {rules: {}}`:                                           "has no provider",
		`models: {other/judge: {}}`:                                     `no provider "other"`,
		`models: {openai/a: {maxInputTokens: -1}}`:                      "must be from 1",
		`models: {openai/a: {pricePerMillion: {input: 1}}}`:             `"output" is required`,
		`models: {openai/a: {pricePerMillion: {input: $1, output: 1}}}`: "must be a decimal",
	} {
		_, err := readConfig(t, source)
		require.ErrorContains(t, err, says, source)
		require.Len(t, fault.As(err).Faults, 1, source)
		require.NotContains(t, err.Error(), "sk-secret")
	}
}

func TestACatalogKnowsWhatCanBeCalled(t *testing.T) {
	t.Parallel()
	f := setup(t, llm.OpenAIChat, false)
	f.env["OPENAI_API_KEY"] = key
	catalog := f.catalog()
	require.Equal(t, []string{"acme", "openai"}, catalog.Providers())
	require.Equal(t, llm.Spec{MaxInputTokens: 32000, MaxOutputTokens: 4096}, catalog.Spec("acme/unlisted"))
	require.NoError(t, catalog.CheckModel(name))
	require.NoError(t, catalog.CheckModel("openai/judge"))
	require.ErrorContains(t, catalog.CheckModel("anthropic/judge"), "set ANTHROPIC_API_KEY")
	require.ErrorContains(t, catalog.CheckModel("opneai/judge"), "use one of: acme, anthropic, openai")
	require.ErrorContains(t, catalog.CheckModel("judge"), "PROVIDER/MODEL")

	f.env["ACME_KEY"] = key + "\nsecond line"
	require.ErrorContains(t, f.catalog().CheckModel(name), "set ACME_KEY to the key alone")
}
