//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/andon/andon/internal/agent/coder/codertest"
)

// toolCall is what a scripted model asks for. Without a name it is the final answer, whose words may be in input.
type toolCall struct{ name, input string }

func (c toolCall) words() []byte { return jsonText(cmp.Or(c.input, "Done.")) }

// realAgent is how to run a coding agent against a scripted model.
type realAgent struct {
	name string
	// command reads its prompt on standard input. alone is added where no worker runs it.
	command, alone []string
	// configure returns its variables, and the files in its home.
	configure func(modelURL string) (env []string, files map[string]string)
	write     func(file, text string) toolCall
	shell     func(command string) toolCall
	// result occurs in a request once for each tool call that has been answered.
	result string
	answer func(w io.Writer, id int, call toolCall)
}

func realAgents() []realAgent {
	return []realAgent{
		{
			name: "claude", command: []string{"claude", "-p"}, alone: []string{"--allowedTools", "Bash,Write"},
			configure: func(url string) ([]string, map[string]string) {
				return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=scripted", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}, nil
			},
			write: func(file, text string) toolCall {
				return toolCall{"Write", fmt.Sprintf(`{"file_path": %q, "content": %q}`, file, text+"\n")}
			},
			shell:  func(command string) toolCall { return toolCall{"Bash", fmt.Sprintf(`{"command": %q}`, command)} },
			result: `"type":"tool_result"`, answer: answerAsAnthropic,
		},
		{
			name:    "codex",
			command: []string{"codex", "exec", "--trust", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", "--disable", "plugins"},
			configure: func(url string) ([]string, map[string]string) {
				return nil, map[string]string{".codex/config.toml": fmt.Sprintf(
					"model = 'gpt-5.5'\nmodel_provider = 'scripted'\n[model_providers.scripted]\nname = 'scripted'\nbase_url = %q\n", url)}
			},
			write: func(file, text string) toolCall {
				return toolCall{"apply_patch", fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", file, text)}
			},
			shell:  func(command string) toolCall { return toolCall{"exec_command", fmt.Sprintf(`{"cmd": %q}`, command)} },
			result: `_call_output"`, answer: answerAsOpenAI,
		},
		{
			name: "gemini", command: []string{"gemini", "--yolo", "--model", "gemini-2.5-pro"},
			configure: func(url string) ([]string, map[string]string) {
				return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=scripted", "GEMINI_CLI_TRUST_WORKSPACE=true"},
					map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`}
			},
			write: func(file, text string) toolCall {
				return toolCall{"write_file", fmt.Sprintf(`{"file_path": %q, "content": %q}`, file, text+"\n")}
			},
			shell: func(command string) toolCall {
				return toolCall{"run_shell_command", fmt.Sprintf(`{"command": %q}`, command)}
			},
			result: `"functionResponse"`, answer: answerAsGemini,
		},
	}
}

// model makes the calls in order, and sends on the request that has all their results.
func (a realAgent) model(calls []toolCall, last chan<- string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var call toolCall
		answered := strings.Count(string(body), a.result)
		if answered < len(calls) && strings.Contains(string(body), `"tools"`) {
			call = calls[answered]
		} else if answered == len(calls) && len(last) == 0 {
			last <- string(body)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		a.answer(w, answered, call)
	}
}

func sendEvent(w io.Writer, kind, fields string) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\": %[1]q%s}\n\n", kind, fields)
}

func jsonText(text string) []byte {
	encoded, _ := json.Marshal(text)
	return encoded
}

func answerAsAnthropic(w io.Writer, id int, call toolCall) {
	block, delta, stop := `{"type": "text", "text": ""}`, fmt.Sprintf(`{"type": "text_delta", "text": %s}`, call.words()), "end_turn"
	if call.name != "" {
		block = fmt.Sprintf(`{"type": "tool_use", "id": "toolu_%d", "name": %q, "input": {}}`, id, call.name)
		delta, stop = fmt.Sprintf(`{"type": "input_json_delta", "partial_json": %s}`, jsonText(call.input)), "tool_use"
	}
	sendEvent(w, "message_start", fmt.Sprintf(`, "message": {"id": "msg_%d", "type": "message", "role": "assistant", "model": "scripted", `+
		`"content": [], "usage": {"input_tokens": %d, "cache_read_input_tokens": %d, "output_tokens": 1}}`,
		id, codertest.InputTokens-codertest.CachedTokens, codertest.CachedTokens))
	sendEvent(w, "content_block_start", `, "index": 0, "content_block": `+block)
	sendEvent(w, "content_block_delta", `, "index": 0, "delta": `+delta)
	sendEvent(w, "content_block_stop", `, "index": 0`)
	sendEvent(w, "message_delta", fmt.Sprintf(`, "delta": {"stop_reason": %q}, "usage": {"output_tokens": %d}`, stop, codertest.OutputTokens))
	sendEvent(w, "message_stop", "")
}

func answerAsOpenAI(w io.Writer, id int, call toolCall) {
	item := fmt.Sprintf(`{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": %s}]}`, call.words())
	if json.Valid([]byte(call.input)) {
		item = fmt.Sprintf(`{"type": "function_call", "call_id": "call_%d", "name": %q, "arguments": %s}`, id, call.name, jsonText(call.input))
	} else if call.name != "" {
		item = fmt.Sprintf(`{"type": "custom_tool_call", "call_id": "call_%d", "name": %q, "input": %s}`, id, call.name, jsonText(call.input))
	}
	response := fmt.Sprintf(`, "response": {"id": "resp_%d", "usage": {"input_tokens": %d, "input_tokens_details": {"cached_tokens": %d}, "output_tokens": %d, "total_tokens": %d}}`,
		id, codertest.InputTokens, codertest.CachedTokens, codertest.OutputTokens, codertest.InputTokens+codertest.OutputTokens)
	sendEvent(w, "response.created", response)
	sendEvent(w, "response.output_item.done", `, "item": `+item)
	sendEvent(w, "response.completed", response)
}

func answerAsGemini(w io.Writer, _ int, call toolCall) {
	part := fmt.Sprintf(`{"text": %s}`, call.words())
	if call.name != "" {
		part = fmt.Sprintf(`{"functionCall": {"name": %q, "args": %s}}`, call.name, call.input)
	}
	fmt.Fprintf(w, `data: {"candidates": [{"content": {"role": "model", "parts": [%s]}, "finishReason": "STOP"}], `+
		`"usageMetadata": {"promptTokenCount": %d, "cachedContentTokenCount": %d, "candidatesTokenCount": %d, "totalTokenCount": %d}}`+"\n\n",
		part, codertest.InputTokens, codertest.CachedTokens, codertest.OutputTokens, codertest.InputTokens+codertest.OutputTokens)
}
