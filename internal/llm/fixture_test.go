package llm_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/llm/sdk"
)

const (
	key    = "sk-test/0123456789abcdef"
	name   = "acme/team/judge:7b"
	answer = `{"action":"RETRY"}`
	// schema has its keys out of alphabetical order, to show that the order is kept.
	schema = `{"type":"object","properties":{"reason":{"type":"string"},"action":{"type":"string"}},"additionalProperties":false}`
)

// fixture is the provider "acme", whose key is in ACME_KEY.
type fixture struct {
	*llmtest.Server
	t        *testing.T
	provider llm.Provider
	spec     llm.Spec
	env      map[string]string
}

func setup(t *testing.T, api llm.API, stream bool) *fixture {
	t.Helper()
	f := &fixture{Server: llmtest.Start(t, api), t: t, env: map[string]string{"ACME_KEY": key}}
	f.provider = f.Provider()
	f.provider.Stream, f.provider.APIKeyEnv = stream, "ACME_KEY"
	return f
}

func eachFormat(t *testing.T, test func(t *testing.T, f *fixture)) {
	t.Helper()
	for _, api := range llmtest.APIs {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s stream=%t", api, stream), func(t *testing.T) { test(t, setup(t, api, stream)) })
		}
	}
}

func (f *fixture) catalog() *llm.Catalog {
	config := llm.Config{Providers: map[string]llm.Provider{"acme": f.provider}, Models: map[string]llm.Spec{name: f.spec}}
	return llm.NewCatalog(config, sdk.Official{}, func(variable string) string { return f.env[variable] })
}

func request() llm.Request {
	return llm.Request{
		Model: name, System: "Choose.", SchemaName: "decision", Schema: json.RawMessage(schema),
		Messages: []llm.Message{{Role: llm.User, Text: "A card is stuck."}},
	}
}

// ask makes one call, and requires that it was one request.
func (f *fixture) ask(a llmtest.Answer) llm.Reply {
	f.t.Helper()
	before := len(f.Calls())
	f.Reply(a)
	reply := f.catalog().Call(f.t.Context(), request())
	require.Len(f.t, f.Calls(), before+1, "%v", reply.Failure)
	return reply
}

func requireFailure(t *testing.T, reply llm.Reply, class llm.FailureClass, says string) {
	t.Helper()
	require.Equal(t, llm.Failed, reply.Kind, reply.Text)
	require.Equal(t, class, reply.Failure.Class, reply.Failure.Message)
	require.Contains(t, reply.Failure.Message, says)
	require.Less(t, len(reply.Failure.Message), 1200)
	require.Empty(t, reply.Text)
}

func whole(body string) llmtest.Answer { return llmtest.Raw("application/json", body) }

func events(data ...string) llmtest.Answer {
	return llmtest.Raw("text/event-stream", "data: "+strings.Join(data, "\n\ndata: ")+"\n\n")
}
