package llmtest

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/llm"
)

// Call is a request as the server received it.
type Call struct {
	// Model is the name at the provider, without PROVIDER/.
	Model, System   string
	Messages        []llm.Message
	Schema          json.RawMessage
	MaxOutputTokens int
	Stream          bool
	Header          http.Header
	Body            []byte
}

func readCall(api llm.API, header http.Header, body []byte) Call {
	root, at := gjson.ParseBytes(body), formatOf(api)
	call := Call{
		Model:           root.Get("model").Str,
		System:          root.Get(at.system).Str,
		Schema:          json.RawMessage(root.Get(at.schema).Raw),
		MaxOutputTokens: int(root.Get(at.limit).Int()),
		Stream:          root.Get("stream").Bool(),
		Header:          header.Clone(),
		Body:            body,
	}
	for _, message := range root.Get(at.messages).Array() {
		if role := message.Get("role").Str; role != "system" {
			text := cmp.Or(message.Get("content").Str, message.Get("content.0.text").Str)
			call.Messages = append(call.Messages, llm.Message{Role: llm.Role(role), Text: text})
		}
	}
	return call
}
