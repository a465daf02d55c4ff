package model_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/model"
	"github.com/andon/andon/internal/model/modeltest"
)

func TestARequestArrivesAsItWasAsked(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		asked := request()
		asked.Messages = append(asked.Messages, model.Message{Role: model.Assistant, Text: `{"oops`}, model.Message{Role: model.User, Text: "Again, é <b>."})
		asked.MaxOutputTokens = 64000
		f.Reply(modeltest.Output(answer))
		require.Nil(t, f.catalog().Call(t.Context(), asked).Failure)

		call := f.Calls()[0]
		require.Equal(t, "team/judge:7b", call.Model)
		require.Equal(t, asked.System, call.System)
		require.Equal(t, asked.Messages, call.Messages)
		require.Equal(t, asked.Schema, call.Schema)
		require.Equal(t, 64000, call.MaxOutputTokens)
		require.Equal(t, f.provider.Stream, call.Stream)
		require.Equal(t, "Bearer "+key, call.Header.Get("Authorization"))
		for path, want := range map[model.API]map[string]string{
			model.OpenAIResponses: {"store": "false", "text.format.type": "json_schema", "text.format.strict": "true", "text.format.name": "decision"},
			model.OpenAIChat:      {"response_format.type": "json_schema", "response_format.json_schema.strict": "true", "response_format.json_schema.name": "decision"},
			model.Anthropic:       {"output_config.format.type": "json_schema"},
		}[f.provider.API] {
			require.Equal(t, want, gjson.GetBytes(call.Body, path).String(), path)
		}
		require.Equal(t, f.provider.API == model.OpenAIChat && call.Stream, gjson.GetBytes(call.Body, "stream_options.include_usage").Bool())
	})
}

func TestAnOutputComesWithItsRecord(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		f.spec.Price = &model.Price{Input: 1e9, CachedInput: 1e8, Output: 10e9}
		reply := f.ask(modeltest.Output(answer))
		require.Positive(t, reply.Latency)
		require.Equal(t, model.Reply{
			Kind: model.Output, Text: answer, ResponseID: modeltest.ResponseID, Latency: reply.Latency,
			Settings: model.Settings{API: f.provider.API, Model: "team/judge:7b", Stream: f.provider.Stream, MaxOutputTokens: 4096},
			Usage:    domain.Usage{InputTokens: new(int64(100)), OutputTokens: new(int64(20)), Cost: new(domain.Money(300_000))},
		}, reply)
	})
}

func TestOnlyAnExplicitFieldMakesARefusal(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		const words = "I cannot help with that."
		refusal := f.ask(modeltest.Refusal(words))
		require.Equal(t, model.Refusal, refusal.Kind)
		require.Equal(t, words, refusal.Text)
		require.EqualValues(t, 20, *refusal.Usage.OutputTokens)
		require.Equal(t, model.Output, f.ask(modeltest.Output(words)).Kind)
	})
}

func TestAnUnfinishedReplyFailsEvenWithValidJSON(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		for _, text := range []string{answer, `{"action":"RE`} {
			cut := f.ask(modeltest.Cut(text))
			requireFailure(t, cut, model.Incomplete, "finished")
			require.Nil(t, cut.Usage.OutputTokens)
			require.False(t, cut.Unbilled)
		}
		truncated := f.ask(modeltest.Truncated(answer))
		requireFailure(t, truncated, model.Incomplete, "raise the model's maxOutputTokens")
		require.EqualValues(t, 20, *truncated.Usage.OutputTokens)
	})
}

func TestOnlyTheFinalAnswerIsKept(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		const quoting = "{\"reason\":\"saw <think>a</think> and ```b```\"}"
		const twoFences = "```\n1\n```\nor\n```\n2\n```"
		for sent, want := range map[string]struct{ text, reasoning string }{
			`{"action":"RE`:                       {text: `{"action":"RE`},
			"":                                    {},
			"```json\n" + answer + "\n```\n":      {text: answer},
			"<think>Hm {}</think>\n" + answer:     {answer, "Hm {}"},
			"Hm.</think>```\n" + answer + "\n```": {answer, "Hm."},
			quoting:                               {text: quoting},
			twoFences:                             {text: twoFences},
			"a\x00b":                              {text: "a\uFFFDb"},
		} {
			reply := f.ask(modeltest.Output(sent))
			require.Equal(t, model.Output, reply.Kind, sent)
			require.Equal(t, want.text, reply.Text)
			require.Equal(t, want.reasoning, reply.Reasoning)
		}
		requireFailure(t, f.ask(modeltest.Output("<think>Perhaps "+answer)), model.Incomplete, "<think>")
	})
}

func TestJunkFails(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		for _, junk := range []modeltest.Answer{
			modeltest.Raw("text/html", "<h1>Sign in</h1>"), modeltest.Raw("text/event-stream", ""), modeltest.Status(http.StatusNoContent, ""),
			whole(""), whole("null"), whole("[]"), whole("{}"), whole("\xff\x00"), whole(strings.Repeat("[", 100_000)),
			whole(`{"status":"completed","output":7,"choices":7,"stop_reason":"end_turn","content":7}`), events("{oops"),
		} {
			reply := f.ask(junk)
			requireFailure(t, reply, model.Retryable, "not a reply of its API")
			require.False(t, reply.Unbilled)
		}
	})
}

func TestAHugeReplyIsNotRead(t *testing.T) {
	t.Parallel()
	huge := strings.Repeat("x", 9<<20)
	f := setup(t, model.OpenAIChat, false)
	requireFailure(t, f.ask(whole(huge)), model.Incomplete, "more than 8 MiB")
	requireFailure(t, f.ask(events(huge)), model.Incomplete, "more than 8 MiB")
	requireFailure(t, f.ask(modeltest.Status(500, huge)), model.Retryable, "HTTP 500")
	require.Less(t, len(f.ask(modeltest.Refusal(huge[:1<<16])).Text), 5000)
}

func TestSilenceEndsAtTheTimeout(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		f.provider.Timeout = 20 * time.Millisecond
		f.Reply(modeltest.Silence())
		requireFailure(t, f.catalog().Call(t.Context(), request()), model.Retryable, "did not finish within 20ms")
	})
}

// serve points the fixture at a server that can misbehave in the middle of a body.
func (f *fixture) serve(handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	f.t.Cleanup(server.Close)
	f.provider.BaseURL = server.URL
}

func TestAReplyThatStallsOrDropsFails(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		f.serve(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") })
		requireFailure(t, f.catalog().Call(t.Context(), request()), model.Incomplete, "unexpected EOF")

		done := make(chan struct{})
		defer close(done)
		f.serve(func(w http.ResponseWriter, _ *http.Request) {
			_ = http.NewResponseController(w).Flush()
			<-done
		})
		f.provider.Timeout = 50 * time.Millisecond
		requireFailure(t, f.catalog().Call(t.Context(), request()), model.Retryable, "did not finish within")
	})
}

func TestACancelledCallMayHaveBeenBilled(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		gate := modeltest.NewGate()
		f.Reply(modeltest.Output(answer).Held(gate))
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-gate.Arrived()
			cancel()
		}()
		reply := f.catalog().Call(ctx, request())
		requireFailure(t, reply, model.Retryable, "cancelled")
		require.False(t, reply.Unbilled)
	})
}

func TestACallThatSendsNothingIsUnbilled(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		check := func(asked model.Request, class model.FailureClass, says string) {
			reply := f.catalog().Call(t.Context(), asked)
			requireFailure(t, reply, class, says)
			require.True(t, reply.Unbilled)
		}
		check(model.Request{Model: "other/judge"}, model.Misconfigured, `no provider "other"`)
		check(model.Request{Model: name}, model.Capability, "must end with a message from the user")
		check(model.Request{Model: name, Messages: request().Messages}, model.Capability, "schema")

		f.provider.BaseURL = strings.Replace(f.provider.BaseURL, "http:", "https:", 1)
		check(request(), model.Misconfigured, "baseUrl")

		clear(f.env)
		check(request(), model.Misconfigured, "set ACME_KEY")
		require.Empty(t, f.Calls())
	})
}

func TestAnEmptyAnswerIsNotShownBackToAnthropic(t *testing.T) {
	t.Parallel()
	f := setup(t, model.Anthropic, false)
	f.provider.BaseURL += "/v1/"
	f.Reply(modeltest.Output(answer))
	asked, again := request(), model.Message{Role: model.User, Text: "Again."}
	asked.Messages = append(asked.Messages, model.Message{Role: model.Assistant}, again)
	require.Nil(t, f.catalog().Call(t.Context(), asked).Failure)
	require.Equal(t, append(request().Messages, again), f.Calls()[0].Messages)
}
