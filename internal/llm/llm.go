// Package llm puts OpenAI, Anthropic and compatible servers behind one normalised reply.
//
// One call is one HTTP request. Prompts, repairs, retries, fallbacks and budgets belong to
// the caller, which can therefore put every request on the record.
//
// The official SDKs write the requests. Replies are read here, because the SDKs accept
// what must be a failure: a stream that ends early, or a field of the wrong type.
package llm

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/andon/andon/internal/base/domain"
)

// Role says who wrote a message.
type Role string

// The writers of messages.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one turn of a conversation.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
}

// Request is one question to a model.
type Request struct {
	// Model is PROVIDER/MODEL.
	Model  string
	System string
	// Messages ends with one from the [User].
	Messages []Message
	// Schema constrains the output. It is sent as written, in strict mode.
	SchemaName string
	Schema     json.RawMessage
	// MaxOutputTokens includes reasoning. Zero means the model's own; see [Catalog.Spec].
	MaxOutputTokens int
}

func (r Request) check() error {
	switch {
	case len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role != User:
		return errors.New("a request must end with a message from the user")
	case r.SchemaName == "" || !json.Valid(r.Schema):
		return errors.New("a request needs a named schema in JSON")
	default:
		return nil
	}
}

// Kind says how a call ended.
type Kind string

// The ends of a call.
const (
	// Output is a completed answer, which may still be of the wrong shape.
	Output Kind = "output"
	// Refusal is the provider's explicit signal on a completed reply. Words never make one.
	Refusal Kind = "refusal"
	// Failed is everything else.
	Failed Kind = "failed"
)

// Reply is the end of one call. Its text is valid UTF-8, with no NUL and no credentials.
type Reply struct {
	Kind Kind
	// Text is the final answer, without leading <think> blocks or a code fence around it,
	// or else the words of the refusal. A failed call has none.
	Text string
	// Failure is set when Kind is [Failed].
	Failure    *Failure
	ResponseID string
	Settings   Settings
	// Usage counts cached tokens among the input tokens on every API.
	Usage   domain.Usage
	Latency time.Duration
	// Reasoning is the start of a readable summary, if the provider gave one.
	Reasoning string
	// Unbilled means that provably nothing was generated: no request was sent, or the
	// answer was an HTTP error status.
	Unbilled bool
}

// Settings are those that a call was made with.
type Settings struct {
	API API `json:"api"`
	// Model is as the provider reported it, or else as it was asked for, without PROVIDER/.
	Model           string `json:"model"`
	Stream          bool   `json:"stream"`
	MaxOutputTokens int    `json:"maxOutputTokens"`
}
