package llm_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
)

// reading is a reply on the wire and what must be made of it.
type reading struct {
	sent  llmtest.Answer
	kind  llm.Kind
	class llm.FailureClass
	// says is the text of the reply, or part of the message of its failure.
	says, reasoning string
}

// tooLong is an error that would by itself end a run for good.
const tooLong = `"error":{"code":"context_length_exceeded","message":"Bad."}`

func requireReadings(t *testing.T, api llm.API, readings map[string]reading) {
	t.Helper()
	for title, want := range readings {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			reply := setup(t, api, true).ask(want.sent)
			if want.class != "" {
				requireFailure(t, reply, want.class, want.says)
				return
			}
			require.Equal(t, want.kind, reply.Kind, "%v", reply.Failure)
			require.Equal(t, want.says, reply.Text)
			require.Equal(t, want.reasoning, reply.Reasoning)
		})
	}
}

func TestReadingResponses(t *testing.T) {
	t.Parallel()
	const (
		text    = `{"type":"message","content":[{"type":"output_text","text":"{}"}]}`
		refusal = `{"type":"message","content":[{"type":"refusal","refusal":"No."}]}`
	)
	body := func(status, items string) string { return `{"status":"` + status + `","output":[` + items + `]}` }
	requireReadings(t, llm.OpenAIResponses, map[string]reading{
		"a refusal wins over text": {sent: whole(body("completed", text+","+refusal)), kind: llm.Refusal, says: "No."},
		"commentary and opaque reasoning are left out": {
			sent: whole(body("completed", `{"type":"reasoning","encrypted_content":"opaque","summary":[{"text":"Why."}]},
				{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]},`+text)),
			kind: llm.Output, says: "{}", reasoning: "Why.",
		},
		"half a refusal":     {sent: whole(body("incomplete", refusal)), class: llm.Incomplete},
		"an unknown status":  {sent: whole(body("paused", text)), class: llm.Incomplete, says: "paused"},
		"an unfinished item": {sent: whole(body("completed", `{"type":"message","status":"incomplete"}`)), class: llm.Incomplete},
		"a tool call":        {sent: whole(body("completed", text+`,{"type":"function_call"}`)), class: llm.Incomplete, says: "function_call"},
		"an unknown part":    {sent: whole(body("completed", `{"type":"message","content":[{"type":"audio"}]}`)), class: llm.Incomplete, says: "audio"},
		"a content filter":   {sent: whole(`{"status":"incomplete","incomplete_details":{"reason":"content_filter"}}`), class: llm.Incomplete, says: "content_filter"},
		"a flat error event": {sent: events(`{"type":"error","code":"insufficient_quota","message":"Pay."}`), class: llm.Misconfigured, says: "Pay."},
		"a failed response": {
			sent:  events(`{"type":"response.failed","response":{"status":"failed","error":{"code":"server_error","message":"Oops."}}}`),
			class: llm.Retryable, says: "Oops.",
		},
		"content as text alone": {sent: whole(body("completed", `{"type":"message","content":"{}"}`)), kind: llm.Output, says: "{}"},
		"an error beside the cap": {
			sent:  whole(`{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},` + tooLong + `}`),
			class: llm.Incomplete, says: "maxOutputTokens",
		},
		"a terminal event at odds with its response": {
			sent: events(`{"type":"response.incomplete","response":` + body("completed", text) + `}`), class: llm.Incomplete,
		},
	})
}

func TestReadingChatCompletions(t *testing.T) {
	t.Parallel()
	const text = `{"choices":[{"delta":{"content":"{}","refusal":""}}]}`
	finish := func(reason string) string { return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}` }
	message := func(fields string) llmtest.Answer {
		return whole(`{"choices":[{"finish_reason":"stop","message":{` + fields + `}}]}`)
	}
	requireReadings(t, llm.OpenAIChat, map[string]reading{
		"a refusal wins over text":      {sent: message(`"content":"{}","refusal":"No."`), kind: llm.Refusal, says: "No."},
		"an empty refusal is none":      {sent: events(text, finish("stop")), kind: llm.Output, says: "{}"},
		"a field of reasoning":          {sent: message(`"content":"{}","reasoning_content":"Why."`), kind: llm.Output, says: "{}", reasoning: "Why."},
		"content of the wrong type":     {sent: message(`"content":7`), class: llm.Retryable},
		"half a refusal":                {sent: events(`{"choices":[{"delta":{"refusal":"I can"}}]}`), class: llm.Incomplete},
		"DONE without a finish reason":  {sent: events(text, "[DONE]"), class: llm.Incomplete},
		"an abort":                      {sent: events(text, finish("abort"), "[DONE]"), class: llm.Incomplete, says: "abort"},
		"a content filter":              {sent: events(finish("content_filter")), class: llm.Incomplete, says: "content_filter"},
		"a good reason after a bad one": {sent: events(text, finish("length"), finish("stop")), class: llm.Incomplete},
		"text after the finish":         {sent: events(finish("stop"), text, "[DONE]"), class: llm.Incomplete},
		"an error after the finish":     {sent: events(text, finish("stop"), `{"error":{"code":502,"message":"Gone."}}`), class: llm.Retryable, says: "Gone."},
		"an error in the choice":        {sent: whole(`{"choices":[{"finish_reason":"stop","error":{"code":402}}]}`), class: llm.Misconfigured, says: "credit"},
		"another word for the end":      {sent: events(text, finish("eos"), "[DONE]"), kind: llm.Output, says: "{}"},
		"text after that word":          {sent: events(finish("eos"), text), class: llm.Incomplete},
		"an error after the cap":        {sent: events(text, finish("length"), "{"+tooLong+"}"), class: llm.Incomplete, says: "Bad.; raise the model's maxOutputTokens"},
		"an error beside the cap":       {sent: whole(`{"choices":[{"finish_reason":"length",` + tooLong + `}]}`), class: llm.Incomplete, says: "maxOutputTokens"},
		"an error as the reason":        {sent: events(`{"error":{"code":402},"choices":[{"finish_reason":"error"}]}`), class: llm.Misconfigured, says: "credit"},
		"no content":                    {sent: message(`"content":null,"refusal":"No."`), kind: llm.Refusal, says: "No."},
		"a part that refuses":           {sent: message(`"content":[{"type":"text","text":"{}"},{"type":"refusal","refusal":"No."}]`), kind: llm.Refusal, says: "No."},
		"an unknown part":               {sent: message(`"content":[{"type":"text","text":"{}"},{"type":"image_url"}]`), class: llm.Incomplete, says: "image_url"},
		"a list of parts": {
			sent: message(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"Why."}]},{"type":"text","text":"{"},{"type":"text","text":"}"}]`),
			kind: llm.Output, says: "{}", reasoning: "Why.",
		},
		"parts and then text in a stream": {
			sent: events(`{"choices":[{"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Why."}]}]}}]}`, text, finish("stop")),
			kind: llm.Output, says: "{}", reasoning: "Why.",
		},
		"comments between the events":    {sent: events(text+"\n\n: PROCESSING", finish("stop")), kind: llm.Output, says: "{}"},
		"an error in a field of its own": {sent: events(text+"\n\nerror: "+`{"type":"exceed_context_size_error"}`, "[DONE]"), class: llm.Capability, says: "maxInputTokens"},
	})
}

func TestReadingAnthropicMessages(t *testing.T) {
	t.Parallel()
	const (
		text = `{"type":"content_block_start","content_block":{"type":"text","text":"{}"}}`
		end  = `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`
		stop = `{"type":"message_stop"}`
	)
	body := func(reason string) llmtest.Answer {
		return whole(`{"stop_reason":"` + reason + `","stop_details":null,"content":[{"type":"text","text":"{}"}]}`)
	}
	requireReadings(t, llm.Anthropic, map[string]reading{
		"a refusal discards text":                {sent: body("refusal"), kind: llm.Refusal},
		"a paused turn":                          {sent: body("pause_turn"), class: llm.Incomplete, says: "pause_turn"},
		"a full context":                         {sent: body("model_context_window_exceeded"), class: llm.Incomplete, says: "maxInputTokens"},
		"no terminal event":                      {sent: events(text, end), class: llm.Incomplete},
		"no stop reason":                         {sent: events(text, stop), class: llm.Incomplete},
		"a tool call":                            {sent: events(`{"type":"content_block_start","content_block":{"type":"tool_use"}}`, end, stop), class: llm.Incomplete, says: "tool_use"},
		"an error event":                         {sent: events(text, `{"type":"error","error":{"type":"overloaded_error","message":"Busy."}}`), class: llm.Retryable, says: "Busy."},
		"a compatible server's word for the end": {sent: body("stop"), kind: llm.Output, says: "{}"},
		"an error after the cap": {
			sent:  events(text, `{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`, `{"type":"error",`+tooLong+`}`),
			class: llm.Incomplete, says: "maxOutputTokens",
		},
		"signatures are left out": {
			sent: events(
				`{"type":"content_block_start","content_block":{"type":"redacted_thinking","data":"opaque"}}`,
				`{"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":"Why."}}`,
				`{"type":"content_block_delta","delta":{"type":"signature_delta","signature":"opaque"}}`, text, end, stop),
			kind: llm.Output, says: "{}", reasoning: "Why.",
		},
	})
}
