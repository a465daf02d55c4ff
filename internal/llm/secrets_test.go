package llm_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/llm/sdk"
)

func TestAnEchoedKeyIsHidden(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		escaped := strings.Replace(key, "/", `\/`, 1)
		for _, echo := range []llmtest.Answer{
			llmtest.Output("<think>" + key + "</think>" + key),
			llmtest.Output(`{"reason":"` + escaped + `"}`),
			llmtest.Refusal(key),
			llmtest.Status(401, `{"error":{"message":"Wrong key `+escaped+`"}}`),
			llmtest.Status(500, `{"headers":"`+escaped+`"}`),
			llmtest.Status(500, strings.Repeat("x", 785)+key),
			llmtest.Raw("text/html", key),
			whole(`{"id":"` + key + `","model":"` + key + `"}`),
		} {
			reply := f.ask(echo)
			all := fmt.Sprintf("%#v %#v", reply, reply.Failure)
			require.Contains(t, all, "[redacted]")
			require.NotContains(t, all, "sk-test")
		}
	})
}

func TestAPlaceholderKeyDoesNotDamageAnAnswer(t *testing.T) {
	t.Parallel()
	f := setup(t, llm.OpenAIChat, false)
	f.env["ACME_KEY"] = "none"
	require.Equal(t, "none is left", f.ask(llmtest.Output("none is left")).Text)
}

func TestAPasswordInTheURLIsSentAndHidden(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		f.provider.APIKeyEnv = ""
		f.provider.BaseURL = strings.Replace(f.provider.BaseURL, "://", "://ann:s3cret@", 1)
		basic := base64.StdEncoding.EncodeToString([]byte("ann:s3cret"))
		requireFailure(t, f.ask(llmtest.Status(500, "s3cret "+basic)), llm.Retryable, ": [redacted] [redacted]")
		require.Equal(t, "Basic "+basic, f.Calls()[0].Header.Get("Authorization"))

		f.provider.BaseURL += "/%zz"
		require.NotContains(t, f.catalog().CheckModel(name).Error(), "s3cret")
	})
}

func TestTheEnvironmentReachesNoRequest(t *testing.T) {
	for variable := range strings.FieldsSeq(`OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID
		ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_PROFILE ANTHROPIC_WORKSPACE_ID`) {
		t.Setenv(variable, "ambient")
	}
	elsewhere := llmtest.Start(t, llm.OpenAIChat)
	for _, vendor := range []string{"OPENAI", "ANTHROPIC"} {
		t.Setenv(vendor+"_CUSTOM_HEADERS", "X-Extra: ambient")
		t.Setenv(vendor+"_BASE_URL", elsewhere.Provider().BaseURL)
	}
	eachFormat(t, func(t *testing.T, f *fixture) {
		f.provider.APIKeyEnv = ""
		f.Always(func(llmtest.Call) llmtest.Answer { return llmtest.Output(answer) })
		// A built-in name brings its key only to the built-in URL.
		for _, provider := range []string{"acme", "openai", "anthropic"} {
			asked := request()
			asked.Model = provider + "/judge"
			catalog := llm.NewCatalog(llm.Config{Providers: map[string]llm.Provider{provider: f.provider}}, sdk.Official{}, os.Getenv)
			require.Nil(t, catalog.Call(t.Context(), asked).Failure)
		}
		require.Len(t, f.Calls(), 3)
		for _, call := range f.Calls() {
			require.NotContains(t, call.Header, "Authorization")
			require.NotContains(t, fmt.Sprint(call.Header, string(call.Body)), "ambient")
		}
	})
}
