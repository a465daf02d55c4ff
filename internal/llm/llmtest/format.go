package llmtest

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/andon/andon/internal/llm"
)

// object is a JSON object. As an event, nil stands for [DONE].
type object map[string]any

// format is one wire format.
type format struct {
	basePath, path string
	// These locate the parts of a request in its JSON.
	system, messages, schema, limit string

	whole  func(Call, Answer) object
	events func(Call, Answer) []object
}

func formatOf(api llm.API) format {
	switch api {
	case llm.OpenAIResponses:
		return format{
			basePath: "/v1", path: "/v1/responses",
			system: "instructions", messages: "input", schema: "text.format.schema", limit: "max_output_tokens",
			whole: response, events: responseEvents,
		}
	case llm.OpenAIChat:
		return format{
			basePath: "/v1", path: "/v1/chat/completions",
			system: `messages.#(role=="system").content`, messages: "messages", schema: "response_format.json_schema.schema", limit: "max_tokens",
			whole: completion, events: completionChunks,
		}
	case llm.Anthropic:
		return format{
			path:   "/v1/messages",
			system: "system.0.text", messages: "messages", schema: "output_config.format.schema", limit: "max_tokens",
			whole: message, events: messageEvents,
		}
	default:
		panic(fmt.Sprintf("llmtest: unknown API %q", api))
	}
}

func writeJSON(w http.ResponseWriter, body object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // The caller may hang up on it.
}

func writeEvents(w http.ResponseWriter, events []object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		data := []byte("[DONE]")
		if event != nil {
			data, _ = json.Marshal(event) // Text and numbers always encode.
		}
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
		if http.NewResponseController(w).Flush() != nil {
			return
		}
	}
}

// halves splits text, so that a reader has to join deltas.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}
