package llm_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
)

func TestARequestArrivesAsItWasAsked(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		asked := request()
		asked.Messages = append(asked.Messages, llm.Message{Role: llm.Assistant, Text: `{"oops`}, llm.Message{Role: llm.User, Text: "Again, é <b>."})
		asked.MaxOutputTokens = 64000
		f.Reply(llmtest.Output(answer))
		require.Nil(t, f.catalog().Call(t.Context(), asked).Failure)

		call := f.Calls()[0]
		require.Equal(t, "team/judge:7b", call.Model)
		require.Equal(t, asked.System, call.System)
		require.Equal(t, asked.Messages, call.Messages)
		require.Equal(t, asked.Schema, call.Schema)
		require.Equal(t, 64000, call.MaxOutputTokens)
		require.Equal(t, f.provider.Stream, call.Stream)
		require.Equal(t, "Bearer "+key, call.Header.Get("Authorization"))
		for path, want := range map[llm.API]map[string]string{
			llm.OpenAIResponses: {"store": "false", "text.format.type": "json_schema", "text.format.strict": "true", "text.format.name": "decision"},
			llm.OpenAIChat:      {"response_format.type": "json_schema", "response_format.json_schema.strict": "true", "response_format.json_schema.name": "decision"},
			llm.Anthropic:       {"output_config.format.type": "json_schema"},
		}[f.provider.API] {
			require.Equal(t, want, gjson.GetBytes(call.Body, path).String(), path)
		}
		require.Equal(t, f.provider.API == llm.OpenAIChat && call.Stream, gjson.GetBytes(call.Body, "stream_options.include_usage").Bool())
	})
}

func TestAnOutputComesWithItsRecord(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		f.spec.Price = &llm.Price{Input: 1e9, CachedInput: 1e8, Output: 10e9}
		reply := f.ask(llmtest.Output(answer))
		require.Positive(t, reply.Latency)
		require.Equal(t, llm.Reply{
			Kind: llm.Output, Text: answer, ResponseID: llmtest.ResponseID, Latency: reply.Latency,
			Settings: llm.Settings{API: f.provider.API, Model: "team/judge:7b", Stream: f.provider.Stream, MaxOutputTokens: 4096},
			Usage:    domain.Usage{InputTokens: new(int64(100)), OutputTokens: new(int64(20)), Cost: new(domain.Money(300_000))},
		}, reply)
	})
}

func TestOnlyAnExplicitFieldMakesARefusal(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		const words = "I cannot help with that."
		refusal := f.ask(llmtest.Refusal(words))
		require.Equal(t, llm.Refusal, refusal.Kind)
		require.Equal(t, words, refusal.Text)
		require.EqualValues(t, 20, *refusal.Usage.OutputTokens)
		require.Equal(t, llm.Output, f.ask(llmtest.Output(words)).Kind)
	})
}

func TestAnUnfinishedReplyFailsEvenWithValidJSON(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		for _, text := range []string{answer, `{"action":"RE`} {
			cut := f.ask(llmtest.Cut(text))
			requireFailure(t, cut, llm.Incomplete, "finished")
			require.Nil(t, cut.Usage.OutputTokens)
			require.False(t, cut.Unbilled)
		}
		truncated := f.ask(llmtest.Truncated(answer))
		requireFailure(t, truncated, llm.Incomplete, "raise the model's maxOutputTokens")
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
			reply := f.ask(llmtest.Output(sent))
			require.Equal(t, llm.Output, reply.Kind, sent)
			require.Equal(t, want.text, reply.Text)
			require.Equal(t, want.reasoning, reply.Reasoning)
		}
		requireFailure(t, f.ask(llmtest.Output("<think>Perhaps "+answer)), llm.Incomplete, "<think>")
	})
}

func TestJunkFails(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		for _, junk := range []llmtest.Answer{
			llmtest.Raw("text/html", "<h1>Sign in</h1>"), llmtest.Raw("text/event-stream", ""), llmtest.Status(http.StatusNoContent, ""),
			whole(""), whole("null"), whole("[]"), whole("{}"), whole("\xff\x00"), whole(strings.Repeat("[", 100_000)),
			whole(`{"status":"completed","output":7,"choices":7,"stop_reason":"end_turn","content":7}`), events("{oops"),
		} {
			reply := f.ask(junk)
			requireFailure(t, reply, llm.Retryable, "not a reply of its API")
			require.False(t, reply.Unbilled)
		}
	})
}

func TestAHugeReplyIsNotRead(t *testing.T) {
	t.Parallel()
	huge := strings.Repeat("x", 9<<20)
	f := setup(t, llm.OpenAIChat, false)
	requireFailure(t, f.ask(whole(huge)), llm.Incomplete, "more than 8 MiB")
	requireFailure(t, f.ask(events(huge)), llm.Incomplete, "more than 8 MiB")
	requireFailure(t, f.ask(llmtest.Status(500, huge)), llm.Retryable, "HTTP 500")
	require.Less(t, len(f.ask(llmtest.Refusal(huge[:1<<16])).Text), 5000)
}

func TestSilenceEndsAtTheTimeout(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		f.provider.Timeout = 20 * time.Millisecond
		f.Reply(llmtest.Silence())
		requireFailure(t, f.catalog().Call(t.Context(), request()), llm.Retryable, "did not finish within 20ms")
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
		requireFailure(t, f.catalog().Call(t.Context(), request()), llm.Incomplete, "unexpected EOF")

		done := make(chan struct{})
		defer close(done)
		f.serve(func(w http.ResponseWriter, _ *http.Request) {
			_ = http.NewResponseController(w).Flush()
			<-done
		})
		f.provider.Timeout = 50 * time.Millisecond
		requireFailure(t, f.catalog().Call(t.Context(), request()), llm.Retryable, "did not finish within")
	})
}

func TestACancelledCallMayHaveBeenBilled(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		barrier := llmtest.NewBarrier()
		f.Reply(llmtest.Output(answer).Held(barrier))
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-barrier.Arrived()
			cancel()
		}()
		reply := f.catalog().Call(ctx, request())
		requireFailure(t, reply, llm.Retryable, "cancelled")
		require.False(t, reply.Unbilled)
	})
}

func TestACallThatSendsNothingIsUnbilled(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		check := func(asked llm.Request, class llm.FailureClass, says string) {
			reply := f.catalog().Call(t.Context(), asked)
			requireFailure(t, reply, class, says)
			require.True(t, reply.Unbilled)
		}
		check(llm.Request{Model: "other/judge"}, llm.Misconfigured, `no provider "other"`)
		check(llm.Request{Model: name}, llm.Capability, "must end with a message from the user")
		check(llm.Request{Model: name, Messages: request().Messages}, llm.Capability, "schema")

		f.provider.BaseURL = strings.Replace(f.provider.BaseURL, "http:", "https:", 1)
		check(request(), llm.Misconfigured, "baseUrl")

		clear(f.env)
		check(request(), llm.Misconfigured, "set ACME_KEY")
		require.Empty(t, f.Calls())
	})
}

func TestAnEmptyAnswerIsNotShownBackToAnthropic(t *testing.T) {
	t.Parallel()
	f := setup(t, llm.Anthropic, false)
	f.provider.BaseURL += "/v1/"
	f.Reply(llmtest.Output(answer))
	asked, again := request(), llm.Message{Role: llm.User, Text: "Again."}
	asked.Messages = append(asked.Messages, llm.Message{Role: llm.Assistant}, again)
	require.Nil(t, f.catalog().Call(t.Context(), asked).Failure)
	require.Equal(t, append(request().Messages, again), f.Calls()[0].Messages)
}
